"""One drive's result in one row. There is one for each drive and point, so it is kept small."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

from ...module_utils._model.histogram import Histogram
from ...module_utils._model.record import Direction, Measurement, Summary
from ...module_utils._model.searches import writers_fell_short
from .._stats.distribution import NOTHING, Distribution, compress_histogram, decompress_histogram
from .._stats.figures import Figures
from .drive_facts import DriveFacts
from .series import NO_SERIES, Series

BUSY_PERCENT = 95


@dataclass(slots=True)
class DriveResult:
    host: str
    drive: str
    figures: Figures
    facts: DriveFacts
    histogram: bytes = b""  # Compressed.
    summaries: tuple[Summary, ...] = ()
    cpu_limited: bool = False
    cpu_busy: bool = False
    interrupts_per_io: float | None = None
    cpu_percent: float = 0  # Of a core, for each job.
    runs: tuple[Figures, ...] = ()  # Each repeat's, if there were several.
    writers: tuple[int, bool] | None = None  # Their bytes a second, and whether that was less than asked for.
    bursts_ns: tuple[int, ...] = ()
    options: str = ""  # fio's options, for a foreign job.
    swap_ins: int | None = None
    jobs_per_core: float = 1
    write_amplification: float | None = None
    covered_share: float | None = None  # Of the drive, if the workload keeps to a part of it.
    runtime_share: float = 1  # Of its planned runtime. It is less if the point ended once its limits were decided.
    has_uneven_runs: bool = False  # Some of its runs ended earlier than others, and so have too few of its samples.
    page_cache: bool = False  # The next three are what another tool's file shows.
    rate_doubt: str = ""
    total_latency: tuple[float, float, float] | None = None  # Beside completion latency: its least, mean and most.

    @property
    def name(self) -> str:
        return f"{self.host} {self.drive}".strip()

    @property
    def badness(self) -> tuple[float, float, float, str, str]:
        """The key that sorts drives from best to worst: by p99, then by mean latency, then by IOPS."""
        figures = self.figures
        return (figures.bounds("p99_ns") or (0, 0))[1], figures.mean_ns or 0, -figures.iops, self.host, self.drive

    def latencies(self) -> Distribution:
        return Distribution(decompress_histogram(self.histogram) if self.histogram else NOTHING, self.summaries)


Repeat = tuple[Measurement, list[Direction]]


def drive_result_of(
    host: str, drive: str, facts: DriveFacts, repeats: Sequence[Repeat], options: str = ""
) -> tuple[DriveResult, Distribution, Series]:
    """Merge a drive's repeats of one point. Their samples are added, and their rates are averaged.

    In the rates, a repeat that ended early weighs as if it had run in full.
    """
    histogram, summaries, series = NOTHING, list[Summary](), NO_SERIES
    planned_s = sum([_planned_s(measured) for measured, _sides in repeats])
    iops = bytes_per_s = cpu_percent = 0.0
    cpu_limited = cpu_busy = False
    interrupts = []
    for measured, sides in repeats:
        weight = _planned_s(measured) / planned_s
        for side in sides:
            iops += weight * side["iops"]
            bytes_per_s += weight * side["bytes_per_s"]
            summaries += side.get("summaries", ())
            if side["latency"]:
                histogram += Histogram.unpacked(side["latency"])
        series += Series.of(sides)
        cpu_percent += weight * measured["cpu_percent"]
        cpu_limited |= measured["cpu_limited"]
        # A poller is always busy, and one I/O at a time waits for the drive however busy the core is.
        if measured["cpu_percent"] >= BUSY_PERCENT and max(measured["workload"]["depths"]) > 1:
            cpu_busy |= measured["completion"] == "interrupt" or measured["engine"] == "libaio"
        if measured["interrupts_per_io"] is not None:
            interrupts.append(measured["interrupts_per_io"])
    latencies, first = Distribution(histogram, tuple(summaries)), repeats[0][0]
    figures = Figures.of(latencies, iops, round(bytes_per_s), latencies.count / sum(first["workload"]["depths"]))
    kept = compress_histogram(histogram) if histogram.count else b""
    result = DriveResult(host, drive, figures, facts, kept, latencies.summaries, cpu_limited, cpu_busy)
    result.interrupts_per_io = max(interrupts) if interrupts else None
    if cpu_limited:  # Windows does not say which cores the jobs had, so they may have had one.
        result.jobs_per_core = max(len(first["cpus"]), len(first["workload"]["depths"])) / (
            len(set(first["cpus"])) or 1
        )
    result.cpu_percent, result.options = cpu_percent, sys.intern(options)
    if len(repeats) > 1:
        result.runs = tuple(drive_result_of(host, drive, facts, [each])[0].figures for each in repeats)
        result.has_uneven_runs = len({each["runtime_s"] / _planned_s(each) for each, _sides in repeats}) > 1
    if "writers_bytes_per_s" in first:
        result.writers = _writers([measured for measured, _sides in repeats])
    if "bursts_ns" in first:
        result.bursts_ns = tuple(length for measured, _sides in repeats for length in measured["bursts_ns"])
    if "covered_bytes" in first and facts.size_bytes:
        result.covered_share = first["covered_bytes"] / facts.size_bytes
    result.runtime_share = sum([measured["runtime_s"] for measured, _sides in repeats]) / planned_s
    if first["completion"] == "unknown":
        _add_foreign(result, repeats)
    if "swap_ins" in first:
        result.swap_ins = sum(measured["swap_ins"] for measured, _sides in repeats)
    if ratios := [measured["write_amplification"] for measured, _sides in repeats if "write_amplification" in measured]:
        result.write_amplification = sum(ratios) / len(ratios)
    return result, latencies, series


def _planned_s(measured: Measurement) -> float:
    return measured.get("planned_s", measured["runtime_s"])


def _add_foreign(result: DriveResult, repeats: Sequence[Repeat]) -> None:
    result.page_cache = any(measured.get("page_cache") for measured, _sides in repeats)
    result.rate_doubt = sys.intern(max(measured.get("rate_doubt", "") for measured, _sides in repeats))
    totals = [
        (*side.get("total_latency", ()), side["iops"] * measured["runtime_s"])
        for measured, sides in repeats
        for side in sides
    ]
    if all(len(total) == 4 and total[3] for total in totals):
        lows, means, highs, weights = zip(*totals, strict=True)
        result.total_latency = min(lows), sum(map(mul, means, weights)) / sum(weights), max(highs)


def _writers(measurements: Sequence[Measurement]) -> tuple[int, bool]:
    middle = sorted(measurements, key=lambda each: each["writers_bytes_per_s"])[(len(measurements) - 1) // 2]
    return middle["writers_bytes_per_s"], writers_fell_short(middle)
