"""Turn the figures of foreign jobs that ran together into one measurement."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ...module_utils._model.histogram import Histogram
from ...module_utils._model.metrics import DirectionName
from ...module_utils._model.record import Direction, LatencyKind, Measurement
from ...module_utils._model.workload import SPDK, Workload
from .foreign_workloads import ForeignWorkload, options_of
from .jobs import DirectionStats, Job

BUFFERED = "its jobs do not use direct I/O, so they may have measured the page cache"
SIMULATED = "the writes of a job that only verified were simulated, and are left out"
MOSTLY_SUBMISSION = "most of its latency is submission time, which its completion latency percentiles leave out"
VERIFIED = "a job read back what it wrote, so its rates cover the write and verify phases together"


def measurement_of(jobs: Sequence[Job], kind: ForeignWorkload, workload: Workload, notes: list[str]) -> Measurement:
    directions: dict[DirectionName, list[DirectionStats]] = {}
    only = kind.rw.removeprefix("rand")
    for job in jobs:
        for direction, stats in _real_directions(job, notes).items():
            name = cast(DirectionName, only if only in ("read", "write", "trim") else direction)
            directions.setdefault(name, []).append(stats)
    if "all" in directions:
        directions = {"all": [stats for members in directions.values() for stats in members]}
    latency_kind = _latency_kind([stats for members in directions.values() for stats in members], notes)
    measured: Measurement = {
        "workload": workload,
        "engine": kind.engine,
        "completion": "unknown",  # Only a count of interrupts could tell.
        "latency_kind": latency_kind,
        "preconditioned": False,
        "runtime_s": max(job.runtime_s for job in jobs) or 1,
        "cpus": [],
        "cpu_limited": False,
        "cpu_percent": math.fsum(job.cpu_percent for job in jobs) / len(jobs),
        "interrupts_per_io": None,
        "governor": [],
        "directions": {direction: direction_of(members, latency_kind) for direction, members in directions.items()},
    }
    if syncs := [job.syncs for job in jobs if job.syncs]:
        measured["directions"]["sync"] = direction_of(syncs, "total")
    may_cache = jobs[0].all_options and jobs[0].options and not kind.engine.startswith((SPDK, "io_uring_cmd"))
    if may_cache and options_of(jobs[0]).get("direct", "0") == "0":
        measured["page_cache"] = True
        notes.append(BUFFERED)
    return measured


def direction_of(directions: Sequence[DirectionStats], latency_kind: str) -> Direction:
    latencies = [stats.latencies[latency_kind] for stats in directions if latency_kind in stats.latencies]
    histogram = sum((each.histogram for each in latencies if each.histogram), Histogram())
    side: Direction = {
        "iops": math.fsum(stats.iops for stats in directions),
        "bytes_per_s": sum(stats.bytes_per_s for stats in directions),
        "latency": histogram.packed() if histogram.count else None,
        "summaries": [each.summary for each in latencies if each.summary],
        "series": {},
    }
    if latency_kind == "completion" and all("total" in stats.latencies and stats.ios for stats in directions):
        lows, highs = zip(*(stats.latencies["total"].extent_ns for stats in directions), strict=True)
        total_ns = math.fsum(stats.ios * stats.latencies["total"].mean_ns for stats in directions)
        side["total_latency"] = [min(lows), total_ns / sum(stats.ios for stats in directions), max(highs)]
    return side


def _real_directions(job: Job, notes: list[str]) -> dict[str, DirectionStats]:
    """The job's figures, with care for `verify`: fio gives each phase's rate over that phase alone."""
    if job.directions.keys() != {"read", "write"}:
        return job.directions
    options, reads, writes = options_of(job), job.directions["read"], job.directions["write"]
    if options.get("verify_only", "0") != "0" or (reads.latencies and not writes.latencies):
        notes.append(SIMULATED)
        return {"read": reads}
    only_writes = options.get("rw", "").endswith("write") and options["rw"] != "readwrite"
    if not only_writes:
        return job.directions
    notes.append(VERIFIED)
    # With a backlog the phases alternate, and a version gives the reads either the whole time or hardly any.
    ran_together = abs(reads.runtime_s - writes.runtime_s) <= 0.002 + 0.001 * writes.runtime_s
    elapsed_s = writes.runtime_s if ran_together else reads.runtime_s + writes.runtime_s
    shares = {name: stats.runtime_s / elapsed_s if elapsed_s else 1 for name, stats in job.directions.items()}
    return {
        name: replace(
            stats,
            iops=stats.iops * shares[name] or stats.ios / elapsed_s,
            bytes_per_s=round(stats.bytes_per_s * shares[name]),
        )
        for name, stats in job.directions.items()
    }


def _latency_kind(directions: Sequence[DirectionStats], notes: list[str]) -> LatencyKind:
    """Choose total latency, unless only completion latency has percentiles."""
    kinds: tuple[LatencyKind, ...] = ("total", "completion", "access")
    usable = [kind for kind in kinds if all(kind in stats.latencies for stats in directions)]
    if len(usable) == 2 and any(
        stats.latencies["completion"].mean_ns > 1.02 * stats.latencies["total"].mean_ns + 1000 for stats in directions
    ):
        notes.append("its completion latency is above its total latency, which is impossible, and was discarded")
        return "total"
    with_percentiles = [kind for kind in usable if all(stats.latencies[kind].has_percentiles for stats in directions)]
    chosen: LatencyKind = next(iter(with_percentiles or usable), "none")
    if chosen == "completion" and "total" in usable:
        means_ns = ((stats.latencies["total"].mean_ns, stats.latencies[chosen].mean_ns) for stats in directions)
        notes += [MOSTLY_SUBMISSION] if any(total > 2 * completion for total, completion in means_ns) else []
    return chosen
