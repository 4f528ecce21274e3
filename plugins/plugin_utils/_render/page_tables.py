"""The page's tables: the limits, the comparisons, the ladder, SPDK's overhead and the fleet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from .._analysis.comparisons import COMPARED, ways_of
from .._analysis.fleet import Pool
from .._analysis.report import Report
from .._analysis.report_format import (
    BETTER,
    FAIL,
    PASS,
    UNDECIDED,
    WORSE,
    CheckResult,
    ComparedSide,
    ComparisonEntry,
    LadderEntry,
    ReportSummary,
)
from .._analysis.rows import UNSET_GROUP, Groups, group_of
from .._stats.figures import label
from .check_text import limit_line
from .comparison_text import comparison_title, ratio_text, side_name, typical_text
from .ladder_text import ladder_tables
from .listings import Cell, Column, Listing, Span, address, numbers
from .page_drives import Limits
from .page_figures import LATENCIES, latency_cells
from .page_subjects import Subject, Subjects, link_to, linked
from .row_text import NOT_GIVEN, headed_rows, worst_p99
from .suite_text import overhead_tables

URGENT_FIRST: tuple[CheckResult, ...] = (FAIL, UNDECIDED, PASS)
TONES = {BETTER: "toned pass", WORSE: "toned fail"}


def limit_table(limits: Limits) -> Listing:
    rows: list[tuple[int, list[Cell]]] = []
    for place, ((source, text), checks) in enumerate(limits.items()):
        line, results = limit_line(source, text, checks), Counter(check["result"] for check in checks)
        members = [(check["host"], check["drive"]) for check in checks]
        counts = [
            span
            for result in URGENT_FIRST
            if (count := results[result])
            for span in (Span(", "), Span(f"{count:,} {result}", address(limit=str(place), result=result), "", count))
        ]
        tag = [Span(line.result, style=f"tag {line.result}")]
        cells: list[Cell] = [tag, text, source, counts[1:], linked(line.worst, members), linked(line.remark, members)]
        rows.append((URGENT_FIRST.index(line.result), cells))
    columns = list(map(Column, ("Result", "Limit", "From", "Drives", "Worst", "Remark")))
    return Listing("limits", columns, [cells for _urgency, cells in sorted(rows, key=lambda row: row[0])], 20)


def comparison_tables(report: Report, subjects: Subjects) -> list[Listing]:
    tables: dict[str, list[list[Cell]]] = {}
    for place, entry in enumerate(report.summary["comparisons"]):
        pools = [row.pool for row in report.rows if row.pool.title == entry["title"] and not row.pool.in_use]
        for rank, side in enumerate(entry["sides"]):
            members = list(_members(entry, side, pools, report.summary["groups"]))
            count = subjects.count(f"side-{place}-{rank}", f"{side_name(side)} at {entry['title']}", members, "")
            # Points of one name can differ in more than the entry says, as in their kind of latency.
            drives: Cell = [count] if count.length == side["drives"] else f"{side['drives']:,}"
            cells = [entry["title"], side_name(side), drives, *_compared_figures(side)]
            tables.setdefault(comparison_title(entry), []).append(cells)
    columns = [Column("Point"), Column("Compared"), *numbers("Drives", *map(label, COMPARED))]
    return [Listing("lines", columns, rows, 24, title) for title, rows in tables.items()]


def _members(entry: ComparisonEntry, side: ComparedSide, pools: Sequence[Pool], groups: Groups) -> Iterator[Subject]:
    # A side's conditions also name facts of its drives, which tell no pools apart.
    named = {way for pool in pools for way in ways_of(pool)}.intersection(side["conditions"].split(", "))
    model = side["name"] if entry["within"] is None else entry["within"]
    for pool in (pool for pool in pools if pool.key.model == model and named.issubset(ways_of(pool))):
        for result in pool.results:
            if entry["within"] is None or (group_of(result, entry["by"], groups) or UNSET_GROUP) == side["name"]:
                yield result.host, result.drive


def _compared_figures(side: ComparedSide) -> Iterator[Cell]:
    for metric in COMPARED:
        if figure := side["figures"].get(metric):
            below = (Span(f" {part}", style="below") for part in ratio_text(figure).split(" ", 1) if part)
            yield [Span(typical_text(metric, figure)), *below]
        else:
            yield NOT_GIVEN


def ladder_listings(ladder: LadderEntry) -> list[Listing]:
    def effect(text: str) -> Cell:
        return [Span(text, style=TONES.get(text.rpartition("% ")[2], ""))]

    listings = []
    for point, (header, *rows) in ladder_tables(ladder).items():
        names = (name or f"{header[place - 1]} change" for place, name in enumerate(header) if place > 1)
        cells: list[list[Cell]] = [[*row[:2], *map(effect, row[2:])] for row in rows]
        listings.append(Listing("rungs", [*map(Column, header[:2]), *numbers(*names)], cells, len(rows), point))
    return listings


def overhead_listings(summary: ReportSummary) -> list[Listing]:
    return [
        Listing("points", [*map(Column, header[:2]), *numbers(*header[2:])], rows, 24, title)
        for title, (header, *rows) in overhead_tables(summary).items()
    ]


def fleet_tables(report: Report) -> list[Listing]:
    places = {id(row.summary): place for place, row in enumerate(report.rows)}
    tables: dict[str, list[list[Cell]]] = {}
    for heading, mode, row in headed_rows(report.summary):
        href, worst = address(point=str(places[id(row)])), link_to(row["worst"]["host"], row["worst"]["drive"])
        tables.setdefault(heading, []).append(
            [
                [Span(row["title"], href)],
                mode,
                [Span(f"{row['drives']:,}", href, length=row["drives"])],
                f"{row['iops']:,.0f}",
                *latency_cells(row)[:-1],
                [worst, Span(worst_p99(row))],
            ]
        )
    columns = [
        Column("Point"),
        Column("Mode"),
        *numbers("Drives", "IOPS", *LATENCIES[:-1]),
        Column("Worst drive by p99"),
    ]
    return [Listing("rows", columns, rows, 60, heading) for heading, rows in tables.items()]
