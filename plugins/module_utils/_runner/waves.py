"""Run the waves that the scheduler gives, and keep the host quiet while a point runs."""

from __future__ import annotations

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Callable, Mapping, NamedTuple

from .._common.process import ProcessGroup
from .._drives.guard import shared_scan
from .._model.durations import step_length_s, watchdog_limit_s
from .._model.step import Step
from .._model.step_kinds import FORMAT, is_point, kind_of
from .control_pipe import ControlPipe, DisturbedError
from .drive_run import DriveRun
from .host_state import HostView
from .schedule import Scheduler, Turn
from .spdk_session import SpdkSession
from .target_run import PreparedStep, TargetRun

MOST_ATTEMPTS = 6  # Or a playbook on a schedule could keep a point writing for ever.
OVERTIME_MARGIN_S = 60


class Work(NamedTuple):
    turn: Turn
    run: TargetRun
    prepared: PreparedStep

    @property
    def is_point(self) -> bool:
        return is_point(self.turn.step)


class Waves:
    """`publish` takes the steps at hand, and the longest that the watchdog allows for them."""

    def __init__(
        self,
        scheduler: Scheduler,
        runs: Mapping[str, TargetRun],
        control_pipe: ControlPipe,
        host: HostView,
        spdk_session: SpdkSession | None,
        publish: Callable[[list[Step], float], None],
    ) -> None:
        self._scheduler, self._runs, self._control_pipe = scheduler, runs, control_pipe
        self._host, self._spdk_session, self._publish = host, spdk_session, publish
        self._drives = {name: run for name, run in runs.items() if isinstance(run, DriveRun)}
        self._group = ProcessGroup()
        self._working: list[Work] = []
        self._disturbances: Counter[tuple[str, str]] = Counter()

    def run(self) -> None:
        """Run every pending step. If the run is stopped, what has ended is stored and the rest is abandoned."""
        self._allow_overtime()
        with self._group:
            try:
                while (wave := self._scheduler.next_wave()) or self._working:
                    self._start(self._once_settled(wave))
                    self._wait()
                    self._finish_what_has_ended()
            finally:
                self._abandon(self._working)

    def _allow_overtime(self) -> None:
        """Let a round last through another drive's point. If it ended meanwhile, its own drive would rest."""
        independent = [self._drives[name] for name in self._scheduler.independent]
        lengths_s = [
            step_length_s(step, run.drive, run.pace)
            for run in independent
            for step in run.pending.values()
            if is_point(step)
        ]
        for run in independent if len(independent) > 1 and lengths_s else ():
            run.overtime_s = max(lengths_s) + self._control_pipe.settle_s + OVERTIME_MARGIN_S

    def _once_settled(self, wave: list[Turn]) -> list[Turn]:
        """Points wait until the host has settled. If preparations go on meanwhile, the points are put off."""
        turns = [*wave, *(work.turn for work in self._working)]
        points = [turn for turn in wave if is_point(turn.step)]
        limit_s = max(watchdog_limit_s(turn.step, turn.placement.drive) for turn in turns)
        self._publish([turn.step for turn in turns], limit_s)
        self._control_pipe.wait([], 0)
        if len(points) == len(turns):
            self._control_pipe.settle()
        if not self._control_pipe.settles_in_s:
            return wave
        for turn in points:
            self._scheduler.end(turn)
        return [turn for turn in wave if not is_point(turn.step)]

    def _start(self, wave: list[Turn]) -> None:
        if self._spdk_session:
            self._spdk_session.ready_for({turn.drive_id: turn.step for turn in wave})
        if any(kind_of(turn.step) is FORMAT for turn in wave):
            self._format({self._drives[turn.drive_id]: turn.step for turn in wave})
        self._host.look_again()
        with shared_scan():
            starting = [work for work in map(self._prepare, wave) if work]
        self._working += starting
        if len({work.turn.step["name"] for work in self._working}) > 1:
            for work in (work for work in starting if work.is_point):
                self._drives[work.turn.drive_id].note_neighbours()
        for work in sorted(starting, key=lambda work: work.is_point):
            for process in work.prepared.processes:
                self._group.start(process)

    def _prepare(self, turn: Turn) -> Work | None:
        run = self._runs[turn.drive_id]
        prepared = run.prepare(turn.step, turn.placement) if turn.step["name"] in run.pending else None
        if not prepared:
            self._scheduler.end(turn)
        return Work(turn, run, prepared) if prepared else None

    @staticmethod
    def _format(steps: Mapping[DriveRun, Step]) -> None:
        """Format the drives side by side. That cannot be interrupted, and the threads are gone before the next fork."""
        with shared_scan():
            commands = {drive: drive.prepare_format(step) for drive, step in steps.items()}
        with ThreadPoolExecutor(len(steps)) as pool:
            futures = {drive: pool.submit(command) for drive, command in commands.items() if command}
        for drive, future in futures.items():
            drive.finish_format(steps[drive], future.result)

    def _wait(self) -> None:
        """Sleep until the points have all ended or, without any, until there is something new to look at."""
        points = [work for work in self._working if work.is_point]
        if points:
            self._wait_for_points(points)
        elif self._working:
            look_in_s = min(self._drives[work.turn.drive_id].preparing.look_every_s for work in self._working)
            self._group.wait(self._control_pipe.wait, min(look_in_s, self._control_pipe.settles_in_s or look_in_s))
        preparing = [(work, self._drives[work.turn.drive_id]) for work in self._working if self._is_running(work)]
        for _work, drive in preparing:
            drive.correct_estimates()
        due = [work for work, drive in preparing if drive.preparing.is_in_overtime()]
        self._group.end(process for work in due for process in work.prepared.processes)

    def _wait_for_points(self, points: list[Work]) -> None:
        try:
            while any(map(self._is_running, points)):
                self._group.wait(partial(self._control_pipe.wait, measuring=True))
        except DisturbedError:
            for work in self._abandon(points):
                sys.stderr.write(f"{work.turn.step['name']} overlapped a task of another playbook\n")
                self._disturbances[work.turn.drive_id, work.turn.step["name"]] += 1
                if self._disturbances[work.turn.drive_id, work.turn.step["name"]] >= MOST_ATTEMPTS:
                    work.run.skip([work.turn.step], "disturbed")

    def _finish_what_has_ended(self) -> None:
        self._host.look_again()
        for work in [work for work in self._working if not self._is_running(work)]:
            self._release(work)
            work.prepared.finish()

    def _abandon(self, works: list[Work]) -> list[Work]:
        """End those that still run, and return them. The ones that had ended by themselves are stored."""
        running = [work for work in works if self._is_running(work) or not work.prepared.processes[-1].started_at]
        self._group.end(process for work in running for process in work.prepared.processes)
        for work in running:
            self._release(work)
            work.run.abandon(work.turn.step)
        self._finish_what_has_ended()
        return running

    def _release(self, work: Work) -> None:
        self._working.remove(work)
        self._scheduler.end(work.turn)

    def _is_running(self, work: Work) -> bool:
        return any(process in self._group.running for process in work.prepared.processes)
