"""The headings and cells of the report's rows as text, for both the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ...module_utils._model.workload import DISKSPD
from .._analysis.report_format import RepeatsEntry, ReportSummary, RowEntry, RowTables
from .._stats.figures import FiguresEntry, LatencyEntry, LatencyName, label, microseconds

NOT_GIVEN = "-"
SMALL_SHARE = 0.1  # Within a smaller part, a drive's caches and spare area flatter it.

HeadedRow = tuple[str, str, RowEntry]  # With its heading and its mode.


def heading(row: RowEntry, in_use: bool) -> str:
    """Describe what the rows of one table have in common."""
    unstated = row["foreign"] or row["latency_kind"] == "access"
    state = "" if unstated else f", {'' if row['preconditioned'] else 'not '}preconditioned"
    kind = {"total": "", "none": ", no latency", "access": ", page accesses"}.get(
        row["latency_kind"], f", {row['latency_kind']} latency"
    )
    alone = ", IN USE (each drive alone)" if in_use else ""
    cached = ", through the page cache" if row["page_cache"] else ""
    small = ", on a small part of the drive" if (row["covered_share"] or 1) < SMALL_SHARE else ""
    return f"{row['model']}{state}{kind}{cached}{small}{alone}"


def headed_rows(report: RowTables) -> list[HeadedRow]:
    """Give each row its heading and its mode. The mode names the engine where the completion mode says too little."""
    headed = [(heading(row, in_use=False), row) for row in report["points"]]
    headed += [(heading(row, in_use=True), row) for row in report["unpooled"]]
    kinds = [(title, row["title"], row["completion"]) for title, row in headed]
    engines = Counter(kind for kind, _engine in set(zip(kinds, (row["engine"] for _title, row in headed), strict=True)))

    def mode(row: RowEntry, engine_count: int) -> str:
        if row["foreign"] or row["latency_kind"] == "access" or row["engine"] == DISKSPD:
            return row["engine"]
        return f"{row['completion']} {row['engine']}" if engine_count > 1 else row["completion"]

    return [(title, mode(row, engines[kind]), row) for (title, row), kind in zip(headed, kinds, strict=True)]


def latency_cell(figures: LatencyEntry, name: LatencyName) -> str:
    """Format a latency in microseconds: the figure, or else its bounds."""
    value = figures["latency_ns"][name]
    ends: Sequence[float] = figures["bounds_ns"].get(name, []) if value is None else [value]
    return "..".join(dict.fromkeys(map(microseconds, ends))) or NOT_GIVEN


def has_few_samples(figures: FiguresEntry, name: LatencyName) -> bool:
    return name in figures["few_samples"] and latency_cell(figures, name) != NOT_GIVEN


def worst_cell(row: RowEntry) -> str:
    worst = row["worst"]
    drive = worst["drive"].rpartition("/")[2][:24]
    return f"{worst['host']} {drive}".strip() + worst_p99(row)


def worst_p99(row: RowEntry) -> str:
    return f" ({latency_cell(row['worst'], 'p99')})" if row["worst"]["p99_ns"] else ""


def variation_text(repeats: RepeatsEntry) -> str:
    varying = repeats["variation"].items()
    return f"{repeats['runs']} runs vary by " + (
        ", ".join(f"{label(metric)} {spread:.1%}" for metric, spread in varying) or "an unknown amount"
    )


def variation_lines(report: ReportSummary) -> list[str]:
    rows = [] if report["ladder"] else report["points"]
    return [f"{row['title']}: {variation_text(row['repeats'])}" for row in rows if row["repeats"]]
