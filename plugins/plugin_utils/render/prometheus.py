"""report.prom, in Prometheus's text format, for a textfile collector or a push gateway."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from ..analysis.baseline import WORSE
from ..analysis.checks import FAIL, PASS, UNDECIDED
from ..analysis.figures import PERCENT, Figures, label
from ..analysis.report import Report
from ..analysis.rows import Row
from ..text import printable

HELP = {
    "verdict": "1 for the run's verdict, and 0 for the others.",
    "finished_timestamp_seconds": "When the report was made.",
    "hosts": "Hosts that were expected, that reported, and that are missing.",
    "checks": "Lines of the spec and the limits, for each drive, by result.",
    "regressions": "Figures of points and of drives that are worse than in the baseline.",
    "drives": "Drives in the row.",
    "iops": "The sum over the row's drives.",
    "throughput_bytes_per_second": "The sum over the row's drives.",
    "latency_seconds": "Of all the row's I/Os together.",
    "latency_bound_seconds": "What is certain of a percentile where a source has no histogram.",
    "drive_iops": "One drive's rate.",
    "drive_latency_seconds": "One drive's latency.",
    "drive_outlier": "1 if the drive is clearly worse than its peers.",
}
OF_A_DRIVE = ("mean_ns", "p50_ns", "p99_ns", "p99.999_ns")  # Few, because each makes a series a drive and row.

Sample = tuple[str, Mapping[str, object], float]


def render(report: Report) -> Iterator[str]:
    lines: dict[str, dict[str, float]] = {name: {} for name in HELP}
    for name, labels, value in _of_the_run(report.summary):
        lines[name][_labels(labels)] = value
    for row in (row for row in report.rows if not row.pool.in_use):
        key = row.pool.key._asdict()
        of_row = {"point": key.pop("name"), **key, "preconditioned": str(key["preconditioned"]).lower()}
        for name, labels, value in _of_a_row(row):
            lines[name].setdefault(_labels({**of_row, **labels}), value)
    for name, samples in lines.items():
        if samples:
            yield f"# HELP nvmefleet_{name} {HELP[name]}\n# TYPE nvmefleet_{name} gauge\n"
            yield from (f"nvmefleet_{name}{labels} {value:.12g}\n" for labels, value in samples.items())


def _labels(labels: Mapping[str, object]) -> str:
    escaped = {name: printable(str(value)).replace("\\", "\\\\").replace('"', '\\"') for name, value in labels.items()}
    return "{" + ",".join(f'{name}="{value}"' for name, value in escaped.items()) + "}" if labels else ""


def _of_the_run(report: Mapping[str, Any]) -> Iterator[Sample]:
    for verdict in ("pass", "incomplete", "fail"):
        yield "verdict", {"verdict": verdict}, report["verdict"] == verdict
    yield "finished_timestamp_seconds", {}, datetime.fromisoformat(report["finished"][:-1] + "+00:00").timestamp()
    for state, count in {**report["hosts"], "missing": len(report["hosts"]["missing"])}.items():
        yield "hosts", {"state": state}, count
    results = Counter(check["result"] for check in report["checks"])
    for result in (PASS, FAIL, UNDECIDED) if results else ():
        yield "checks", {"result": result}, results[result]
    for scope in ("points", "drives") if report["baseline"] else ():
        yield "regressions", {"of": scope}, sum(each["result"] == WORSE for each in report["baseline"][scope])


def _of_a_row(row: Row) -> Iterator[Sample]:
    yield "drives", {}, len(row.pool.shares)
    yield "iops", {}, row.figures.iops
    yield "throughput_bytes_per_second", {}, row.figures.bytes_per_s
    yield from _latencies("latency_seconds", {}, row.figures, ("mean_ns", "max_ns", *PERCENT))
    for name, bounds in row.summary["bounds_ns"].items():
        for end, latency_ns in zip(("low", "high"), bounds, strict=True):
            yield "latency_bound_seconds", {"statistic": name, "end": end}, latency_ns / 1e9
    outliers = {(each["host"], each["drive"]) for each in row.summary["outliers"]}
    for share in row.pool.shares:
        drive = {"host": share.host, "drive": share.drive}
        yield "drive_iops", drive, share.figures.iops
        yield "drive_outlier", drive, (share.host, share.drive) in outliers
        yield from _latencies("drive_latency_seconds", drive, share.figures, OF_A_DRIVE)


def _latencies(name: str, labels: dict[str, str], figures: Figures, metrics: tuple[str, ...]) -> Iterator[Sample]:
    for metric in metrics:
        bounds = figures.bounds(metric)
        if bounds and bounds[0] == bounds[1]:
            yield name, {**labels, "statistic": label(metric)}, bounds[0] / 1e9
