"""Run a plan's steps on one target: keep track of which are left, and store the result of each."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence

from .._common import units
from .._common.errors import BenchError, describe
from .._common.files import write_json
from .._common.process import Process
from .._host.store import Store
from .._host.system import System
from .._model.drive import Target
from .._model.durations import Pace
from .._model.plan import Plan
from .._model.record import Measurement, Status, StepResult, new_result, skipped_result
from .._model.step import Step, sized_for
from .._model.step_codes import SkipCode
from .._model.tool_result import ToolResult
from .._tuning.cpu import Governor
from .measurement import measurement_of
from .pending import pending_steps
from .schedule import Placement


class PreparedStep(NamedTuple):
    processes: Sequence[Process]
    finish: Callable[[], None]  # Once they have all ended.


class TargetRun(ABC):
    def __init__(self, system: System, store: Store, plan: Plan, target: Target, host_note: str = "") -> None:
        self._run = store.run(plan["run_id"])
        self.drive = target["drive"]
        self.pending = {step["name"]: sized_for(step, self.drive) for step in pending_steps(self._run, plan, target)}
        self.pace = Pace()
        self.error = ""
        self._system = system
        self._state_dir = store.folder
        self._plan = plan
        self._target = target
        self._folder = self._run.drive_folder(plan, target)
        self._results = {
            name: each for name, each in self._run.results(plan, target).items() if name not in self.pending
        }
        self._host_note = host_note

    def open(self, cpu: int) -> None:
        with self.containing_errors():
            for step in self.pending.values():
                self._run.result_file(self._plan, self._target, step).unlink(missing_ok=True)
            self._open(cpu)

    def prepare(self, step: Step, placement: Placement) -> PreparedStep | None:
        with self.containing_errors(step):
            self._placement, self._governor_before = placement, Governor().observe(self._system)
            folder = self._run.result_file(self._plan, self._target, step).parent
            return self._prepare(self.pending[step["name"]], placement.cpus, folder)
        return None

    @abstractmethod
    def close(self) -> None: ...

    def skip(self, steps: Iterable[Step], code: SkipCode) -> None:
        for step in [step for step in steps if step["name"] in self.pending]:
            self._store(step, skipped_result(step, code, units.now()))

    @contextmanager
    def containing_errors(self, step: Step | None = None) -> Iterator[None]:
        """Let an error end only this target's run, with a reason on each of its remaining steps."""
        try:
            yield
        except (BenchError, OSError) as error:
            self.error = describe(error)
            for later in list(self.pending.values()):
                if step is None or later["name"] == step["name"]:
                    self._save(later, "failed", self.error)
                else:
                    note = f"{step['name']} had failed"
                    self._store(later, new_result(later, "skipped", note, units.now(), "after_failure"))

    @abstractmethod
    def _open(self, cpu: int) -> None: ...

    @abstractmethod
    def _prepare(self, step: Step, cpus: list[int], folder: Path) -> PreparedStep | None: ...

    def _measurement(self, step: Step, found: ToolResult, preconditioned: bool) -> Measurement:
        governors = [self._governor_before, Governor().observe(self._system)]
        return measurement_of(step, found, self._placement, governors, preconditioned)

    def _save(self, step: Step, status: Status, note: str, measured: Measurement | None = None) -> None:
        result = new_result(step, status, note, units.now())
        result["measurement"], result["written_bytes"] = measured, 0
        self._store(step, result)

    def _store(self, step: Step, result: StepResult) -> None:
        write_json(self._run.result_file(self._plan, self._target, step), result)
        self._results[step["name"]] = result
        del self.pending[step["name"]]
