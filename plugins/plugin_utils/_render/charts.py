"""The numbers behind the page's charts, cut down so that 1,000 hosts stay a small file."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence

from ...module_utils._common.strings import natural_order
from ...module_utils._model.metrics import Metric
from .._analysis.drive_result import DriveResult
from .._analysis.report import Report
from .._analysis.report_format import DriveEntry, RowEntry
from .._analysis.rows import Groups, Row, peer_groups
from .._analysis.series import RowSeries
from .._stats.distribution import Distribution
from .._stats.figures import PERCENT, LatencyEntry, LatencyName, label, worsening
from .row_text import NOT_GIVEN, headed_rows, latency_cell, variation_text

NINES = [round(-math.log10(0.5), 5), *(step / 4 for step in range(2, 29))]
HEAT_METRICS: tuple[Metric, ...] = ("p99_ns", "iops", "p50_ns", "p99.99_ns")
DOT_METRICS: tuple[Metric, ...] = ("iops", "mean_ns", "p99_ns")
MOST_HEAT_CELLS = 400_000
HEAT_STEPS = 64  # For each doubling.
MOST_SERIES_STEPS = 12_000  # Over all rows.
MOST_DRIVES_DRAWN = 3
MOST_ROUNDS_DRAWN = 6
MOST_GROUPS = 3000  # Over all rows.
MOST_DOTS = 20_000  # Over all rows.
IN_THE_TABLE: tuple[LatencyName, ...] = ("mean", "p50", "p99", "p99.9", "p99.99", "p99.999")


def chart_data(report: Report) -> dict[str, object]:
    summary = report.summary
    hosts = sorted(summary["systems"], key=natural_order)
    headings = {id(row): (heading, mode) for heading, mode, row in headed_rows(summary)}
    count = max(len(report.rows), 1)
    metrics = HEAT_METRICS[: max(MOST_HEAT_CELLS // (count * max(len(hosts), 1)), 1)]
    return {
        "columns": IN_THE_TABLE,
        "heatMetrics": [label(metric) for metric in metrics],
        "heatSteps": HEAT_STEPS,
        "suites": summary["suites"],
        "rounds": _rounds(summary["drives"]),
        "rows": [
            {
                "title": row.pool.title,
                "heading": headings[id(row.summary)][0],
                "mode": headings[id(row.summary)][1],
                "whole": row.pool.whole,
                "drives": len(row.pool.results),
                "tail": _tail(row),
                "table": list(_table(row.summary, MOST_GROUPS // count)),
                "variation": row.summary["repeats"] and variation_text(row.summary["repeats"]),
                "tailShares": row.summary["tail_shares"],
                "series": _series(row.pool.series, min(max(MOST_SERIES_STEPS // count, 20), 300)),
                "dots": _dots(row, MOST_DOTS // count),
                "heat": [_heat(row, metric, hosts, summary["groups"]) for metric in metrics],
            }
            for row in report.rows
        ],
        **_hosts(report, hosts),
    }


def _rounds(drives: Sequence[DriveEntry]) -> list[dict[str, object]]:
    """Return the IOPS over the random writes, for the drives that took longest to become steady."""
    searches = [(f"{drive['host']} {drive['id']}", drive["steady"]) for drive in drives if drive["steady"]]
    searches.sort(key=lambda each: (each[1]["reached"], -len(each[1]["rounds_iops"])))
    return [
        {
            "name": name + ("" if steady["reached"] else " (not reached)"),
            "spots": [list(map(_short, spot)) for spot in steady["curve"]],
        }
        for name, steady in searches[:MOST_ROUNDS_DRAWN]
    ]


def _short(value: float | None) -> float | None:
    if value is None:
        return None
    rounded = float(f"{value:.4g}")
    return int(rounded) if rounded.is_integer() else rounded


def _curve(latencies: Distribution, ios: int) -> list[list[float | None]]:
    """Return a tail curve as far as the samples reach. Each point has its nines (3 for p99.9) and its two bounds."""
    if not latencies.has_percentiles:
        return []
    percents = [100 - 100 / 10**nines for nines in NINES] if latencies.exact else PERCENT.values()
    return [
        [_nines(percent), *map(_short, latencies.percentile(percent))]
        for percent in percents
        if ios * (100 - percent) >= 99.999
    ]


def _nines(percent: float) -> float:
    return round(-math.log10(1 - percent / 100), 3)


def _tail(row: Row) -> dict[str, object]:
    results = {(result.host, result.drive): result for result in row.pool.results}
    outliers = [(each["host"], each["drive"]) for each in row.summary["outliers"]]
    worst = row.summary["worst"]["host"], row.summary["worst"]["drive"]
    drawn = list(dict.fromkeys([worst, *outliers]))[:MOST_DRIVES_DRAWN] if len(results) > 1 else []
    spread = []
    for metric, percent in PERCENT.items():
        values = sorted(filter(None, (result.figures.value(metric) for result in results.values())))
        if len(values) > 1:
            cut = len(values) // 20
            spread.append([_nines(percent), _short(values[cut]), _short(values[-1 - cut])])
    return {
        "fleet": _curve(row.latencies, row.figures.ios),
        "spread": spread,
        "spreadName": "9 in 10 drives" if len(results) >= 20 else "all drives",
        "drives": [
            {
                "name": results[key].name + (" (worst p99)" if key == worst else ""),
                "curve": _curve(results[key].latencies(), results[key].figures.ios),
            }
            for key in drawn
        ],
    }


def _table(row: RowEntry, most_groups: int) -> Iterator[list[str]]:
    def line(name: str, iops: float | None, figures: LatencyEntry, starred: Sequence[LatencyName] = ()) -> list[str]:
        cells = {each: latency_cell(figures, each) for each in IN_THE_TABLE}
        marked = (cell + ("*" if each in starred and cell != NOT_GIVEN else "") for each, cell in cells.items())
        return [name, "" if iops is None else f"{iops:,.0f}", *marked]

    yield line("Pooled", row["iops"] / row["drives"], row, row["few_samples"])
    for end, name in enumerate(("95% interval from", "to")):
        ends: LatencyEntry = {
            "latency_ns": {each: row["interval_ns"].get(each, [None, None])[end] for each in IN_THE_TABLE},
            "bounds_ns": {},
        }
        yield line(f"\u2003{name}", None, ends)
    if row["drives"] > 1:
        yield line("Drives weighted equally", None, row["equal_weights"])
        for which, drive in (("Median", row["median"]), ("Worst", row["worst"])):
            yield line(f"{which}: {drive['host']} {drive['drive']}", drive["iops"], drive, drive["few_samples"])
    for group in row["groups"][:most_groups]:
        name = f"{group['by']} {group['value']} ({group['drives']:,})"
        yield line(name, group["iops"] / group["drives"], group, group["few_samples"])
    if len(row["groups"]) > most_groups:
        yield [f"{len(row['groups']) - most_groups:,} more groups are in report.json"]


def _series(series: RowSeries, most_steps: int) -> dict[str, object] | None:
    if len(series.fleet.ios) < 2:
        return None
    step_s = math.ceil(len(series.fleet.ios) / most_steps)
    ways: dict[tuple[str, str], list[str]] = {}
    for way, ((_score, host, drive), _series) in sorted(series.notable.items()):
        ways.setdefault((host, drive), []).append(way)
    named = [("mean of the drives", series.fleet)] + [
        (f"{host} {drive} ({', '.join(names)})", series.notable[names[0]][1])
        for (host, drive), names in ways.items()
        if max(series.fleet.drives) > 1
    ]
    return {
        "step": step_s,
        "lines": [
            {"name": name, **{kind: list(map(_short, values)) for kind, values in each.averaged(step_s).items()}}
            for name, each in named
        ],
    }


def _dots(row: Row, most: int) -> list[Sequence[object]]:
    """Return IOPS, mean and p99: first of the median drive, then of an even sample, and last of the named outliers."""

    def dot(result: DriveResult) -> list[object]:
        return [_short(result.figures.value(metric)) for metric in DOT_METRICS]

    results = sorted(row.pool.results, key=lambda result: result.figures.iops)
    known = ([value for result in results if (value := result.figures.value(metric))] for metric in DOT_METRICS)
    middle = [_short(statistics.median(values)) if values else None for values in known]
    flagged = {(each["host"], each["drive"]) for each in row.summary["outliers"][:20]}
    named = [[*dot(result), result.name] for result in results if (result.host, result.drive) in flagged]
    return [middle, *map(dot, results[:: math.ceil(len(results) / min(max(most, 10), 200))]), *named]


def _heat(row: Row, metric: Metric, hosts: Sequence[str], groups: Groups) -> list[int | None]:
    """Return for each host how much worse its worst drive is than the median of its peers."""
    worst: dict[str, int] = {}
    for peers in peer_groups(row.pool.results, groups):
        values = [(result.host, value) for result in peers if (value := result.figures.value(metric))]
        usual = statistics.median([value for _host, value in values] or [1])
        for host, value in values:
            steps = round(worsening(metric) * math.log2(value / usual) * HEAT_STEPS)
            worst[host] = max(steps, worst.get(host, steps))
    return [worst.get(host) for host in hosts]


def _hosts(report: Report, hosts: Sequence[str]) -> dict[str, object]:
    """List each host's drives and settings. A setting is an index into one list of texts, since most hosts agree."""
    summary = report.summary
    facts: dict[str, dict[str, None]] = {host: {} for host in hosts}
    for variable, values in summary["groups"].items():
        for host in facts.keys() & values.keys():
            facts[host][f"{variable}: {values[host]}"] = None
    drives = {(result.host, result.drive): (result, row) for row in report.rows for result in row.pool.results}
    names: dict[str, list[str]] = {host: [] for host in hosts}
    for (host, drive), (result, row) in drives.items():
        names[host].append(drive)
        described = {"model": row.pool.key.model, **result.facts.settings}
        facts[host].update(dict.fromkeys(f"{name}: {value}" for name, value in described.items()))
    for group in summary["settings"]:
        for host in group["hosts"]:
            facts[host][f"tuning {group['name']}={group['wanted']}: {group['state']}"] = None
    places: dict[str, int] = {}
    listed = [[host, names[host], [places.setdefault(fact, len(places)) for fact in facts[host]]] for host in hosts]
    return {"hosts": listed, "facts": list(places)}
