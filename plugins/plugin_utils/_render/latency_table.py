"""Render the fleet's latencies for a terminal. A column that does not fit is moved or left out, and never cut."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from ...module_utils._model.certainty import FEWEST_BEYOND
from .._analysis.report_format import GroupFigures, RowEntry, RowTables
from .._analysis.wording import name_of
from .._common.text import WIDTH, by_text, columns, fitted, printable, section
from .._stats.figures import LatencyName
from .row_text import HeadedRow, has_few_samples, headed_rows, latency_cell, worst_cell, worst_p99

MOST_GROUP_LINES = 40
ROWS_TO_A_HEADER = 25
Headed = list[HeadedRow]


class Layout(NamedTuple):
    latencies: tuple[LatencyName, ...] = ("mean", "p50", "p99", "p99.9", "p99.999")
    numbers_drives: bool = False  # The worst are then named below the table.
    longest_title: int = WIDTH  # A longer one gets a line of its own.


# The first that fits is used.
LAYOUTS = (
    Layout(),
    Layout(numbers_drives=True),
    Layout(("mean", "p99", "p99.9", "p99.999"), True),
    Layout(("mean", "p99", "p99.9", "p99.999"), True, 28),
    Layout(("mean", "p99", "p99.999"), True, 28),
    Layout(("mean", "p99"), True, 28),
)


def latency_table(report: RowTables, has_page: bool) -> list[str]:
    headed = headed_rows(report)
    if not headed:
        return []
    shows_groups = sum(len(row["groups"]) for _heading, _mode, row in headed) <= MOST_GROUP_LINES
    worst = Counter(name_of(row["worst"]["host"], row["worst"]["drive"]) for _heading, _mode, row in headed)
    numbers = {name: f"[{number}]" for number, (name, _count) in enumerate(worst.most_common(), start=1)}
    for layout in LAYOUTS:
        titled = _cells(headed, layout, numbers, shows_groups)
        shown = [[title if len(title) <= layout.longest_title else "", *rest] for _heading, (title, *rest) in titled]
        header, *lines = columns([_header(headed, layout), *shown], "<<>>" + ">" * len(layout.latencies) + "<")
        if max(map(len, [header, *lines])) <= WIDTH:
            break
    rows = [
        ((f"{printable(cells[0])}\n" if len(cells[0]) > layout.longest_title else "") + line, heading)
        for line, (heading, cells) in zip(lines, titled, strict=True)
    ]
    text = []
    for heading, group in by_text(rows).items():
        text += ["", printable(heading)]
        for first in range(0, len(group), ROWS_TO_A_HEADER):
            text += ([""] if first else []) + [header, *"\n".join(group[first : first + ROWS_TO_A_HEADER]).split("\n")]
    starred = any(cell.endswith("*") for _heading, cells in titled for cell in cells[4:-1])
    text += ["", *_key(headed, starred, layout, shows_groups, has_page)]
    named = [f"{number} {name}: in {worst[name]} of {len(headed)} rows" for name, number in numbers.items()]
    return fitted(text) + section("Worst drives", named if layout.numbers_drives else [], most=len(named))


def _header(headed: Headed, layout: Layout) -> list[str]:
    mode = "engine" if all(row["foreign"] for _heading, _mode, row in headed) else "completion"
    worst = "worst (p99)" if layout.numbers_drives else "worst drive (its p99)"
    return ["point", mode, "drives", "IOPS", *(f"{name} " for name in layout.latencies), worst]


def _cells(headed: Headed, layout: Layout, numbers: dict[str, str], shows_groups: bool) -> list[tuple[str, list[str]]]:
    titled = []
    for heading, mode, row in headed:
        worst = (
            numbers[name_of(row["worst"]["host"], row["worst"]["drive"])] + worst_p99(row)
            if layout.numbers_drives
            else worst_cell(row)
        )
        titled.append((heading, [row["title"], mode, *_figures(row, layout), worst]))
        for group in row["groups"] if shows_groups else ():
            titled.append((heading, [f"  {group['by']} {group['value']}", "", *_figures(group, layout), ""]))
    return titled


def _figures(figures: RowEntry | GroupFigures, layout: Layout) -> list[str]:
    latencies = (
        latency_cell(figures, name) + ("*" if has_few_samples(figures, name) else " ") for name in layout.latencies
    )
    return [f"{figures['drives']:,}", f"{figures['iops']:,.0f}", *latencies]


def _key(headed: Headed, starred: bool, layout: Layout, shows_groups: bool, has_page: bool) -> list[str]:
    exact = {row["exact"] for _heading, _mode, row in headed}
    merge = ": an exact merge of the histograms, within 0.8%" if exact == {True} else ""
    lines = [f"Latency in microseconds{merge}. IOPS is the sum over drives."]
    if False in exact:
        lines.append("Where a source lacks fio's histogram, a..b are bounds that are certain, and - is not given.")
    if starred:
        lines.append(f"* Fewer than {FEWEST_BEYOND} samples lie beyond this percentile.")
    left_out: list[str] = [name for name in Layout().latencies if name not in layout.latencies]
    if left_out := left_out + ([] if shows_groups else ["each group's figures"]):
        lines.append(f"{'report.html also has' if has_page else 'There is no room for'} {', '.join(left_out)}.")
    return lines
