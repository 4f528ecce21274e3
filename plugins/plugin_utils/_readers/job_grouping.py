"""Group the jobs of another tool's run into points, and leave out the jobs that failed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import cast

from ...module_utils._common.errors import BenchError
from ...module_utils._model.histogram import Histogram
from ...module_utils._model.metrics import DirectionName
from ...module_utils._model.record import Direction, LatencyKind, Measurement, StepResult
from ...module_utils._model.step_kinds import POINT
from ...module_utils._model.workload import SPDK, Workload
from .._common.text import printable
from .._config.inputs import as_seconds
from .foreign_workloads import ForeignWorkload, identify_workload, options_of, workload_of
from .jobs import SHORTEST_SHARE, DirectionStats, Job, ToolRun

LONGEST_NAME = 200
LAST_TIME = 4e9
Extras = tuple[tuple[str, str], ...]
Phase = tuple[int, str, str]


@dataclass
class ForeignPoint:
    """A step whose name is not final until all files are read."""

    step: StepResult
    engine: str
    extras: Extras | None
    job_name: str


def short_name(name: str) -> str:
    return printable(name)[:LONGEST_NAME]


def failed_step(name: str, why: str) -> StepResult:
    return {
        "name": short_name(name),
        "kind": POINT.name,
        "status": "failed",
        "code": "failed",
        "note": printable(why),
        "finished": None,
        "measurement": None,
    }


def points_of(run: ToolRun, notes: list[str]) -> Iterator[tuple[tuple[str, str], ForeignPoint]]:
    """Yield each point with its host and drive. Jobs of one workload that ran together on a drive are one point."""

    def copy_of(job: Job) -> tuple[object, ...]:
        return job.host, job.group, job.name, repr(job.options)

    copies = Counter(map(copy_of, run.jobs))
    last_group = {job.host: job.group for job in run.jobs if job.directions}
    ends_together = any(name.startswith("exit") for job in run.jobs for name in job.options or ())
    problems = [_problem(job, run, last_group.get(job.host, 0), ends_together) for job in run.jobs]
    together: dict[tuple[tuple[str, str], Phase, ForeignWorkload], list[tuple[Job, list[int], str]]] = {}
    for job, phase, problem in zip(run.jobs, _phases(run.jobs), problems, strict=True):
        kind, depths = identify_workload(job, copies[copy_of(job)])
        together.setdefault(((job.host, _device(job)), phase, kind), []).append((job, depths, problem))
    kinds: dict[object, list[ForeignWorkload]] = {}
    for place, phase, kind in together:
        kinds.setdefault((place, phase), []).append(kind)
    for (place, phase, kind), members in together.items():
        jobs = [job for job, _depths, problem in members if not problem]
        for name, problem in dict.fromkeys((job.name, problem) for job, _depths, problem in members if problem):
            yield place, ForeignPoint(failed_step(name, problem), kind.engine, None, name)
        if not jobs:
            continue
        name, workload = workload_of(kind, [depth for _job, depths, _problem in members for depth in depths])
        if jobs[0].all_options and jobs[0].options and jobs[0].options.get("direct", "0") == "0" and _may_cache(kind):
            notes.append("its jobs do not use direct I/O, so they may have measured the page cache")
        finished = datetime.fromtimestamp(min(run.printed_at or 0, LAST_TIME), timezone.utc)
        step: StepResult = {
            "name": short_name(name),
            "kind": POINT.name,
            "status": "done",
            "code": "done",
            "note": "",
            "finished": finished.strftime("%Y-%m-%dT%H:%M:%SZ") if run.printed_at else None,
            "measurement": _measurement(jobs, kind, workload, notes),
        }
        extras = kind.extras
        beside = {other.job_name or other.rw for other in kinds[place, phase] if other is not kind}
        if extras is not None:
            if beside:
                extras += (("beside", "+".join(sorted(beside))),)
            step["options"] = short_name(" ".join(f"{option}={value}" for option, value in extras))
        step["plain_name"] = step["name"]
        yield place, ForeignPoint(step, kind.engine, extras, jobs[0].name)


def _phases(jobs: Sequence[Job]) -> Iterator[Phase]:
    """Yield a key that jobs share if they began together. A group waits for the last, unless it only reports."""
    last: dict[str, tuple[int, int]] = {}
    for job in jobs:
        options = job.options or {}
        group, barrier = last.get(job.host, (job.group, job.group))
        waits = options.keys() & {"stonewall", "wait_for_previous"} or options.get("new_group", "0") == "0"
        if job.group != group and waits:
            barrier = job.group
        last[job.host] = job.group, barrier
        yield barrier, options.get("wait_for", ""), options.get("startdelay", "0")


def _may_cache(kind: ForeignWorkload) -> bool:
    return not kind.engine.startswith((SPDK, "io_uring_cmd"))


def _device(job: Job) -> str:
    """Files in a filesystem do not say which drive is under them, so they count as one."""
    filename = options_of(job).get("filename", "")
    return short_name(filename) if filename.startswith(("/dev/", "\\\\.\\", "trtype=")) else short_name(job.device)


def _problem(job: Job, run: ToolRun, last_group: int, ends_together: bool) -> str:
    """Say why the job is left out. Empty if it counts."""
    if job.error:
        return job.error
    options = options_of(job)
    try:
        planned_s = as_seconds(options.get("runtime", "0").lower(), "runtime")
    except BenchError:
        planned_s = 0
    if run.interrupted and (job.runtime_s < planned_s if planned_s else job.group >= last_group):
        return "fio was interrupted"
    if not job.directions:
        return "fio was interrupted" if run.interrupted else "it completed no I/O"
    if job.runtime_s < SHORTEST_SHARE * planned_s and options.get("time_based", "0") != "0" and not ends_together:
        return f"fio stopped after {job.runtime_s:g} of {planned_s:g} s"
    return ""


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
    return next(iter(with_percentiles or usable), "none")


def _measurement(jobs: Sequence[Job], kind: ForeignWorkload, workload: Workload, notes: list[str]) -> Measurement:
    directions: dict[DirectionName, list[DirectionStats]] = {}
    only = kind.rw.removeprefix("rand")
    for job in jobs:
        for direction, stats in job.directions.items():
            name = cast(DirectionName, only if only in ("read", "write", "trim") else direction)
            directions.setdefault(name, []).append(stats)
    if "all" in directions:
        directions = {"all": [stats for members in directions.values() for stats in members]}
    latency_kind = _latency_kind([stats for members in directions.values() for stats in members], notes)
    return {
        "workload": workload,
        "engine": short_name(kind.engine),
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


def direction_of(directions: Sequence[DirectionStats], latency_kind: str) -> Direction:
    latencies = [stats.latencies[latency_kind] for stats in directions if latency_kind in stats.latencies]
    histogram = sum((each.histogram for each in latencies if each.histogram), Histogram())
    return {
        "iops": math.fsum(stats.iops for stats in directions),
        "bytes_per_s": sum(stats.bytes_per_s for stats in directions),
        "latency": histogram.packed() if histogram.count else None,
        "summaries": [each.summary for each in latencies if each.summary],
        "series": {},
    }
