"""Try a drive for a moment before the long run: which engines work, which really polls, and how fast it is."""

from __future__ import annotations

from itertools import takewhile
from pathlib import Path
from typing import Any, Iterable

from .._common.errors import BenchError, describe
from .._common.process import run_together
from .._drives.guard import Claim
from .._drives.sysfs import can_discard, has_poll_queues
from .._model.durations import Pace
from .._model.setting_state import UnsupportedError
from .._model.step import Step, new_step, uses_spdk
from .._model.step_codes import DRIVE_FAULTS
from .._model.step_kinds import FILL, LAYOUT, POINT, is_point, kind_of
from .._model.workload import SPDK, Workload, is_hybrid, plain_workload, trims
from .._tuning.hybrid import HybridSwitch
from .completion import HYBRID_FROM, INTERRUPT_FROM, POLLED_BELOW, UNCOUNTABLE, UNPROVEN, sleeps_per_io
from .fio_process import DriveFio
from .fio_program import ENGINES
from .jobfile import Engine

POLLING_ENGINES = ("io_uring", "pvsync2")
SYNCHRONOUS_ENGINES = ("sync", "psync", "pvsync", "pvsync2")
TRIAL_S = 0.2
HYBRID_TRIAL_S = 1  # The kernel sleeps only once it has timed some I/Os.


