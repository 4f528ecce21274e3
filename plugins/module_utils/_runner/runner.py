"""The detached process that runs one plan on a host: `python runner.pyz STATE_DIR RUN_ID`."""

from __future__ import annotations

import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Callable, Iterator, TypedDict

from .._common.errors import BenchError
from .._common.files import read_json, write_json
from .._common.process import Process, run_together
from .._drives.state import REFRESH_S, powered_s
from .._fio.fio_program import cpus_that_fio_accepts
from .._host.store import Store
from .._host.system import System
from .._host.topology import housekeeping_cpus, permitted_cpus, physical_cores
from .._model.drive import is_optane
from .._model.durations import watchdog_limit_s
from .._model.step import Step, job_count, uses_spdk
from .._model.step_kinds import FORMAT, is_point, kind_of
from .._spdk.recovery import recover
from .._tuning.editor import editing
from .._tuning.hybrid import undo_hybrid
from .._tuning.ladder_state import rung_left_on
from .control_pipe import ControlPipe, DisturbedError, StoppedError
from .drive_run import DriveRun
from .host_state import describe_host, note_on_changes
from .paging_run import PagingRun
from .schedule import Placement, wave_length_s, waves
from .spdk_session import SpdkSession
from .target_run import PreparedStep, TargetRun

MOST_ATTEMPTS = 6


class Launched(TypedDict):
    remaining_s: float | None  # None: there was nothing left to do. 0: every drive failed its trial.
    errors: list[str]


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
        host_note = self._note_host()
        runs = (
            (PagingRun if target["drive"]["kind"] == "memory" else DriveRun)(system, store, plan, target, host_note)
            for target in plan["targets"]
        )
        self._drives: dict[str, TargetRun] = {run.drive["id"]: run for run in runs if run.pending}
        self._devices = [run for run in self._drives.values() if isinstance(run, DriveRun)]
        self._spdk_session = SpdkSession(system, store, plan, plan["spdk"], self._devices) if plan["spdk"] else None

    def work(self, announce: Callable[[Launched], None]) -> None:
        """Run the plan. `announce` is called once every drive is claimed and tried."""
        # fio's own main thread inherits this, and so stays off the cores of its jobs.
        os.sched_setaffinity(0, housekeeping_cpus(self._cores))
        with ExitStack() as claims:
            with self._until_stopped():
                for drive in self._drives.values():
                    self._control_pipe.wait([], 0)  # A trial writes, so none begins once the run must end.
                    claims.callback(drive.close)
                    drive.open(self._cores[-1]["cpu"])
                if self._spdk_session:
                    claims.callback(self._spdk_session.close)
                    self._spdk_session.open(self._spdk_cpus())
            self._control_pipe.restart_settling()
            working = any(drive.pending for drive in self._drives.values())
            self._store.publish(self._plan["run_id"], self._remaining_s() + self._plan["settle_s"])
            announce(
                {
                    "remaining_s": self._remaining_s() + self._plan["settle_s"] if working else 0,
                    "errors": [f"{name}: {drive.error}" for name, drive in self._drives.items() if drive.error],
                }
            )
            with self._until_stopped():
                self._wait_for_power()
                for step in self._plan["steps"]:
                    for wave in self._waves(step):
                        self._run_undisturbed(step, wave)

    @contextmanager
    def _until_stopped(self) -> Iterator[None]:
        try:
            yield
        except StoppedError as stopped:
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

    def _waves(self, step: Step) -> list[list[Placement]]:
        drives = [drive.drive for drive in self._drives.values() if step["name"] in drive.pending]
        return waves(self._cores, drives, job_count(step))

    def _spdk_cpus(self) -> set[int]:
        waves_of_steps = (self._waves(step) for step in self._plan["steps"] if uses_spdk(step))
        return {cpu for found in waves_of_steps for wave in found for place in wave for cpu in place.cpus}

    def _remaining_s(self, current: Step | None = None) -> float:
        paces = {name: drive.pace for name, drive in self._drives.items()}
        steps = (step for step in self._plan["steps"] if step is current or not step["unlikely"])
        return self._power_wait_s() + sum(
            wave_length_s(step, wave, paces) for step in steps for wave in self._waves(step)
        )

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
            self._store.publish(self._plan["run_id"], self._remaining_s(), wait_s)
            self._control_pipe.wait([], wait_s)

    def _format(self, step: Step, drives: list[DriveRun]) -> None:
        """Format the drives side by side. That cannot be interrupted, and the threads are gone before the next fork."""
        commands = {drive: drive.prepare_format(step) for drive in drives}
        with ThreadPoolExecutor(len(drives)) as pool:
            futures = {drive: pool.submit(command) for drive, command in commands.items() if command}
        for drive, future in futures.items():
            drive.finish_format(step, future.result)

    def _run_undisturbed(self, step: Step, wave: list[Placement]) -> None:
        """Run a step until no playbook disturbs it.

        The attempts are limited, or a playbook on a schedule could keep a point writing for ever.
        """
        for _attempt in range(MOST_ATTEMPTS):
            if self._run_wave(step, wave):
                return
            sys.stderr.write(f"{step['name']} overlapped a task of another playbook\n")
        for place in wave:
            self._drives[place.drive["id"]].skip([step], "disturbed")

    def _run_wave(self, step: Step, wave: list[Placement]) -> bool:
        """Run a step on drives side by side.

        False if a playbook disturbed the measurements, which then left no result.
        """
        measuring = is_point(step)
        remaining_s = self._remaining_s(step)
        limit_s = self._plan["settle_s"] + max(watchdog_limit_s(step, place.drive) for place in wave)
        restart_s = remaining_s + self._plan["settle_s"] if measuring else None
        self._store.publish(self._plan["run_id"], remaining_s, limit_s, restart_s)
        if measuring:
            self._control_pipe.settle()
        if self._spdk_session:
            self._spdk_session.ready_for(step)
        places = {place.drive["id"]: place for place in wave}
        if kind_of(step) is FORMAT:
            self._control_pipe.wait([], 0)
            self._format(step, [drive for drive in self._devices if drive.drive["id"] in places])
            return True
        drives = (self._drives[name] for name in places if step["name"] in self._drives[name].pending)
        works = filter(None, [drive.prepare(step, places[drive.drive["id"]]) for drive in drives])
        running = {process: work for work in works for process in work.processes}
        ended: list[PreparedStep] = []

        def on_end(process: Process) -> None:
            work = running.pop(process)
            if work not in running.values():
                ended.append(work)
            while ended and not measuring:  # Storing a result is work, so it waits until no neighbour is measuring.
                ended.pop().finish()

        try:
            run_together(list(running), partial(self._control_pipe.wait, measuring=measuring), on_end)
        except DisturbedError:
            return False
        finally:
            for work in ended:
                work.finish()
        return True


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
