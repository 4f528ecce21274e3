"""What a finished fio measured."""

from __future__ import annotations

from ..shapes import Measurement
from ..tuning.cpu import Governor
from ..tuning.hybrid import delay_files
from .fio_output import bytes_per_s, read_bursts, read_directions
from .fio_process import Fio
from .schedule import Placement
from .trial import completion, sleeps_per_io


def measurement_of(fio: Fio, placement: Placement, governor_before: str, preconditioned: bool) -> Measurement:
    system, workload, job = fio.claim.system, fio.step["workload"], fio.job()
    per_io = fio.interrupts_per_io(job)
    # Some kernels read a hybrid setting back without obeying it, so it leaves the mode unknown.
    may_sleep = any(system.read_int(name) not in (None, -1) for name in delay_files(fio.claim.drive))
    measured: Measurement = {
        "workload": workload,
        "engine": fio.engine.name,
        "completion": completion(fio.engine, per_io, may_sleep, sleeps_per_io(job)),
        "latency_kind": "total",
        "preconditioned": preconditioned,
        "runtime_s": fio.step["runtime_s"],
        "cpus": placement.cpus,
        "cpu_limited": placement.cpu_limited,
        "cpu_percent": job["usr_cpu"] + job["sys_cpu"],
        "interrupts_per_io": per_io,
        "governor": [governor_before, Governor().observe(system)],
        "directions": read_directions(job, fio.folder, workload),
    }
    if "writers" in workload:
        measured["writers_bytes_per_s"] = bytes_per_s(job["write"])
    if "bursts" in workload:
        measured["bursts_ns"] = read_bursts(fio.folder, workload)
    return measured
