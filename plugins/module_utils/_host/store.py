"""The host's state folder: its runs, the runner's lock, and the pipe to the runner."""

from __future__ import annotations

import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import TypedDict, cast

from .._common import units
from .._common.errors import BenchError
from .._common.files import read_json, write_json
from .._model.drive import Target
from .._model.plan import PLAN_FORMAT, Plan
from .._model.progress import GLANCE_FILE
from .._model.record import StepResult
from .._model.step import Step
from .._model.step_codes import SKIP_NOTES, SkipCode
from .._model.upgrades import add_code, upgraded_plan

STUCK_AFTER_S = 1800


class RunnerStatus(TypedDict):
    run_id: str
    at: float  # time.monotonic(), which all processes of one boot share.
    remaining_s: float
    stuck_after_s: float  # A runner that has published nothing newer by then is stuck.
    restart_s: float | None  # What would remain if the present point were started again. None outside a point.
    address: str  # Where it announces its progress. A runner of 0.1.0 has no such key.


class Ending(TypedDict):
    at: float  # The host's time.time().
    code: SkipCode
    reason: str  # The code's note, which a runner that 0.1.0 started reads in its place.


def ending_at(at: float, code: SkipCode) -> Ending:
    return {"at": at, "code": code, "reason": SKIP_NOTES[code]}


def remaining_after_restart_s(status: RunnerStatus) -> float:
    if status["restart_s"] is not None:
        return status["restart_s"]
    return max(status["remaining_s"] - (time.monotonic() - status["at"]), 0)


def _time_is_up(*_signal: object) -> None:
    raise TimeoutError


class RunFiles:
    """One run's folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "runner.log"
        self.collected = folder / "collected"

    def ending(self) -> Ending | None:
        return cast("Ending | None", read_json(self.folder / "ending.json"))

    def set_ending(self, ending: Ending | None) -> None:
        write_json(self.folder / "ending.json", ending)

    def plan(self) -> Plan | None:
        stored = read_json(self.folder / "plan.json", PLAN_FORMAT)
        return None if stored is None else upgraded_plan(stored)

    def save_plan(self, plan: Plan) -> None:
        write_json(self.folder / "plan.json", plan, indent=None)

    def drive_folder(self, plan: Plan, target: Target) -> Path:
        """A drive's folder. It is numbered, because a WWID or a path can be too long for a file name."""
        names = [item["drive"]["id"] for item in plan["targets"]]
        return self.folder / f"drive{names.index(target['drive']['id'])}"

    def result_file(self, plan: Plan, target: Target, step: Step) -> Path:
        return self.drive_folder(plan, target) / "steps" / step["name"] / "result.json"

    def results(self, plan: Plan, target: Target) -> dict[str, StepResult]:
        """A drive's stored results, by step and in the plan's order."""
        found = {step["name"]: read_json(self.result_file(plan, target, step)) for step in plan["steps"]}
        results = {name: result for name, result in found.items() if result}
        for result in results.values():
            add_code(result)
        return results


class Store:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self._lock = self.folder / "runner.lock"
        self._control_pipe = self.folder / "visits"  # A runner that 0.1.0 started listens under this name.

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def run(self, run_id: str) -> RunFiles:
        return RunFiles(self.folder / "runs" / run_id)

    def runs(self) -> list[RunFiles]:
        return [RunFiles(plan.parent) for plan in self.folder.glob("runs/*/plan.json")]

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

    def running(self) -> RunnerStatus | None:
        """The status of the runner, if one is alive."""
        try:
            with self._lock.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            pass
        except BlockingIOError:
            return cast("RunnerStatus | None", read_json(self.folder / "status.json"))
        return None

    def refuse_if_busy(self, unless_run: str | None = None) -> None:
        status = self.running()
        if status and status["run_id"] != unless_run:
            raise BenchError(
                f"Run {status['run_id']} is using this host, with about "
                f"{units.duration(remaining_after_restart_s(status))} left. "
                f"Wait for it, end it with stop.yml, or attach with -e nvmefleet_run_id={status['run_id']}."
            )

    def wait_for_runner(self) -> bool:
        """Wait until the runner has ended, asleep in the kernel so that it costs the host nothing.

        False if the runner is stuck.
        """
        handler = signal.signal(signal.SIGALRM, _time_is_up)
        try:
            while True:
                status = self.running()
                patience_s = status["at"] + status["stuck_after_s"] - time.monotonic() if status else 0
                if patience_s <= 0:
                    return not status
                with suppress(TimeoutError), self._lock.open("rb") as lock:
                    signal.alarm(int(patience_s) + 1)
                    fcntl.flock(lock, fcntl.LOCK_SH)
                    return True
        finally:
            signal.alarm(0)
            signal.signal(signal.SIGALRM, handler)

    def publish(
        self, run_id: str, remaining_s: float, limit_s: float = 0, restart_s: float | None = None, address: str = ""
    ) -> None:
        """Save the runner's status. `limit_s` is the longest that the watchdog lets the next piece of work take."""
        status: RunnerStatus = {
            "run_id": run_id,
            "at": time.monotonic(),
            "remaining_s": remaining_s,
            "stuck_after_s": limit_s + STUCK_AFTER_S,
            "restart_s": restart_s,
            "address": address,
        }
        write_json(self.folder / "status.json", status)

    def last_glance(self) -> float:
        """When status.yml last looked at the host, as time.time(), or 0."""
        with suppress(FileNotFoundError):
            return (self.folder / GLANCE_FILE).stat().st_mtime
        return 0

    def open_control_pipe(self) -> int:
        with suppress(FileExistsError):
            os.mkfifo(self._control_pipe, 0o600)
        return os.open(self._control_pipe, os.O_RDWR | os.O_NONBLOCK)

    def notify_runner(self) -> None:
        """Wake the runner.

        A module of ours disturbs a point just by starting, so the runner then starts that point again.
        """
        with suppress(OSError):  # No runner is listening.
            pipe = os.open(self._control_pipe, os.O_WRONLY | os.O_NONBLOCK)
            os.write(pipe, b".")
            os.close(pipe)
