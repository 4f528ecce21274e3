"""The comparisons of models and groups as text, for both the terminal and the page."""

from __future__ import annotations

from ...module_utils._model.metrics import Metric
from .._analysis.report_format import ComparedFigure, ComparedSide, ComparisonEntry
from .._common.text import columns, fitted, item, printable
from .._stats.figures import label, microseconds

IN_THE_TERMINAL: tuple[Metric, ...] = ("iops", "mean_ns", "p99_ns")
MOST_LINES = 60
COMPARISON_KEY = (
    "Each figure is the median drive's, with latency in microseconds. x is its ratio to the point's first row. "
    "A 95% interval needs two drives on each side, or two hosts where the groups are of hosts."
)


def comparison_title(entry: ComparisonEntry) -> str:
    return f"By {entry['by']}" + (f", for {entry['within']}" if entry["within"] else "")


def side_name(side: ComparedSide) -> str:
    return side["name"] + (f" ({side['conditions']})" if side["conditions"] else "")


def typical_text(metric: Metric, figure: ComparedFigure) -> str:
    return microseconds(figure["typical"]) if metric.endswith("_ns") else f"{figure['typical']:,.0f}"


def ratio_text(figure: ComparedFigure) -> str:
    interval = " ({} to {})".format(*map(_times, figure["interval"])) if figure["interval"] else ""
    return f"{_times(figure['ratio'])}x{interval}" if figure["ratio"] else ""


def _times(ratio: float) -> str:
    """Format a ratio with three significant digits, and never with an exponent."""
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}" if ratio >= 0.001 else "<0.001"


def comparison_lines(entries: list[ComparisonEntry]) -> list[str]:
    tables: dict[str, list[list[str]]] = {}
    for entry in entries:
        rows = tables.setdefault(comparison_title(entry), [["", "drives", *map(label, IN_THE_TERMINAL)]])
        rows.append([entry["title"], *[""] * (1 + len(IN_THE_TERMINAL))])
        for side in entry["sides"]:
            rows.append(
                [f"  {side_name(side)}", f"{side['drives']:,}", *(_cell(side, each) for each in IN_THE_TERMINAL)]
            )
    if sum(map(len, tables.values())) > MOST_LINES:
        return ["", f"report.html compares the drives: {printable('; '.join(list(tables)[:4]))}."]
    lines = [line for title, rows in tables.items() for line in ("", printable(title), *fitted(columns(rows, "<><<<")))]
    return [*lines, item(COMPARISON_KEY)] if lines else []


def _cell(side: ComparedSide, metric: Metric) -> str:
    figure = side["figures"].get(metric)
    if not figure:
        return "-"
    return f"{typical_text(metric, figure)} {ratio_text(figure)}".strip()
