"""What DiskSpd's XML and its text have in common. It prints milliseconds with three decimals, and no histogram."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ...module_utils._model.workload import DISKSPD
from .._config.points import rw_of
from .._stats.distribution import summary_of
from .jobs import SHORTEST_SHARE, Job, Latency, Side

HALF_STEP_NS = 500
ROUNDED = "DiskSpd rounds every latency to a whole microsecond"
INTERRUPTED = "DiskSpd was interrupted before it measured"


@dataclass
class Load:
    """One target's part of the profile."""

    path: str
    bs_bytes: int
    write_percent: int
    random_percent: int
    depth: int
    threads: int
    interlocked: bool
    strided: bool  # The threads start apart.
    uncached: bool
    write_through: bool
    paced: bool  # By a rate, or by pauses.


@dataclass
class Counted:
    ios: int
    size_bytes: int
    mean_ms: float | None = None
    percentiles_ms: dict[float, float] = field(default_factory=dict)  # 0 is the minimum, and 100 the maximum.


def job_of(loads: list[Load], planned_s: float, runtime_s: float, cpu_percent: float, sides: dict[str, Counted]) -> Job:
    """One time span. Raises ValueError if its figures cannot be."""
    if not loads or not 0 < runtime_s < 1e9 or not 0 <= cpu_percent < 1e6:
        raise ValueError("it has no target, or no length")
    threads = sum(load.threads for load in loads)
    job = Job(DISKSPD, 0, options=_options(loads[0]), all_options=True, cpu_percent=cpu_percent / max(threads, 1))
    job.device = " ".join(load.path for load in loads if load.path.startswith("#"))
    if len(loads) > 1:  # Its percentiles are of all targets together, so this is no one drive's workload.
        job.options = {**_options(loads[0]), "rw": "several", "targets": str(len(loads))}
    if runtime_s < SHORTEST_SHARE * planned_s:
        job.error = f"DiskSpd stopped after {runtime_s:g} of {planned_s:g} s"
    # Version 2.2 counts an I/O that failed, but not its bytes.
    if any(side.size_bytes < side.ios * min(load.bs_bytes for load in loads) for side in sides.values()):
        job.error = "some I/Os failed: DiskSpd counted fewer bytes than they should have moved"
    for name, side in sides.items():
        if side.ios:
            rates = side.ios / runtime_s, round(side.size_bytes / runtime_s)
            job.sides[name] = Side(*rates, side.ios, runtime_s, _latencies(side))
    return job


def whole(text: str | None) -> int:
    if not (text and text.strip().isdecimal() and len(text) < 20):
        raise ValueError(f"{str(text)[:40]!r} is not a count")
    return int(text)


def _options(load: Load) -> dict[str, str]:
    rw = rw_of(bool(load.random_percent), 100 - load.write_percent)
    options: dict[str, object] = {
        "ioengine": DISKSPD,
        "rw": rw,
        "bs": load.bs_bytes,
        "iodepth": load.depth,
        "numjobs": load.threads,
        "direct": int(load.uncached),
        "writethrough": int(load.write_through),
        "paced": int(load.paced),
        "random_percent": load.random_percent % 100,
        # Such threads all read the same blocks.
        "overlapping": int(load.threads > 1 and not (load.random_percent or load.interlocked or load.strided)),
        **({"rwmixwrite": load.write_percent} if rw.endswith("rw") else {}),
    }
    return {name: str(value) for name, value in options.items()}


def _latencies(side: Counted) -> dict[str, Latency]:
    if side.mean_ms is None or not side.percentiles_ms:
        return {}
    if not all(math.isfinite(each) and 0 <= each < 1e12 for each in (side.mean_ms, *side.percentiles_ms.values())):
        raise ValueError("a latency is impossible")
    figures = {percent: round(1e6 * ms) for percent, ms in side.percentiles_ms.items()}
    if not figures.keys() >= {0, 100} or not all(figures[0] <= each <= figures[100] for each in figures.values()):
        raise ValueError("its percentiles are cut short, or not between its minimum and maximum")
    known = {percent: (ns, ns) for percent, ns in figures.items() if 0 < percent < 100}
    summary = summary_of(side.ios, figures[0], 1e6 * side.mean_ms, figures[100], known, HALF_STEP_NS)
    summary["half_step_ns"] = HALF_STEP_NS
    return {"total": Latency(1e6 * side.mean_ms, None, summary)}
