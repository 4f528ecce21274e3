"""One drive's way through a plan: claim it, try it, and turn each fio into a stored result."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator

from .. import units
from ..drives import guard
from ..drives.ledger import Ledger
from ..drives.smart import read_smart
from ..drives.sysfs import block_folder
from ..errors import BenchError, describe
from ..files import read_json, write_json
from ..shapes import Measurement, Plan, Step, StepResult, Target, may_run, preconditions, writes
from ..system import System
from ..tuning.cpu import Governor
from .fio_output import read_directions
from .fio_process import Fio
from .schedule import Pace, Placement
from .store import Run, Store
from .trial import Trial, completion

RESTED = "points were measured in a later call than the preconditioning, and idle flash recovers"


def pending_steps(run: Run, plan: Plan, target: Target) -> list[Step]:
    steps = [step for step in plan["steps"] if may_run(step, target)]
    pending = [step for step in steps if not run.is_done(plan, target, step)]
    if pending and target["drive"]["kind"] == "file":
        # The earlier scratch file went with its runner, so the new one has to be filled again.
        return [step for step in steps if step in pending or step["kind"] != "point"]
    return pending


class DriveRun:
    def __init__(self, system: System, store: Store, plan: Plan, target: Target, host_note: str = "") -> None:
        run = store.run(plan["run_id"])
        self.drive = target["drive"]
        self.pending = pending_steps(run, plan, target)
        self.pace = Pace()
        self.error = ""
        self._system = system
        self._ledger = Ledger(store.folder)
        self._run = run
        self._plan = plan
        self._target = target
        self._folder = run.drive_folder(plan, target)
        self._claim: guard.Claim | None = None
        self._fills = [step for step in plan["steps"] if preconditions(step) and self.drive["id"] in step["drives"]]
        self._filled_earlier = not any(step in self.pending for step in self._fills)
        self._host_note = host_note

    @contextmanager
    def _failing_alone(self, step: Step | None = None) -> Iterator[None]:
        """An error ends this drive's run, with a reason on each of its steps, and leaves the other drives alone."""
        try:
            yield
        except (BenchError, OSError) as error:
            self.error = describe(error)
            for later in list(self.pending):
                if step is None or later is step:
                    self._save(later, "failed", self.error)
                else:
                    self._save(later, "skipped", f"{step['name']} had failed")

    def open(self, cpu: int) -> None:
        with self._failing_alone():
            for step in self.pending:
                self._run.result_file(self._plan, self._target, step).unlink(missing_ok=True)
            self._claim = guard.claim(self._system, self._ledger, self._target, writing=any(map(writes, self.pending)))
            self.drive = self._claim.drive
            self._note_state("smart_before")
            trial = Trial(self._plan["fio"], self._claim, cpu, self._folder / "trial")
            self._engines = {step["name"]: trial.engine_for(step["workload"]) for step in self.pending}
            self.pace = trial.pace(self.pending)

    def prepare(self, step: Step, placement: Placement) -> Fio | None:
        with self._failing_alone(step):
            assert self._claim
            if step["kind"] == "discard" and not self._can_discard():
                self._save(step, "done", "the drive cannot discard, so it was only overwritten")
                return None
            if preconditions(step):
                self._note_filled(False)
            self._placement = placement
            self._governor_before = Governor().observe(self._system)
            folder = self._run.result_file(self._plan, self._target, step).parent
            return Fio(self._plan["fio"], self._claim, step, self._engines[step["name"]][0], placement.cpus, folder)
        return None

    def finish(self, fio: Fio) -> None:
        with self._failing_alone(fio.step):
            if fio.step["kind"] == "point":
                measurement = self._measurement(fio)
                rested = measurement["preconditioned"] and self._filled_earlier
                notes = (self._engines[fio.step["name"]][1], RESTED * rested, self._host_note)
                self._save(fio.step, "done", "; ".join(filter(None, notes)), measurement)
            else:
                fio.job()
                if fio.step in self._fills[-1:]:
                    self._note_filled(True)
                self._save(fio.step, "done", "")

    def skip(self, steps: list[Step], reason: str) -> None:
        for step in [step for step in self.pending if step in steps]:
            self._save(step, "skipped", reason)

    def close(self) -> None:
        if self._claim:
            try:
                self._claim.release()
            finally:
                self._note_state("smart_after")

    def _note_filled(self, filled: bool) -> None:
        if self.drive["kind"] != "file":
            self._ledger.note(self.drive, filled=filled)

    def _is_preconditioned(self) -> bool:
        done = bool(self._fills) and all(self._run.is_done(self._plan, self._target, step) for step in self._fills)
        return done and (self.drive["kind"] == "file" or self._ledger.is_filled(self.drive))

    def _can_discard(self) -> bool:
        return bool(self._system.read_int(f"{block_folder(self.drive)}/queue/discard_max_bytes"))

    def _measurement(self, fio: Fio) -> Measurement:
        job = fio.job()
        engine = self._engines[fio.step["name"]][0]
        per_io = fio.interrupts_per_io(job)
        # Some kernels read a hybrid setting back without obeying it, so it leaves the mode unknown.
        delays = [self._system.read_int(f"/sys/block/{disk}/queue/io_poll_delay") for disk in self.drive["queues"]]
        return {
            "workload": fio.step["workload"],
            "engine": engine.name,
            "completion": completion(engine, per_io, may_sleep=any(delay not in (None, -1) for delay in delays)),
            "latency_kind": "total",
            "preconditioned": self._is_preconditioned(),
            "runtime_s": fio.step["runtime_s"],
            "cpus": self._placement.cpus,
            "cpu_limited": self._placement.cpu_limited,
            "cpu_percent": job["usr_cpu"] + job["sys_cpu"],
            "interrupts_per_io": per_io,
            "governor": [self._governor_before, Governor().observe(self._system)],
            "directions": read_directions(job, fio.folder),
        }

    def _save(self, step: Step, status: str, note: str, measurement: Measurement | None = None) -> None:
        result: StepResult = {
            "name": step["name"],
            "kind": step["kind"],
            "status": status,
            "note": note,
            "finished": units.now(),
            "measurement": measurement,
        }
        write_json(self._run.result_file(self._plan, self._target, step), result)
        self.pending.remove(step)

    def _note_state(self, moment: str) -> None:
        path = self._folder / "state.json"
        state = read_json(path) or {}
        if moment == "smart_after" or moment not in state:  # A resumed run keeps its first reading.
            state[moment] = read_smart(self._system, self.drive)
        write_json(path, {**state, "drive": self.drive})
