"""Run a plan's steps on one drive: claim it, try it, and turn each fio into a stored result."""

from __future__ import annotations

from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from .._common import units
from .._common.errors import BenchError
from .._common.files import read_json, write_json
from .._drives import guard
from .._drives.formatting import format_drive
from .._drives.ledger import Ledger
from .._drives.ocp import note_ocp_log, read_health
from .._drives.smart import with_worst_of
from .._drives.state import REFRESH_S, powered_s
from .._drives.sysfs import can_discard, find_again
from .._fio.fio_process import DriveFio, Fio
from .._fio.fio_program import can_stride
from .._fio.jobfile import Engine
from .._fio.trial import Trial, names_its_mode
from .._model.drive import is_flash, is_optane
from .._model.plan import Plan, is_acceptance_test
from .._model.record import Measurement, StepResult, new_result
from .._model.searches import unneeded
from .._model.setting_state import UnsupportedError
from .._model.steady_state import SteadyState, steady_state_of
from .._model.step import Step, ages_flash, is_pass, members_of, uses_spdk, writes
from .._model.step_kinds import DISCARD, FILL, FORMAT, ROUND, VERIFY, is_point, kind_of
from .._model.tool_result import ToolResult
from .._spdk.spdk_tools import Perf
from .._tuning.hybrid import HybridSwitch
from .attempts import Attempts
from .conditioning import RESTED, Conditioning
from .preparing import Preparing, rate_of_pass
from .rests import HAD_TO_WAIT, HARMLESS_REST_S, Rests
from .resuming import resume_preparation
from .segments import Segments, limits_on
from .target_run import PreparedStep, TargetRun

NOT_STEADY = "the steady state was not reached"
REFRESHING = "points were measured within three hours of the last boot, while Optane may still be refreshing its media"
PROBED = "no device node could be made in /dev, so udev may have read the drive as points began to write"
BESIDE_OTHER_WORK = "during some points, other drives of the host were being preconditioned or ran other points"


