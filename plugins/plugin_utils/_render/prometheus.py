"""report.prom, in Prometheus's text format, for a textfile collector or a push gateway."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import get_args

from ...module_utils._common import units
from ...module_utils._common.metrics_text import Sample, header, labels_text, metrics_text
from ...module_utils._model.metrics import Metric
from .._analysis.health import health_figures
from .._analysis.report import Report
from .._analysis.report_format import WORSE, CheckResult, DriveEntry, ReportSummary, Verdict
from .._analysis.rows import Row
from .._stats.figures import PERCENT, label

HELP = {
    "verdict": "1 for the run's verdict, and 0 for the others.",
    "finished_timestamp_seconds": "When the report was made.",
    "hosts": "Hosts that were expected, that reported, and that are missing.",
    "checks": "Checks of a drive against a limit, by result.",
    "regressions": "Figures of points and of drives that are worse than in the baseline.",
    "drives": "Drives in the row.",
    "iops": "The sum over the row's drives.",
    "throughput_bytes_per_second": "The sum over the row's drives.",
    "latency_seconds": "Latency of all the row's I/Os together.",
    "latency_bound_seconds": "Bounds of a percentile, where a source has no histogram.",
    "drive_iops": "One drive's rate.",
    "drive_latency_seconds": "One drive's latency.",
    "drive_outlier": "1 if the drive is clearly worse than its peers.",
    "findings": "Findings, by code.",
    "drive_verdict": "1 for the drive's verdict, and 0 for the others.",
    "drive_info": "Always 1. The labels describe the drive.",
    "drive_critical_warning": "The bits of SMART's critical warning, before or after the run.",
    "drive_media_errors": "Media errors in the drive's life.",
    "drive_new_media_errors": "Media errors during the run.",
    "drive_available_spare_ratio": "The spare capacity that is left.",
    "drive_spare_threshold_ratio": "The least spare capacity that the drive considers healthy.",
    "drive_endurance_used_ratio": "Wear: 1 is the rated endurance.",
    "drive_written_bytes": "Bytes written in the drive's life.",
    "drive_power_on_seconds": "Power-on time in the drive's life.",
    "drive_temperature_celsius": "The drive's temperature after the run.",
}
# From SMART's fields to metrics, with the factor to Prometheus's base unit.
OF_HEALTH = {
    "critical_warning": ("drive_critical_warning", 1),
    "media_errors": ("drive_media_errors", 1),
    "new_media_errors": ("drive_new_media_errors", 1),
    "available_spare_percent": ("drive_available_spare_ratio", 0.01),
    "spare_threshold_percent": ("drive_spare_threshold_ratio", 0.01),
    "used_percent": ("drive_endurance_used_ratio", 0.01),
    "bytes_written": ("drive_written_bytes", 1),
    "power_on_hours": ("drive_power_on_seconds", 3600),
    "temperature_c": ("drive_temperature_celsius", 1),
}
OF_A_ROW: tuple[Metric, ...] = ("mean_ns", "max_ns", *PERCENT)
OF_DRIVES = ("drive_iops", "drive_latency_seconds", "drive_outlier")
OF_A_DRIVE: tuple[Metric, ...] = (
    "mean_ns",
    "p50_ns",
    "p99_ns",
    "p99.999_ns",
)  # Few, because each makes a series a drive and row.


def render(report: Report) -> Iterator[str]:
    """Yield the file in pieces, one metric after another. The drives' samples are too many to collect first."""
    rows: dict[str, tuple[dict[str, object], Row]] = {}
    for row in (row for row in report.rows if not row.pool.in_use):
        key = row.pool.key._asdict()
        labels = {"point": key.pop("name"), **key, "preconditioned": str(key["preconditioned"]).lower()}
        rows.setdefault(labels_text(**labels), (labels, row))
    of_rows = (
        (name, {**labels, **more}, value) for labels, row in rows.values() for name, more, value in _of_a_row(row)
    )
    yield metrics_text(HELP, chain(_of_the_run(report.summary), of_rows))
    for name in OF_DRIVES if rows else ():
        yield header(name, HELP[name])
        for of_row, (_labels, row) in rows.items():
            yield "".join(_of_the_drives(name, of_row, row))


def _of_the_run(report: ReportSummary) -> Iterator[Sample]:
    for verdict in get_args(Verdict):
        yield "verdict", {"verdict": verdict}, report["verdict"] == verdict
    yield "finished_timestamp_seconds", {}, units.timestamp_of(report["finished"])
    yield "hosts", {"state": "expected"}, report["hosts"]["expected"]
    yield "hosts", {"state": "reported"}, report["hosts"]["reported"]
    yield "hosts", {"state": "missing"}, len(report["hosts"]["missing"])
    results = Counter(check["result"] for check in report["checks"])
    for result in get_args(CheckResult) if results else ():
        yield "checks", {"result": result}, results[result]
    if baseline := report["baseline"]:
        yield "regressions", {"of": "points"}, sum(each["result"] == WORSE for each in baseline["points"])
        yield "regressions", {"of": "drives"}, sum(each["result"] == WORSE for each in baseline["drives"])
    for (code, severity), count in Counter((each["code"], each["severity"]) for each in report["findings"]).items():
        yield "findings", {"code": code, "severity": severity}, count
    for drive in report["drives"]:
        yield from _of_a_drive(drive)


def _of_a_drive(drive: DriveEntry) -> Iterator[Sample]:
    labels, figures = {"host": drive["host"], "drive": drive["id"]}, health_figures(drive)
    yield "drive_info", labels | {name: drive[name] for name in ("model", "firmware", "serial")}, 1
    for verdict in get_args(Verdict):
        yield "drive_verdict", labels | {"verdict": verdict}, drive["verdict"] == verdict
    for field, (name, factor) in OF_HEALTH.items():
        if field in figures:
            yield name, labels, figures[field] * factor


def _of_a_row(row: Row) -> Iterator[Sample]:
    yield "drives", {}, len(row.pool.results)
    yield "iops", {}, row.figures.iops
    yield "throughput_bytes_per_second", {}, row.figures.bytes_per_s
    for metric in OF_A_ROW:
        known = row.figures.bounds(metric)
        if known and known[0] == known[1]:
            yield "latency_seconds", {"statistic": label(metric)}, known[0] / 1e9
    for name, bounds in row.summary["bounds_ns"].items():
        for end, latency_ns in zip(("low", "high"), bounds, strict=True):
            yield "latency_bound_seconds", {"statistic": name, "end": end}, latency_ns / 1e9


def _of_the_drives(name: str, of_row: str, row: Row) -> Iterator[str]:
    outliers = {(each["host"], each["drive"]) for each in row.summary["outliers"]}
    statistics = {metric: labels_text(statistic=label(metric)) for metric in OF_A_DRIVE}
    for drive, result in {
        labels_text(host=result.host, drive=result.drive): result for result in row.pool.results
    }.items():
        start = f"nvmefleet_{name}{{{of_row},{drive}"
        if name == "drive_iops":
            yield f"{start}}} {result.figures.iops:.12g}\n"
        elif name == "drive_outlier":
            yield f"{start}}} {(result.host, result.drive) in outliers:d}\n"
        else:
            for metric, statistic in statistics.items():
                bounds = result.figures.bounds(metric)
                if bounds and bounds[0] == bounds[1]:
                    yield f"{start},{statistic}}} {bounds[0] / 1e9:.12g}\n"
