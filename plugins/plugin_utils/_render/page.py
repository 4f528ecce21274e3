"""report.html: one file that needs no network. Its words are plain HTML, and a script draws the charts."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._model.certainty import FEWEST_BEYOND
from .._analysis.report import Report
from .._analysis.report_format import RowEntry
from .._common.text import by_text, join_names
from . import row_text
from .baseline_text import baseline_lines
from .charts import IN_THE_TABLE, chart_data
from .check_text import limit_lines
from .ladder_text import LADDER_KEY, ladder_remarks, ladder_tables
from .suite_text import OVERHEAD_KEY, overhead_tables
from .templates import scripted, style, template
from .wear_text import state_lines

SCRIPTS = ("elements.js", "plot.js", "suites.js", "points.js", "fleet.js")
MOST_LISTED = 200


def render(report: Report) -> Iterator[str]:
    summary, comparison, ladder = report.summary, report.summary["baseline"], report.summary["ladder"]
    missing = by_text((each["host"], each["reason"]) for each in summary["hosts"]["missing"])
    tables: dict[str, list[tuple[str, RowEntry]]] = {}
    for heading, mode, row in row_text.headed_rows(summary):
        tables.setdefault(heading, []).append((mode, row))
    yield from template("report.html.j2").generate(
        report=summary,
        tables=tables,
        columns=IN_THE_TABLE,
        row_text=row_text,
        ladder=ladder_tables(ladder) if ladder else {},
        ladder_key=LADDER_KEY,
        ladder_remarks=ladder_remarks(ladder) if ladder else [],
        overheads=overhead_tables(summary),
        overhead_key=OVERHEAD_KEY,
        state=list(state_lines(summary)),
        checks=limit_lines(summary["checks"]),
        baseline=baseline_lines(comparison) if comparison else [],
        missing=[f"{join_names(hosts, 40)}: {reason}" for reason, hosts in missing.items()],
        most=MOST_LISTED,
        fewest_beyond=FEWEST_BEYOND,
        style=style("report.css"),
        **scripted(SCRIPTS, chart_data(report)),
    )