class DriveRun(TargetRun):
    claim: guard.Claim | None = None
    _segments: Segments | None = None  # Of the point under way, if it may end early.
    preparing: Preparing  # The latest.
    overtime_s = 0.0  # For how long other drives' points may keep the runner from starting what follows a round.
    start_spdk: Callable[[Step, list[int], Path], Fio | Perf]  # SpdkSession sets it when it binds the drive.

    def _open(self, cpu: int) -> None:
        self._trial_cpu, self._ledger = cpu, Ledger(self._state_dir)
        exclusive = any(writes(step) or uses_spdk(step) for step in self.pending.values())
        self.claim = self._claim = guard.claim(self._system, self._ledger, self._target, writing=exclusive)
        self._follow_the_claim()
        self._resume()
        self._conditioning = Conditioning(self._system, self._ledger, self._plan, self.drive)
        note_ocp_log(self._system, self._ledger, self.drive)
        self._note_state("smart_before")
        self._try()

    def _resume(self) -> None:
        """Take stock of what earlier calls have done, also of attempts that a dead runner could not count."""
        self._attempts = Attempts(self._folder)
        for step in self.pending.values():
            self._attempts.count(step, self.drive, self._step_folder(step))
        self._drop_stale_results()
        first = next(iter(self.pending.values()))
        self._resumes = resume_preparation(self._system, self._host_store, self._plan, self._target, self.drive, first)
        if kind_of(first).preconditions:
            self._load()
        self._attempts = Attempts(self._folder)
        self._unneeded = unneeded(self._plan, self._results)
        self._searches: Plan = {**self._plan, "steps": [step for step in self._plan["steps"] if step["optional"]]}
        self._rests = Rests(self._results.values())
        for step in [step for step in self.pending.values() if kind_of(step) is FILL]:
            self.pending[step["name"]] = self._attempts.resumed(self._in_parts_that_fio_can_do(step), self.drive)
        if self._attempts.begun and self._attempts.bytes_per_s:
            self.pace = self.pace.corrected(self._attempts.begun["workload"], self._attempts.bytes_per_s)

    def _in_parts_that_fio_can_do(self, step: Step) -> Step:
        strides = "parts" in step and "spare_percent" not in step
        return {**step, "parts": 1} if strides and not can_stride(self._system, self._plan["fio"]) else step

    def claim_again(self) -> None:
        """Claim the drive once it is back from SPDK, perhaps under another name."""
        with self.containing_errors():
            self._claim.resume()
            self._follow_the_claim()

    def _follow_the_claim(self) -> None:
        self.drive = self._claim.drive
        self._hybrid = HybridSwitch(self._system, self._state_dir, self.drive)

    def _prepare(self, step: Step, cpus: list[int], folder: Path) -> PreparedStep | None:
        if kind_of(step) is DISCARD and not can_discard(self._system, self.drive):
            self._save(step, "done", "the drive cannot discard, so it was only overwritten")
            return None
        if self._is_worn() and (writes(step) or step["stage"]):
            self.skip([step], "wear_limit")
            return None
        self._conditioning.before(step)
        if not is_point(step):
            step = self._begin_preparing(step, folder)
        if not (self._segments and self._segments.step["name"] == step["name"]):
            self._segments = Segments(step, self.drive) if limits_on(step, self.drive) else None
            self._notes: list[str] = []
            self._rest_s: float | None = None
        if self._segments:
            step = self._segments.next_segment()
        engines, notes = zip(*(self._engines[member["name"]] for member in members_of(step)))
        self._hybrid.set(engines[0].hybrid)
        self._notes += [*notes, self._host.note, REFRESHING if self._may_be_refreshing() else ""]
        if uses_spdk(step):
            tool = self.start_spdk(step, cpus, folder)
        else:
            tool = DriveFio(self._plan["fio"], self._claim, step, engines, cpus, folder)
            if writes(step) and not step["ramp_s"] and self._claim.fio_wakes_udev:
                self._notes.append(PROBED)
        return PreparedStep([tool], partial(self._finish, step, tool))

    def _begin_preparing(self, step: Step, folder: Path) -> Step:
        if kind_of(step) is FILL:
            step = self._attempts.resumed(step, self.drive)
        self._attempts.begin(step)
        self.preparing = Preparing(step, self.drive, self.pace, self.overtime_s, folder)
        return self.preparing.step

    def correct_estimates(self) -> None:
        """Learn from the preparation that is running."""
        self.pending[self.preparing.step["name"]], self.pace = self.preparing.so_far(self.pace)

    def note_neighbours(self) -> None:
        """Note that other drives do other work beside the point that is about to start."""
        self._notes.append(BESIDE_OTHER_WORK)

    def abandon(self, step: Step) -> None:
        self._rests.was_busy_until_now()
        with self.containing_errors(step):
            self._attempts.count(step, self.drive, self._step_folder(step))

    def _finish(self, step: Step, tool: Fio | Perf) -> None:
        with self.containing_errors(step), self._noting_if_unfinished(step):
            result = new_result(step, "done", "", units.now())
            result["written_bytes"] = step.get("done_bytes", 0) + tool.written_bytes()
            found = [] if is_pass(step) else tool.results()
            self._claim.check_no_other_writer()  # It reads the drive, so the step's interrupts are counted first.
            if (rest_s := self._rests.before(tool)) is not None:
                self._rest_s = max(rest_s, self._rest_s or 0)
            if found and is_flash(self.drive) and self._rest_s is not None:
                result["rest_s"] = self._rest_s
            if is_point(step) and (glanced := self._glance_note()):
                self._notes.append(f"{step['point']} {glanced}")
            if self._segments and isinstance(tool, Fio):
                if not (whole := self._segments.add(found[0], tool.blocks)):
                    self._attempts.count(step, self.drive, self._step_folder(step))
                    self.pending[step["name"]] = self._segments.rest()
                    return
                step, found, self._segments = self._segments.step, [whole], None
                self.surprises += "planned_s" in whole.extra
            if found:
                self._add_measurements(result, step, found)
            elif isinstance(tool, Fio) and kind_of(step).moves_data and kind_of(step) is not VERIFY:
                bytes_per_s = rate_of_pass(tool, self.pace)
                self.pace = self.pace.corrected(step["workload"], bytes_per_s)
                if ages_flash(step):
                    result["random_iops"] = bytes_per_s / step["workload"]["bs_bytes"]
            steady = self._steady_state_after(step, result)
            if steady and not steady["reached"]:
                result["note"] = "\n".join(filter(None, [result["note"], NOT_STEADY]))
            self._store(step, result)
            self._attempts.finish(step)
            if result["status"] == "done":
                if step["name"] in self._searched:
                    self._unneeded = unneeded(self._searches, self._results)
                    self.surprises += bool(self._unneeded & self.pending.keys())
                    for name in self._unneeded:
                        self.pending.pop(name, None)
                self._conditioning.after(step, self.pending.values(), steady)

    @contextmanager
    def _noting_if_unfinished(self, step: Step) -> Iterator[None]:
        """A job that gave no figures through no fault of the drive does not end the drive's run.

        A verification that fails has still written to the drive, and that is counted.
        """
        try:
            yield
        except UnsupportedError as error:
            self.abandon(step)
            self._save(step, "unsupported", str(error))
        except BenchError:
            if kind_of(step) is VERIFY:
                self._attempts.count(step, self.drive, self._step_folder(step))
            raise

    def _add_measurements(self, result: StepResult, step: Step, found: list[ToolResult]) -> None:
        """Add the step's own measurement, and a result for each step that ran beside it."""
        holds = self._conditioning.holds_for(step, self._results, self._unneeded)
        results = [result, *(new_result(other, "done", "", result["finished"]) for other in step.get("beside", ()))]
        for own_result, member, own_found in zip(results, members_of(step), found):
            self._add_measurement(own_result, member, own_found, holds)
        if "beside" in step:
            result["beside"] = list(map(dict, results[1:]))

    def _add_measurement(self, result: StepResult, step: Step, found: ToolResult, holds: bool) -> None:
        """A strict point whose completion mode came out wrong gets no measurement, and says why."""
        measured = self._measurement(step, found, holds)
        if step["strict"] and names_its_mode(step) and not (found.doubt or self._ran_as(step, measured)):
            result["status"] = result["code"] = "failed" if found.reset else "unsupported"
            result["note"] = found.reset or f"its measured completion mode was {measured['completion']}"
            return
        result["measurement"] = measured
        if found.reset or found.shortfall:
            result["code"] = "controller_reset" if found.reset else "fell_short"
        may_be_cut = not (step["workload"].get("to_size") or "planned_s" in found.extra)
        is_cut = may_be_cut and 0 < found.runtime_s < 0.9 * step["runtime_s"]
        cut = f"{step['point']} was ended early by its exitall or steadystate" if is_cut else ""
        has_rested = result.get("rest_s", 0) > HARMLESS_REST_S
        if is_point(step):
            remark = self._conditioning.remark if holds else self._conditioning.spoiled_note(step)
            rested = HAD_TO_WAIT if holds and remark != RESTED and has_rested else ""
            result["note"] = "\n".join(
                filter(
                    None, [found.shortfall, *dict.fromkeys(self._notes), found.reset, found.doubt, remark, rested, cut]
                )
            )
        elif has_rested and any(
            kind_of(self._results[name]) is ROUND for name in self._searched & self._results.keys()
        ):
            result["note"] = HAD_TO_WAIT  # A rest before the first round does no harm: the rounds use up what it freed.

    def prepare_format(self, step: Step) -> Callable[[], None] | None:
        """Return the format command, which may run beside other drives'."""
        with self.containing_errors(step):
            self._claim.admit(writing=True)
            self._conditioning.before(step)
            return partial(format_drive, self._claim.descriptor, step["workload"]["bs_bytes"])
        return None

    def finish_format(self, step: Step, outcome: Callable[[], None]) -> None:
        with self.containing_errors(step):
            outcome()
            try:
                self.drive = self._claim.drive = find_again(self._system, self.drive)
            except BenchError as error:
                self._claim.written = False  # Its old ends are not where they were.
                raise BenchError("the format changed its size or WWID. Run again, with a new run id") from error
            if self.drive["sector_bytes"] != step["workload"]["bs_bytes"]:
                raise BenchError(f"it has {self.drive['sector_bytes']}-byte sectors after the format")
            self._save(step, "done", "")
        with self.containing_errors():
            self._try()

    def close(self) -> None:
        if self.claim:
            try:
                self._hybrid.set(False)
                self._claim.release()
            finally:
                smart = self._note_state("smart_after")
            if smart and self._claim.written:
                self._ledger.note(self.drive, bytes_written=smart["bytes_written"])

    def _try(self) -> None:
        trial = Trial(self._plan["fio"], self._claim, self._hybrid, self._trial_cpu, self._folder / "trial")
        final = not any(kind_of(step) is FORMAT for step in self.pending.values())
        self._engines: dict[str, tuple[Engine, str]] = {}
        for step in list(self.pending.values()):
            try:
                self._engines.update({member["name"]: trial.engine_for(member) for member in members_of(step)})
            except UnsupportedError as error:
                if final:
                    self._save(step, "unsupported", str(error))
        self.pace = trial.pace(self.pace, () if self._resumes else self.pending.values())

    def _is_worn(self) -> bool:
        """Whether the drive has taken the writes that the user allows. The plan's estimate may have been too low."""
        written_bytes = self._written_bytes + self._attempts.unfinished_bytes
        return (
            self.drive["kind"] != "file" and written_bytes >= self._plan["most_drive_writes"] * self.drive["size_bytes"]
        )

    def _may_be_refreshing(self) -> bool:
        heeded = is_optane(self.drive) and self._plan["power_on"] != "ignore"
        return heeded and powered_s(self._system, self._state_dir) < REFRESH_S

    def _steady_state_after(self, step: Step, result: StepResult) -> SteadyState | None:
        """The verdict on the steady state, if this step is the last round that will run."""
        if kind_of(step) is not ROUND:
            return None
        results = {**self._results, step["name"]: result}
        left = self.pending.keys() - results.keys() - unneeded(self._searches, results)
        if any(kind_of(self.pending[name]) is ROUND for name in left):
            return None
        in_order = (results[each["name"]] for each in self._plan["steps"] if each["name"] in results)
        return steady_state_of(in_order, self.drive)

    def _ran_as(self, step: Step, measured: Measurement) -> bool:
        engine = self._engines[step["name"]][0]
        return measured["completion"] == ("hybrid" if engine.hybrid else "polled" if engine.hipri else "interrupt")

    def _note_state(self, moment: str) -> dict[str, int] | None:
        path, smart = self._folder / "state.json", read_health(self._system, self._ledger, self.drive)
        state = read_json(path) or {}
        if moment == "smart_after" and smart and state.get(moment) and is_acceptance_test(self._plan):
            state[moment] = with_worst_of(state[moment], smart)
        elif moment == "smart_after" or moment not in state:  # A resumed run keeps its first reading.
            state[moment] = smart
        write_json(path, {**state, "drive": self.drive})
        return smart
