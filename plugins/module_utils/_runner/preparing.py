"""A preparation while it runs: a discard, a pass or a round. Unlike a point, it may be watched."""

from __future__ import annotations

import math
from pathlib import Path

from .._fio.fio_output import latest_writes
from .._fio.fio_process import Fio
from .._model.drive import Drive
from .._model.durations import Pace, step_length_s
from .._model.step import Step
from .._model.step_kinds import ROUND, VERIFY, kind_of

REPORTS_A_STEP, LEAST_REPORT_S, MOST_REPORT_S = 100, 0.2, 300


class Preparing:
    """fio saves its figures as it goes. The runner reads them, and so does a later attempt."""

    def __init__(self, step: Step, drive: Drive, pace: Pace, overtime_s: float, folder: Path) -> None:
        self.step: Step = {**step}
        self.look_every_s = math.inf
        self._folder = folder
        if kind_of(step) is ROUND:
            self.step["overtime_s"] = overtime_s
        if kind_of(step).moves_data:
            every_s = step_length_s(step, drive, pace) / REPORTS_A_STEP
            self.step["report_every_s"] = self.look_every_s = min(max(every_s, LEAST_REPORT_S), MOST_REPORT_S)

    def is_in_overtime(self) -> bool:
        return bool(self.step.get("overtime_s")) and latest_writes(self._folder).runtime_s >= self.step["runtime_s"]

    def so_far(self, pace: Pace) -> tuple[Step, Pace]:
        """What is left of the step, and the pace as this step has corrected it."""
        writes = None if self.step["runtime_s"] else latest_writes(self._folder)
        if not writes or not writes.written_bytes or kind_of(self.step) is VERIFY:  # Its reads would dilute the rate.
            return self.step, pace
        left: Step = {**self.step, "done_bytes": self.step.get("done_bytes", 0) + writes.written_bytes}
        return left, pace.corrected(self.step["workload"], writes.bytes_per_s)


def rate_of_pass(fio: Fio, pace: Pace) -> float:
    """The bytes a second of a pass that has ended. fio's own figure is wrong for jobs that follow each other."""
    runtime_s: float = fio.job()["write"]["runtime"] / 1000
    return fio.written_bytes() / max(fio.wall_s - pace.fio_start_s, runtime_s, 0.001)
