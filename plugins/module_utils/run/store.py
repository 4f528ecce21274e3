"""The host's state folder: runs, the runner's lock, and the pipe on which we announce a visit."""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TypedDict, cast

from .. import units
from ..errors import BenchError
from ..files import read_json, write_json
from ..shapes import PLAN_FORMAT, Plan, Step, StepResult, Target


class Status(TypedDict):
    run_id: str
    at: float  # time.monotonic(), which all processes of one boot share.
    remaining_s: float
    restart_s: float | None  # What would remain after a visit, if one would restart a point.


def remaining_after_visit_s(status: Status) -> float:
    if status["restart_s"] is not None:
        return status["restart_s"]
    return max(status["remaining_s"] - (time.monotonic() - status["at"]), 0)


class Run:
    """One run's folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "runner.log"

    def plan(self) -> Plan | None:
        return cast("Plan | None", read_json(self.folder / "plan.json", PLAN_FORMAT))

    def save_plan(self, plan: Plan) -> None:
        write_json(self.folder / "plan.json", plan)

    def drive_folder(self, plan: Plan, target: Target) -> Path:
        """Numbered, because a WWID or a path can be too long for a file name."""
        names = [item["drive"]["id"] for item in plan["targets"]]
        return self.folder / f"drive{names.index(target['drive']['id'])}"

    def result_file(self, plan: Plan, target: Target, step: Step) -> Path:
        return self.drive_folder(plan, target) / "steps" / step["name"] / "result.json"

    def result(self, plan: Plan, target: Target, step: Step) -> StepResult | None:
        return cast("StepResult | None", read_json(self.result_file(plan, target, step)))

    def is_done(self, plan: Plan, target: Target, step: Step) -> bool:
        result = self.result(plan, target, step)
        return bool(result and result["status"] == "done")


class Store:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self._lock = self.folder / "runner.lock"
        self._visits = self.folder / "visits"

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def run(self, run_id: str) -> Run:
        return Run(self.folder / "runs" / run_id)

    def lock(self) -> int:
        """Take the runner's lock. It lasts for as long as any process has the descriptor."""
        self.create()
        descriptor = os.open(self._lock, os.O_RDWR | os.O_CREAT, 0o600)
        for _attempt in range(20):  # running() holds it for an instant.
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return descriptor
            time.sleep(0.05)
        os.close(descriptor)
        self.refuse_if_busy()
        raise BenchError(f"another run holds {self._lock}")

    def running(self) -> Status | None:
        """The status of the runner, if one is alive."""
        try:
            with self._lock.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            pass
        except BlockingIOError:
            return cast("Status | None", read_json(self.folder / "status.json"))
        return None

    def refuse_if_busy(self, unless_run: str | None = None) -> None:
        status = self.running()
        if status and status["run_id"] != unless_run:
            raise BenchError(
                f"Run {status['run_id']} is using this host, with about "
                f"{units.duration(remaining_after_visit_s(status))} left. "
                f"Wait for it, or attach with -e nvmefleet_run_id={status['run_id']}."
            )

    def wait_for_runner(self) -> None:
        """Sleeps in the kernel, so that waiting costs the host nothing."""
        with self._lock.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)

    def publish(self, run_id: str, remaining_s: float, restart_s: float | None = None) -> None:
        status: Status = {"run_id": run_id, "at": time.monotonic(), "remaining_s": remaining_s, "restart_s": restart_s}
        write_json(self.folder / "status.json", status)

    def listen_for_visits(self) -> int:
        with suppress(FileExistsError):
            os.mkfifo(self._visits, 0o600)
        return os.open(self._visits, os.O_RDWR | os.O_NONBLOCK)

    def announce_visit(self) -> None:
        """A module of ours disturbs a point just by starting, so the runner starts that point again."""
        with suppress(OSError):  # No runner is listening.
            pipe = os.open(self._visits, os.O_WRONLY | os.O_NONBLOCK)
            os.write(pipe, b".")
            os.close(pipe)
