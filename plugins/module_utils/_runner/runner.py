"""The detached process that runs one plan on a host: `python runner.pyz STATE_DIR RUN_ID`."""

from __future__ import annotations

import json
import os
import signal
import sys
from contextlib import ExitStack, contextmanager
from typing import Callable, Iterator, TypedDict

from .._common.errors import BenchError
from .._common.files import read_json, write_json
from .._drives.guard import shared_scan
from .._drives.state import REFRESH_S, powered_s
from .._fio.fio_program import cpus_that_fio_accepts
from .._host.store import Store
from .._host.system import System
from .._host.topology import housekeeping_cpus, permitted_cpus, physical_cores
from .._model.drive import is_optane
from .._model.step import Step, uses_spdk
from .._model.step_codes import SKIP_NOTES
from .._model.step_kinds import is_point
from .._spdk.recovery import recover
from .._tuning.editor import editing
from .._tuning.hybrid import undo_hybrid
from .._tuning.ladder_state import rung_left_on
from .announcer import Announcer
from .control_pipe import ControlPipe, StoppedError
from .drive_run import DriveRun
from .forecast import Forecast
from .host_state import HostView, describe_host, note_on_changes
from .paging_run import PagingRun
from .schedule import Queue, Scheduler
from .spdk_session import SpdkSession
from .target_run import TargetRun
from .waves import Waves


class _Launched(TypedDict):
    remaining_s: float | None  # None: there was nothing left to do. 0: every drive failed its trial.
    errors: list[str]


class Launched(_Launched, total=False):
    longest_s: float  # If the drives turn out slow, and every search runs to its limit.
    address: str  # Of the socket on which the runner announces its progress.


