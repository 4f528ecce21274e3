"""How long the rest of a run will take, by the paces that have been measured so far."""

from __future__ import annotations

import time
from typing import Mapping

from .._model.drive import Core
from .._model.durations import Pace, slow_pace, step_length_s
from .._model.step import Step
from .schedule import queue_of, total_length_s
from .target_run import TargetRun

MOST_CPU_SHARE = 0.001  # Of the run. A simulation's cost grows with the plan, and each point's must not.


class Forecast:
    def __init__(self, cores: list[Core], plan_steps: list[Step], runs: Mapping[str, TargetRun]) -> None:
        self._cores, self._plan_steps, self._runs = cores, plan_steps, runs
        self._ends_at = self._good_until = 0.0
        self._surprises = 0

    def remaining_s(self) -> float:
        """With the searches at their usual length. Between two simulations, it counts down."""
        now = time.monotonic()
        surprises = sum(run.surprises for run in self._runs.values())
        if now >= self._good_until or surprises != self._surprises:
            self._surprises = surprises
            cpu_s = time.process_time()
            self._ends_at = now + self._simulate({name: run.pace for name, run in self._runs.items()}, unlikely=False)
            self._good_until = now + (time.process_time() - cpu_s) / MOST_CPU_SHARE
        return max(self._ends_at - now, 0)

    def longest_s(self) -> float:
        """With slow drives, and every search run to its limit."""
        return self._simulate({name: slow_pace(run.drive, run.pace) for name, run in self._runs.items()}, unlikely=True)

    def outdate(self) -> None:
        """Call it when time has passed in which no step got on."""
        self._good_until = 0

    def _simulate(self, paces: Mapping[str, Pace], unlikely: bool) -> float:
        queues = [
            queue_of(
                run.drive,
                (
                    step
                    for index, step in enumerate(run.pending.values())
                    if unlikely or not (index and step["unlikely"])
                ),
            )
            for run in self._runs.values()
        ]
        return total_length_s(
            self._cores, self._plan_steps, queues, lambda step, drive: step_length_s(step, drive, paces[drive["id"]])
        )