class Trial:
    def __init__(self, program: str, claim: Claim, hybrid: HybridSwitch, cpu: int, folder: Path) -> None:
        self._hybrid = hybrid
        self._program = program
        self._claim = claim
        self._cpu = cpu
        self._folder = folder
        self._problems: dict[Engine, str] = {}
        self._error_types: dict[Engine, type[Exception]] = {}
        self._per_io: dict[Engine, float | None] = {}
        self._small_blocks: dict[int, str] = {}
        self._fio_start_s = 0.0

    def engine_for(self, step: Step) -> tuple[Engine, str]:
        """The engine to use, and why it does not poll if it was meant to. A strict step may be unsupported."""
        workload = step["workload"]
        if uses_spdk(step):  # SpdkSession tries it, once the drive is bound.
            return Engine(SPDK, hipri=True), ""
        if is_point(step) and trims(workload) and not can_discard(self._claim.system, self._claim.drive):
            raise UnsupportedError("trims need a drive that supports discard, and cannot run on a scratch file")
        if not step["strict"]:
            try:
                engine = self._as_asked(workload)
                return engine, UNPROVEN.format(UNCOUNTABLE) if engine.hipri and not engine.countable else ""
            except BenchError as error:
                if not workload["poll"]:
                    raise
                note = f"points that should poll ran with interrupts, because {error}"
                return self._as_asked({**workload, "poll": False}), note
        usual = self._first_working([Engine(name) for name in ENGINES])  # A broken drive fails; it is not unsupported.
        try:
            self._check_block_size(usual, workload["bs_bytes"])
            if not names_its_mode(step):
                return self.engine_for({**step, "strict": False})
            engine = self._as_asked(workload)
            if engine.hipri and not engine.countable:
                raise BenchError(UNCOUNTABLE)
            return engine, ""
        except BenchError as error:
            raise UnsupportedError(str(error)) from error

    def pace(self, known: Pace, steps: Iterable[Step]) -> Pace:
        """Correct the pace by the time that fio takes to start, and by a moment of the first of these steps that fills.

        Call it after engine_for(). It writes only to a drive that is about to be filled.
        """
        before_points = takewhile(lambda step: not is_point(step), steps)
        fill = next((step for step in before_points if kind_of(step) in (FILL, LAYOUT)), None)
        if fill:
            job = self._run(self.engine_for(fill)[0], fill["workload"])[1]
            known = known.corrected(fill["workload"], max(job["write"]["bw"], 1) * 1024)
        return known._replace(fio_start_s=self._fio_start_s)

    def _as_asked(self, workload: Workload) -> Engine:
        own = [workload["engine"]] if workload["engine"] else None
        if not workload["poll"]:
            return self._first_working([Engine(name) for name in own or ENGINES])
        names = [name for name in POLLING_ENGINES if name not in SYNCHRONOUS_ENGINES or max(workload["depths"]) == 1]
        return self._polling([Engine(name, True, is_hybrid(workload)) for name in own or names])

    def _check_block_size(self, engine: Engine, bs_bytes: int) -> None:
        drive = self._claim.drive
        if bs_bytes % drive["sector_bytes"]:
            raise BenchError(f"the drive has {drive['sector_bytes']}-byte sectors")
        if drive["kind"] == "file" and bs_bytes % 4096:  # The sectors under a file are not known.
            if bs_bytes not in self._small_blocks:
                self._small_blocks[bs_bytes] = self._problem_with(engine, bs_bytes)
            if self._small_blocks[bs_bytes]:
                raise BenchError("the filesystem refuses direct I/O in such small blocks")

    def _polling(self, candidates: list[Engine]) -> Engine:
        drive = self._claim.drive
        if drive["transport"] != "pcie":
            raise BenchError("only a local NVMe drive can be polled")
        # Never try without: where the parameter was raised at run time, each polled read takes 30 s.
        if not has_poll_queues(self._claim.system, drive):
            raise BenchError("the drive has no poll queues")
        self._first_working([Engine(name) for name in ENGINES])  # It must raise interrupts, and so tests the counter.
        return self._first_working(candidates)

    def _first_working(self, candidates: list[Engine]) -> Engine:
        for engine in candidates:
            if engine not in self._problems:
                self._problems[engine] = self._problem_with(engine)
            if not self._problems[engine]:
                return engine._replace(countable=self._is_countable(engine))
        names: dict[str, list[str]] = {}
        for engine in candidates:
            names.setdefault(self._problems[engine], []).append(engine.name)
        faults = (kind for kind in map(self._error_types.get, candidates) if kind and kind in DRIVE_FAULTS)
        error_type = next(faults, BenchError)
        raise error_type("; ".join(f"with {' or '.join(engines)}, {problem}" for problem, engines in names.items()))

    def _is_countable(self, engine: Engine) -> bool:
        """A count of zero means nothing until the same counter has been seen to rise."""
        rises = any((per_io or 0) >= INTERRUPT_FROM for per_io in self._per_io.values())
        return rises and self._per_io[engine] is not None

    def _problem_with(self, engine: Engine, bs_bytes: int | None = None) -> str:
        workload = plain_workload("randread", bs_bytes or max(4096, self._claim.drive["sector_bytes"]), [1])
        try:
            self._hybrid.set(engine.hybrid)
            fio, job = self._run(engine, workload)
        except (BenchError, OSError) as error:
            self._error_types[engine] = type(error)
            return describe(error)
        finally:
            self._hybrid.set(False)
        per_io = self._per_io[engine] = fio.results()[0].interrupts_per_io
        if engine.hipri and (per_io or 0) >= POLLED_BELOW:
            return "the kernel still raises interrupts"
        if engine.hybrid and sleeps_per_io(job) < HYBRID_FROM:
            return "the kernel does not sleep before it polls"
        return ""

    def _run(self, engine: Engine, workload: Workload) -> tuple[DriveFio, dict[str, Any]]:
        step = new_step("", POINT, workload, HYBRID_TRIAL_S if engine.hybrid else TRIAL_S)
        fio = DriveFio(self._program, self._claim, step, [engine], [self._cpu], self._folder)
        run_together([fio])
        job = fio.job()
        self._fio_start_s = max(self._fio_start_s, fio.wall_s - step["runtime_s"])
        return fio, job


def names_its_mode(step: Step) -> bool:
    """Whether the point asks for one completion mode. A plain point at depth 1 only prefers to poll."""
    workload = step["workload"]
    return bool(step.get("names_hipri") or workload["engine"] or is_hybrid(workload) or workload["depths"] != [1])