class Runner:
    def __init__(self, system: System, store: Store, run_id: str) -> None:
        self._system = system
        self._store = store
        self._run = store.run(run_id)
        plan = self._run.plan()
        if not plan:
            raise BenchError(f"{self._run.folder} holds no plan")
        self._plan = plan
        self._cores = physical_cores(system, cpus_that_fio_accepts(system, plan["fio"], permitted_cpus(system)))
        self._control_pipe = ControlPipe(store, self._run, plan["settle_s"])
        with editing(system, store.folder, check=False) as editor:
            undo_hybrid(editor)
        recover(system, store)
        self._host = HostView(system, self._note_host())
        runs = (
            (PagingRun if target["drive"]["kind"] == "memory" else DriveRun)(system, store, plan, target, self._host)
            for target in plan["targets"]
        )
        self._drives: dict[str, TargetRun] = {run.drive["id"]: run for run in runs if run.pending}
        self._devices = [run for run in self._drives.values() if isinstance(run, DriveRun)]
        self._forecast = Forecast(self._cores, plan["steps"], self._drives)
        self._announcer = Announcer(system, store, plan, self._drives)
        self._cut_short = ""
        self._spdk_session = SpdkSession(system, store, plan, plan["spdk"], self._devices) if plan["spdk"] else None

    def work(self, announce: Callable[[Launched], None]) -> None:
        """Run the plan. `announce` is called once every drive is claimed and tried."""
        # fio's own main thread inherits this, and so stays off the cores of its jobs.
        os.sched_setaffinity(0, housekeeping_cpus(self._cores))
        self._work(announce)
        self._announcer.announce([], 0, 0, has_ended=True, cut_short=self._cut_short)

    def _work(self, announce: Callable[[Launched], None]) -> None:
        with _releasing() as claims:
            with self._until_stopped(), shared_scan():
                for drive in self._drives.values():
                    self._control_pipe.wait([], 0)  # A trial writes, so none begins once the run must end.
                    claims.callback(drive.close)
                    drive.open(self._cores[-1]["cpu"])
                if self._spdk_session:
                    claims.callback(self._spdk_session.close)
                    self._spdk_session.open(self._spdk_cpus())
            self._control_pipe.restart_settling()
            working = any(drive.pending for drive in self._drives.values())
            remaining_s = self._remaining_s() + self._plan["settle_s"]
            self._say([], remaining_s, self._plan["settle_s"])
            announce(
                {
                    "remaining_s": remaining_s if working else 0,
                    "longest_s": self._power_wait_s() + self._forecast.longest_s() + self._plan["settle_s"],
                    "address": self._announcer.address,
                    "errors": [f"{name}: {drive.error}" for name, drive in self._drives.items() if drive.error],
                }
            )
            with self._until_stopped():
                self._wait_for_power()
                Waves(
                    self._scheduler(), self._drives, self._control_pipe, self._host, self._spdk_session, self._publish
                ).run()

    @contextmanager
    def _until_stopped(self) -> Iterator[None]:
        try:
            yield
        except StoppedError as stopped:
            self._cut_short = SKIP_NOTES[stopped.code]
            for drive in self._drives.values():
                drive.skip(drive.pending.values(), stopped.code)

    def _note_host(self) -> str:
        """Save the host's state, as it is at the first point.

        If it has changed since, return a note for the later points.
        """
        path, now = self._run.folder / "system.json", describe_host(self._system, self._plan["fio"])
        now["ladder_rung"] = rung_left_on(self._system, self._store.folder)
        results = (each for target in self._plan["targets"] for each in self._run.results(self._plan, target).values())
        if any(is_point(each) and each["measurement"] for each in results):
            return "" if self._plan["ladder"] else note_on_changes(read_json(path) or {}, now)
        write_json(path, now)
        return ""

    def _scheduler(self) -> Scheduler:
        queues = [Queue(run.drive, run.pending) for run in self._drives.values()]
        return Scheduler(self._cores, self._plan["steps"], queues)

    def _spdk_cpus(self) -> set[int]:
        drives = [run.drive for run in self._devices if any(map(uses_spdk, run.pending.values()))]
        return self._scheduler().cpus_in_reach(drives) or {self._cores[-1]["cpu"]}

    def _remaining_s(self) -> float:
        return self._power_wait_s() + self._forecast.remaining_s()

    def _publish(self, steps: list[Step], limit_s: float) -> None:
        remaining_s, settle_s = self._forecast.remaining_s(), self._plan["settle_s"]
        restart_s = remaining_s + settle_s if any(map(is_point, steps)) else None
        names = [step["name"] for step in steps]
        self._say(names, remaining_s + self._control_pipe.settles_in_s, limit_s + settle_s, restart_s)

    def _say(self, steps: list[str], remaining_s: float, limit_s: float, restart_s: float | None = None) -> None:
        self._store.publish(self._plan["run_id"], remaining_s, limit_s, restart_s, self._announcer.address)
        self._announcer.announce(steps, remaining_s, limit_s)

    def _power_wait_s(self) -> float:
        optane = any(is_optane(drive.drive) and drive.pending for drive in self._drives.values())
        if not optane or self._plan["power_on"] != "wait":
            return 0
        return max(REFRESH_S - powered_s(self._system, self._store.folder), 0)

    def _wait_for_power(self) -> None:
        """Wait out Optane's first three hours.

        This comes before preconditioning, so that no pause comes between that and the points.
        """
        while wait_s := self._power_wait_s():
            self._say(["the wait for Optane's refresh"], self._remaining_s(), wait_s)
            self._control_pipe.wait([], wait_s)
        self._forecast.outdate()


@contextmanager
def _releasing() -> Iterator[ExitStack]:
    """An ExitStack whose callbacks share a scan of the host's open files."""
    claims = ExitStack()
    try:
        yield claims
    finally:
        with shared_scan():
            claims.close()


def _announce(message: Launched) -> None:
    """Tell the module that started the runner how the start went. It reads standard output to its end."""
    try:
        os.write(1, json.dumps(message).encode())
    except BrokenPipeError:
        sys.stderr.write("the controller left before the start; carrying on\n")
    os.dup2(2, 1)


def _terminate(*_signal: object) -> None:
    raise SystemExit("stopped by SIGTERM")


def main() -> None:
    state_dir, run_id = sys.argv[1:]
    signal.signal(signal.SIGTERM, _terminate)
    try:
        Runner(System(), Store(state_dir), run_id).work(_announce)
    except (BenchError, OSError) as error:
        raise SystemExit(str(error)) from error
