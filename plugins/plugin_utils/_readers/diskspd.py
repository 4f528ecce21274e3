"""Build a job from DiskSpd's XML or text. DiskSpd prints milliseconds with three decimals, and no histogram."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

from ...module_utils._model.workload import DISKSPD
from .._config.workloads import rw_of
from .._stats.distribution import summary_of
from .jobs import SHORTEST_SHARE, DirectionStats, Job, Latency, time_of

HALF_STEP_NS = 500
ROUNDED = "DiskSpd rounds every latency to a whole microsecond"
INTERRUPTED = "DiskSpd was interrupted before it measured"


@dataclass
class DiskspdTarget:
    """The settings of one target in DiskSpd's profile."""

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
class DiskspdTotals:
    ios: int
    size_bytes: int
    mean_ms: float | None = None
    percentiles_ms: dict[float, float] = field(default_factory=dict)  # 0 is the minimum, and 100 the maximum.


def job_of(
    targets: list[DiskspdTarget],
    planned_s: float,
    runtime_s: float,
    cpu_percent: float,
    directions: dict[str, DiskspdTotals],
) -> Job:
    """Build the job of one time span. Raises ValueError if its figures are impossible."""
    if not targets or not 0 < runtime_s < 1e9 or not 0 <= cpu_percent < 1e6:
        raise ValueError("it has no target, or no duration")
    threads = sum(target.threads for target in targets)
    job = Job(DISKSPD, 0, options=_options(targets[0]), all_options=True, cpu_percent=cpu_percent / max(threads, 1))
    job.device = " ".join(target.path for target in targets if target.path.startswith("#"))
    if len(targets) > 1:  # Its percentiles are of all targets together, so this is no one drive's workload.
        job.options = {**_options(targets[0]), "rw": "several", "targets": str(len(targets))}
    if runtime_s < SHORTEST_SHARE * planned_s:
        job.error = f"DiskSpd stopped after {runtime_s:g} of {planned_s:g} s"
    # Version 2.2 counts an I/O that failed, but not its bytes.
    if any(stats.size_bytes < stats.ios * min(target.bs_bytes for target in targets) for stats in directions.values()):
        job.error = "some I/Os failed: DiskSpd counted fewer bytes than they should have moved"
    for name, stats in directions.items():
        if stats.ios:
            rates = stats.ios / runtime_s, round(stats.size_bytes / runtime_s)
            job.directions[name] = DirectionStats(*rates, stats.ios, runtime_s, _latencies(stats))
    return job


def start_of(text: str) -> float | None:
    found = re.search(r"(?:start time: |<RunTime>)(\d{4}/\d\d/\d\d \d\d:\d\d:\d\d) UTC", text)
    return time_of(found[1], "%Y/%m/%d %H:%M:%S") if found else None


def parse_count(text: str | None) -> int:
    if not (text and text.strip().isdecimal() and len(text) < 20):
        raise ValueError(f"{str(text)[:40]!r} is not a count")
    return int(text)


def _options(target: DiskspdTarget) -> dict[str, str]:
    rw = rw_of(bool(target.random_percent), 100 - target.write_percent)
    options: dict[str, object] = {
        "ioengine": DISKSPD,
        "rw": rw,
        "bs": target.bs_bytes,
        "iodepth": target.depth,
        "numjobs": target.threads,
        "direct": int(target.uncached),
        "writethrough": int(target.write_through),
        "paced": int(target.paced),
        "random_percent": target.random_percent % 100,
        # Such threads all read the same blocks.
        "overlapping": int(target.threads > 1 and not (target.random_percent or target.interlocked or target.strided)),
        **({"rwmixwrite": target.write_percent} if rw.endswith("rw") else {}),
    }
    return {name: str(value) for name, value in options.items()}


def _latencies(stats: DiskspdTotals) -> dict[str, Latency]:
    if stats.mean_ms is None or not stats.percentiles_ms:
        return {}
    if not all(math.isfinite(each) and 0 <= each < 1e12 for each in (stats.mean_ms, *stats.percentiles_ms.values())):
        raise ValueError("a latency is impossible")
    figures = {percent: round(1e6 * ms) for percent, ms in stats.percentiles_ms.items()}
    if not figures.keys() >= {0, 100} or not all(figures[0] <= each <= figures[100] for each in figures.values()):
        raise ValueError("its percentiles are cut short, or not between its minimum and maximum")
    known = {percent: (ns, ns) for percent, ns in figures.items() if 0 < percent < 100}
    summary = summary_of(stats.ios, figures[0], 1e6 * stats.mean_ms, figures[100], known, HALF_STEP_NS)
    summary["half_step_ns"] = HALF_STEP_NS
    return {"total": Latency(1e6 * stats.mean_ms, None, summary)}
