"""The numbers behind the page's charts, cut down so that 1,000 hosts stay a small file."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from .._analysis.report import Report
from .._analysis.report_format import DriveEntry, RowEntry
from .._analysis.rows import Row
from .._analysis.series import RowSeries, Series
from .._stats.distribution import Distribution
from .._stats.figures import PERCENT, FiguresEntry, LatencyEntry
from .listings import Cell, Span
from .page_figures import LATENCIES, drive_figures, latency_cells
from .page_subjects import Subjects, link_to
from .row_text import headed_rows, latency_cell, variation_text

NINES = [round(-math.log10(0.5), 5), *(step / 4 for step in range(2, 29))]
MOST_SERIES_STEPS = 12_000  # Over all rows.
MOST_DRIVES_DRAWN = 3
MOST_ROUNDS_DRAWN = 6


def chart_data(report: Report, subjects: Subjects) -> dict[str, object]:
    summary = report.summary
    headings = {id(row): (heading, mode) for heading, mode, row in headed_rows(summary)}
    most_steps = min(max(MOST_SERIES_STEPS // max(len(report.rows), 1), 20), 300)
    return {
        "suites": summary["suites"],
        "rounds": _rounds(summary["drives"], subjects),
        "rows": [
            {
                "title": row.pool.title,
                "heading": headings[id(row.summary)][0],
                "mode": headings[id(row.summary)][1],
                "whole": row.pool.whole,
                "tail": _tail(row, subjects),
                "table": list(_table(row.summary)),
                "groups": [
                    [each["by"], each["value"], each["drives"], _cells(each, each["drives"])]
                    for each in row.summary["groups"]
                ],
                "variation": row.summary["repeats"] and variation_text(row.summary["repeats"]),
                "tailShares": [
                    [subjects.number(each["host"], each["drive"]), each["tail_share"], each["io_share"]]
                    for each in row.summary["tail_shares"]
                ],
                "outliers": [subjects.number(each["host"], each["drive"]) for each in row.summary["outliers"]],
                "series": _series(row.pool.series, most_steps, subjects),
                **drive_figures(row, report.earlier, subjects),
            }
            for row in report.rows
        ],
    }


def _rounds(drives: Sequence[DriveEntry], subjects: Subjects) -> list[dict[str, object]]:
    """Return the IOPS over the random writes, for the drives that took longest to become steady."""
    searches = [(subjects.number(drive["host"], drive["id"]), drive["steady"]) for drive in drives if drive["steady"]]
    searches.sort(key=lambda each: (each[1]["reached"], -len(each[1]["rounds_iops"])))
    return [
        {
            "subject": subject,
            "reached": steady["reached"],
            "spots": [list(map(_short, spot)) for spot in steady["curve"]],
        }
        for subject, steady in searches[:MOST_ROUNDS_DRAWN]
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


def _tail(row: Row, subjects: Subjects) -> dict[str, object]:
    results = {(result.host, result.drive): result for result in row.pool.results}
    outliers = [(each["host"], each["drive"]) for each in row.summary["outliers"]]
    worst = row.summary["worst"]["host"], row.summary["worst"]["drive"]
    drawn = list(dict.fromkeys([worst, *outliers]))[:MOST_DRIVES_DRAWN] if len(results) > 1 else []
    spread = []
    for metric, percent in PERCENT.items():
        values = sorted(filter(None, (result.figures.value(metric) for result in results.values())))
        if len(values) == len(results) > 1:  # The slow drives run out of samples first, and the band would bend down.
            cut = len(values) // 20
            spread.append([_nines(percent), _short(values[cut]), _short(values[-1 - cut])])
    return {
        "fleet": _curve(row.latencies, row.figures.ios),
        "spread": spread,
        "spreadName": "9 in 10 drives" if len(results) >= 20 else "range of the drives",
        "drives": [
            {
                "subject": subjects.number(*key),
                "why": "worst p99" if key == worst else "outlier",
                "curve": _curve(results[key].latencies(), results[key].figures.ios),
            }
            for key in drawn
        ],
    }


def _cells(figures: FiguresEntry, drives: int = 1) -> list[str]:
    return [f"{figures['iops'] / drives:,.0f}", *latency_cells(figures)]


def _table(row: RowEntry) -> Iterator[list[Cell]]:
    """Yield the lines of a card's table. The page adds the median and the worst of each column."""

    def unstarred(name: str, latencies: LatencyEntry) -> list[Cell]:
        return [name, "", *(latency_cell(latencies, each) for each in LATENCIES)]

    yield ["All I/Os together", *_cells(row, row["drives"])]
    for end, name in enumerate(("95% interval, from", "95% interval, to")):
        ends = {each: row["interval_ns"].get(each, [None, None])[end] for each in LATENCIES}
        yield unstarred(name, {"latency_ns": {**ends}, "bounds_ns": {}})
    if row["drives"] > 1:
        yield unstarred("Drives weighted equally", row["equal_weights"])
        ranked_by = "p99" if row["worst"]["p99_ns"] else "mean" if row["worst"]["ios"] else "IOPS"
        for which, drive in (("Median", row["median"]), ("Worst", row["worst"])):
            yield [[Span(f"{which} drive by {ranked_by}: "), link_to(drive["host"], drive["drive"])], *_cells(drive)]


def _series(series: RowSeries, most_steps: int, subjects: Subjects) -> dict[str, object] | None:
    if len(series.fleet.ios) < 2:
        return None
    step_s = math.ceil(len(series.fleet.ios) / most_steps)
    ways: dict[tuple[str, str], list[str]] = {}
    for way, ((_score, host, drive), _series) in sorted(series.notable.items()):
        ways.setdefault((host, drive), []).append(way)

    def line(each: Series) -> dict[str, object]:
        return {kind: list(map(_short, values)) for kind, values in each.averaged(step_s).items()}

    return {
        "step": step_s,
        "fleet": line(series.fleet),
        "drives": [
            {"subject": subjects.number(*key), "why": ", ".join(names), **line(series.notable[names[0]][1])}
            for key, names in ways.items()
            if max(series.fleet.drives) > 1
        ],
    }
