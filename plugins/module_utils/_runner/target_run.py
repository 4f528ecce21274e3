"""Run a plan's steps on one target: keep track of which are left, and store the result of each."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections import OrderedDict
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence, cast

from .._common import units
from .._common.errors import BenchError, describe
from .._common.files import write_json
from .._common.metrics_text import Sample
from .._common.process import Process
from .._host.store import Store
from .._host.system import System
from .._model.drive import Target
from .._model.durations import fast_pace
from .._model.plan import Plan
from .._model.record import Measurement, Status, StepResult, new_result, skipped_result
from .._model.searches import searched_steps
from .._model.step import Step, sized_for
from .._model.step_codes import DRIVE_FAULTS, SkipCode
from .._model.tool_result import ToolResult
from .host_state import HostView
from .measurement import measurement_of
from .pending import pending_steps
from .schedule import Placement
from .textfile import samples_of

GLANCED = "overlapped a login by status.yml, which can raise the highest percentiles"
LOGIN_S = 1  # For how long it goes on after it has left its mark.


class PreparedStep(NamedTuple):
    processes: Sequence[Process]
    finish: Callable[[], None]  # Once they have all ended.


class TargetRun(ABC):
    def __init__(self, system: System, store: Store, plan: Plan, target: Target, host: HostView | None = None) -> None:
        self._run = store.run(plan["run_id"])
        self.drive = target["drive"]
        self.pace = fast_pace(self.drive)
        self.error = ""
        self.surprises = 0  # How often steps have ended much sooner than a forecast could know.
        self._system = system
        self._host_store = store
        self._state_dir = store.folder
        self._plan = plan
        self._target = target
        self._folder = self._run.drive_folder(plan, target)
        self._host = host or HostView(system)
        self._searched = searched_steps(plan)
        self._load()

    def _load(self) -> None:
        steps = pending_steps(self._run, self._plan, self._target)
        self.pending = OrderedDict((step["name"], sized_for(step, self.drive)) for step in steps)
        self._results: dict[str, StepResult] = {}
        self._written_bytes = 0
        self.samples: list[Sample] = []  # For the textfile, if there is one.
        for name, result in self._run.results(self._plan, self._target).items():
            if name not in self.pending:
                self._remember(name, result)

    @property
    def steps_done(self) -> int:
        return len(self._results)

    def open(self, cpu: int) -> None:
        with self.containing_errors():
            self._open(cpu)

    def _drop_stale_results(self) -> None:
        for step in self.pending.values():
            self._run.result_file(self._plan, self._target, step).unlink(missing_ok=True)

    def prepare(self, step: Step, placement: Placement) -> PreparedStep | None:
        with self.containing_errors(step):
            self._placement, self._governor_before = placement, self._host.governor()
            self._prepared_at = time.time()
            return self._prepare(self.pending[step["name"]], placement.cpus, self._step_folder(step))
        return None

    def abandon(self, step: Step) -> None:  # noqa: B027 - only a drive has anything to note.
        """Note that an attempt at a step was ended early. The step stays pending."""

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
            self.error, self.surprises = describe(error), self.surprises + 1
            for later in list(self.pending.values()):
                if step is None or later["name"] == step["name"]:
                    code = DRIVE_FAULTS.get(type(error), "failed")
                    self._store(later, new_result(later, "failed", self.error, units.now(), code))
                else:
                    note = f"{step['name']} had failed"
                    self._store(later, new_result(later, "skipped", note, units.now(), "after_failure"))

    @abstractmethod
    def _open(self, cpu: int) -> None: ...

    @abstractmethod
    def _prepare(self, step: Step, cpus: list[int], folder: Path) -> PreparedStep | None: ...

    def _measurement(self, step: Step, found: ToolResult, preconditioned: bool) -> Measurement:
        governors = [self._governor_before, self._host.governor()]
        return measurement_of(step, found, self._placement, governors, preconditioned)

    def _glance_note(self) -> str:
        """A note for the point that has just ended, if status.yml looked at the host meanwhile."""
        return GLANCED if self._host_store.last_glance() >= self._prepared_at - LOGIN_S else ""

    def _save(self, step: Step, status: Status, note: str, measured: Measurement | None = None) -> None:
        result = new_result(step, status, note, units.now())
        result["measurement"], result["written_bytes"] = measured, 0
        self._store(step, result)

    def _store(self, step: Step, result: StepResult) -> None:
        write_json(self._run.result_file(self._plan, self._target, step), result)
        self._remember(step["name"], result)
        del self.pending[step["name"]]

    def _remember(self, name: str, result: StepResult) -> None:
        """Only searches look at measurements again. To keep the others would make each fork slower than the last."""
        self._results[name] = result if name in self._searched else {**result, "measurement": None, "beside": []}
        self._written_bytes += result.get("written_bytes", 0)
        for each in (
            [result, *cast("list[StepResult]", result.get("beside", ()))] if self._plan.get("textfile_dir") else ()
        ):
            self.samples += samples_of(self.drive["id"], each)

    def _step_folder(self, step: Step) -> Path:
        return self._run.result_file(self._plan, self._target, step).parent
