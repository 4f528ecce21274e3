"""Try a drive for a moment before the long run: which engines work, which really polls, and how fast it is."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..drives.guard import Claim
from ..drives.sysfs import has_poll_queues
from ..errors import BenchError
from ..shapes import Step, Workload
from .fio_process import Fio, run_together
from .fio_program import ENGINES
from .jobfile import Engine
from .schedule import Pace

POLLING_ENGINES = ("io_uring", "pvsync2")
SYNCHRONOUS_ENGINES = ("psync", "pvsync2")
POLLED_BELOW = 0.05  # Interrupts for each I/O.
INTERRUPT_FROM = 0.5
TRIAL_S = 0.2


class Trial:
    def __init__(self, program: str, claim: Claim, cpu: int, folder: Path) -> None:
        self._program = program
        self._claim = claim
        self._cpu = cpu
        self._folder = folder
        self._problems: dict[Engine, str] = {}
        self._fio_start_s = 0.0

    def engine_for(self, workload: Workload) -> tuple[Engine, str]:
        """The engine to use, and why it does not poll if it was meant to."""
        own = [workload["engine"]] if workload["engine"] else None
        note = ""
        if workload["poll"]:
            names = [
                name for name in POLLING_ENGINES if name not in SYNCHRONOUS_ENGINES or max(workload["depths"]) == 1
            ]
            try:
                return self._polling([Engine(name, hipri=True) for name in own or names]), ""
            except BenchError as error:
                note = f"points that should poll ran with interrupts, because {error}"
        return self._first_working([Engine(name) for name in own or ENGINES]), note

    def pace(self, steps: list[Step]) -> Pace:
        """Call after engine_for(). Writes only to a drive that is about to be filled."""
        fill = next((step for step in steps if step["kind"] in ("fill", "layout")), None)
        if not fill:
            return Pace(fio_start_s=self._fio_start_s)
        job = self._run(self.engine_for(fill["workload"])[0], fill["workload"])[1]
        return Pace(job["write"]["bw"] * 1024, self._fio_start_s)

    def _polling(self, candidates: list[Engine]) -> Engine:
        drive = self._claim.drive
        if drive["transport"] != "pcie":
            raise BenchError("only a local NVMe drive can be polled")
        # Never try without: where the parameter was raised at run time, each polled read takes 30 s.
        if not has_poll_queues(self._claim.system, drive):
            raise BenchError("the drive has no poll queues")
        return self._first_working(candidates)

    def _first_working(self, candidates: list[Engine]) -> Engine:
        for engine in candidates:
            if engine not in self._problems:
                self._problems[engine] = self._problem_with(engine)
            if not self._problems[engine]:
                return engine
        names: dict[str, list[str]] = {}
        for engine in candidates:
            names.setdefault(self._problems[engine], []).append(engine.name)
        raise BenchError("; ".join(f"with {' or '.join(engines)}, {problem}" for problem, engines in names.items()))

    def _problem_with(self, engine: Engine) -> str:
        workload: Workload = {
            "rw": "randread",
            "bs_bytes": max(4096, self._claim.drive["sector_bytes"]),
            "depths": [1],
            "read_percent": 100,
            "engine": engine.name,
            "poll": engine.hipri,
            "rate_bytes_per_s": None,
            "rate_iops": None,
        }
        try:
            fio, job = self._run(engine, workload)
        except BenchError as error:
            return str(error)
        per_io = fio.interrupts_per_io(job)
        if engine.hipri and (per_io is None or per_io >= POLLED_BELOW):
            return "interrupts cannot be counted" if per_io is None else "the kernel still raises interrupts"
        return ""

    def _run(self, engine: Engine, workload: Workload) -> tuple[Fio, dict[str, Any]]:
        step: Step = {
            "name": "",
            "kind": "point",
            "drives": [],
            "workload": workload,
            "ramp_s": 0,
            "runtime_s": TRIAL_S,
        }
        fio = Fio(self._program, self._claim, step, engine, [self._cpu], self._folder)
        run_together([fio])
        job = fio.job()
        self._fio_start_s = max(self._fio_start_s, fio.wall_s - TRIAL_S)
        return fio, job


def completion(engine: Engine, interrupts_per_io: float | None, may_sleep: bool) -> str:
    """Asking for polling proves nothing: a point is polled only if the interrupts stayed away."""
    if not engine.hipri:
        return "interrupt"
    if interrupts_per_io is not None and interrupts_per_io >= INTERRUPT_FROM:
        return "interrupt"
    if interrupts_per_io is not None and interrupts_per_io < POLLED_BELOW and not may_sleep:
        return "polled"
    return "unknown"
