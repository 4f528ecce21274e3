"""Read fio's terse output, versions 2 to 5. It has whole microseconds, and none of a job's options."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...module_utils._model.workload import DIRECTIONS
from .._stats.distribution import summary_of
from .fio_json import INTERRUPTED
from .jobs import DirectionStats, Job, Latency, Reading, ToolRun

START = re.compile(r"^(?:([345]);(fio-[^;\n]*)|2);([^;\n]*);(\d{1,9});(\d{1,9});(\d+;\d+;\d+;\d+;.*)", re.MULTILINE)
LINE = re.compile(r"^(?:[345];fio-|2;).*", re.MULTILINE)
FIELDS, MORE_IN_VERSION_5 = 41, 6  # For each direction.
AFTER_THE_DIRECTIONS = 34  # CPU use and the distributions. The disks' figures follow.
NOTE = (
    "terse output shows no options, no sync latency and whole microseconds only. "
    "Its percentiles are assumed to be of completion latency"
)
NOT_ADDED = "its terse lines do not show whether jobs of one name ran at the same time, so they count as repeats"
ON_THE_WAY = "some terse lines look like interim output of --status-interval, and were left out"


def read_fio_terse(text: str) -> Reading:
    reading, disks_before = Reading(), None
    for line in LINE.findall(text):
        found = START.match(line)
        if not found:
            reading.damage += [] if line.startswith("2;") else [f"the terse line {line[:60]!r} is cut short or damaged"]
            continue
        try:
            job, disks = _job(found)
        except (ValueError, IndexError) as error:
            reading.damage.append(f"the terse line of the job {found[3][:60]} is cut short or damaged ({error})"[:300])
            continue
        # The lines of one report end alike, and their groups never go back.
        is_new = disks != disks_before or job.group < reading.runs[-1].jobs[-1].group
        # Without the disks' figures, the lines of all reports end alike.
        if not (is_new or disks) and any(
            (job.name, job.group) == (old.name, old.group) for old in reading.runs[-1].jobs
        ):
            is_new = True
            reading.notes.append(NOT_ADDED)
        if is_new:
            reading.runs.append(ToolRun([], found[2] or "", interrupted=INTERRUPTED in text))
        reading.runs[-1].jobs.append(job)
        disks_before = disks
    last = list(_last_reports(reading.runs))
    reading.notes += [ON_THE_WAY] if len(last) < len(reading.runs) else []
    reading.runs = last
    reading.notes += [NOTE] if reading.runs else []
    return reading


def _last_reports(runs: list[ToolRun]) -> Iterator[ToolRun]:
    """Leave out what --status-interval printed on the way. A later report has the same jobs, which have run longer."""
    for run, following in zip(runs, [*runs[1:], ToolRun([])], strict=False):
        pairs = list(zip(run.jobs, following.jobs, strict=False))
        goes_on = len(run.jobs) == len(following.jobs) and all(_may_contain(new, old) for old, new in pairs)
        # A slower repeat of a fixed size is longer too, but it has no more I/Os than the rounding of its rate gives.
        has_grown = any(
            new.runtime_s > old.runtime_s + 0.05 and _ios(new) > 1.005 * _ios(old) + new.runtime_s for old, new in pairs
        )
        if not (goes_on and has_grown):
            yield run


def _may_contain(new: Job, old: Job) -> bool:
    """Whether the later figures can include the earlier ones. An error stays, and the extremes only move apart."""
    for direction, was in old.directions.items():
        now = new.directions.get(direction)
        if not now or now.ios < was.ios:
            return False
        for kind in was.latencies.keys() & now.latencies.keys():
            (low_ns, high_ns), (min_ns, max_ns) = was.latencies[kind].extent_ns, now.latencies[kind].extent_ns
            if min_ns > low_ns or max_ns < high_ns:
                return False
    return old.name == new.name and old.error in ("", new.error)


def _ios(job: Job) -> int:
    return sum(stats.ios for stats in job.directions.values())


def _job(found: re.Match[str]) -> tuple[Job, list[str]]:
    job, fields = Job(found[3], int(found[4])), found[6].strip().split(";")
    job.error = f"fio reported error {found[5]}" if int(found[5]) else ""
    width, blocks = FIELDS + MORE_IN_VERSION_5 * (found[1] == "5"), []
    while not fields[0].endswith("%"):  # The first after the directions is the CPU's use.
        blocks.append(fields[:width])
        fields = fields[width:]
    if len(fields) < AFTER_THE_DIRECTIONS:
        raise ValueError("it ends early")
    # With unified_rw_reporting, the only block has all directions, or a last one repeats the others.
    names = ("all",) if len(blocks) == 1 else DIRECTIONS[: 2 if found[1] == "3" else 3]
    for name, block in zip(names, blocks, strict=False):
        if int(block[0]) or int(block[2]):
            job.directions[name] = _direction_stats(block)
    job.cpu_percent = sum(float(field.rstrip("%")) for field in fields[:2])
    return job, fields[AFTER_THE_DIRECTIONS:]


def _direction_stats(block: list[str]) -> DirectionStats:
    _kib, kib_per_s, iops, runtime_ms = (_whole(field) for field in block[:4])
    ios = max(round((iops + 0.5) * runtime_ms / 1000), 1)  # fio rounds the rate down.
    listed = (field.split("%=") for field in block[12:32])
    figures = {
        float(percent): (1000.0 * _whole(value), 1000.0 * _whole(value) + 999)
        for percent, value in listed
        if 0 < float(percent) < 100
    }
    completion, total = _latency(block[8:11], ios, figures), _latency(block[32:35], ios, {})
    latencies = {kind: each for kind, each in (("completion", completion), ("total", total)) if each}
    return DirectionStats(iops or 1000 * ios / max(runtime_ms, 1), 1024 * kib_per_s, ios, runtime_ms / 1000, latencies)


def _latency(fields: list[str], ios: int, figures: dict[float, tuple[float, float]]) -> Latency | None:
    min_ns, max_ns, mean_ns = 1000 * _whole(fields[0]), 1000 * _whole(fields[1]), 1000 * float(fields[2])
    if not min_ns <= mean_ns <= max_ns + 1000:
        raise ValueError("a mean is not between its minimum and its maximum")
    return Latency(mean_ns, None, summary_of(ios, min_ns, mean_ns, max_ns, figures, 999)) if mean_ns else None


def _whole(field: str) -> int:
    if not (field.isascii() and field.isdigit() and len(field) < 16):
        raise ValueError(f"{field[:20]!r} is not a whole number")
    return int(field)
