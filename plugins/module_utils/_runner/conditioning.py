"""What a run's steps do to one drive's state. The ledger keeps it between runs."""

from __future__ import annotations

from typing import Iterable, Mapping

from .._drives.ledger import Ledger
from .._drives.state import is_unchanged, kept_method
from .._host.system import System
from .._model.drive import Drive
from .._model.plan import Plan
from .._model.record import StepResult
from .._model.steady_state import SteadyState
from .._model.step import Step, workloads_of, writes
from .._model.step_kinds import is_point, kind_of
from .._model.workload import has_writers, is_random, trims

RESTED = "the run paused after preconditioning. Flash recovers while idle, so later points may look too good"
KEPT = "preconditioning was left out, because the drive was still preconditioned from an earlier run"
TIDIED = "sequential writes had ended the steady state before some points, so those count as not preconditioned"
TRIMMED = "trims had undone the preconditioning before some points, so those count as not preconditioned"
UNDER_WAY = -1  # In the ledger, in place of a stage. What undoes a finished preconditioning so undoes this too.


def _tidies_flash(step: Step) -> bool:
    return any(
        (workload["read_percent"] < 100 or has_writers(workload)) and not is_random(workload)
        for workload in workloads_of(step)
    )


def _trims(step: Step) -> bool:
    return any(map(trims, workloads_of(step)))


def run_under_way(ledger: Ledger, drive: Drive, stage: int) -> str | None:
    """The run that has half done this stage's preconditioning, if nothing is known to have spoiled it."""
    entry = ledger.entry(drive)
    return entry["run_id"] if (entry.get("stage"), entry.get("preparing")) == (UNDER_WAY, stage) else None


class Conditioning:
    def __init__(self, system: System, ledger: Ledger, plan: Plan, drive: Drive) -> None:
        """Find out which preconditioning holds. The drive must be claimed."""
        self._ledger = ledger
        self._drive = drive
        self._method = plan["methods"].get(drive["id"], "")
        self._kept = drive["id"] in plan["kept"]
        self._ladder = bool(plan["ladder"])
        self._steps = [step for step in plan["steps"] if kind_of(step).preconditions and drive["id"] in step["drives"]]
        self._run_id = plan["run_id"]
        self._made_now = self._is_trimmed = False
        self._stage = self._stage_that_holds(system)

    def _stage_that_holds(self, system: System) -> int | None:
        """The fill level whose preconditioning still holds, if any.

        Another run may have prepared the drive otherwise since, or someone may have discarded it.
        """
        ledger, drive = self._ledger, self._drive
        method = kept_method(system, ledger, drive)
        if ledger.entry(drive).get("method") and not method:
            ledger.note(drive, method="")
        if self._kept and method == self._method:
            ledger.note(drive, run_id=self._run_id)
        entry = ledger.entry(drive)
        stage: int | None = entry.get("stage") if entry.get("run_id") == self._run_id else None
        filled_bytes = drive["size_bytes"] if stage == 0 and self._method != "fill" else 0
        return stage if stage is not None and is_unchanged(system, ledger, drive, filled_bytes) else None

    def before(self, step: Step) -> None:
        if not is_point(step):
            self._stage, self._is_trimmed = None, False
            self._ledger.note(self._drive, stage=UNDER_WAY, preparing=step["stage"], run_id=self._run_id, method="")
        elif _trims(step) or (writes(step) and self._ledger.entry(self._drive).get("stage") == UNDER_WAY):
            self._ledger.forget_preconditioning(self._drive)
        entry = self._ledger.entry(self._drive)
        was_steady = entry.get("method") == "steady" or entry.get("random_drive_writes")
        if _tidies_flash(step) and was_steady and not entry.get("tidied"):
            self._ledger.note(self._drive, method="", tidied=True)

    def after(self, step: Step, pending: Iterable[Step], steady: SteadyState | None) -> None:
        """Note that a step is done, and with it perhaps its stage's preconditioning. The last round has `steady`."""
        if is_point(step) and _trims(step) and self._stage is not None:
            self._stage, self._is_trimmed = None, True
        unfinished_stages = (each["stage"] for each in pending if kind_of(each).preconditions)
        if kind_of(step).preconditions and step["stage"] not in unfinished_stages:
            self._stage, self._made_now = step["stage"], True
            reusable = not step["stage"] and (steady is None or steady["reached"])
            self._ledger.note(
                self._drive,
                stage=step["stage"],
                run_id=self._run_id,
                method=self._method if reusable else "",
                random_drive_writes=steady["drive_writes"] if steady else 0,
                tidied=False,
            )

    def holds_for(self, point: Step, results: Mapping[str, StepResult], unneeded: set[str]) -> bool:
        own = {
            step["name"] for step in self._steps if step["stage"] == point["stage"] and kind_of(step).prepares_contents
        }
        done = all(name in results and results[name]["status"] == "done" for name in own - unneeded)
        made = done if own else self._kept and not point["stage"]
        return made and self._stage == point["stage"] and not self.spoiled_note(point)

    def spoiled_note(self, point: Step) -> str:
        """What has ended the preconditioning, if anything. Sequential writers do not need the steady state."""
        if self._is_trimmed:
            return TRIMMED
        return TIDIED if self._ledger.entry(self._drive).get("tidied") and not _tidies_flash(point) else ""

    @property
    def remark(self) -> str:
        """The note for a point whose preconditioning holds, but was not done just before it."""
        return "" if self._made_now else KEPT if self._kept else "" if self._ladder else RESTED
