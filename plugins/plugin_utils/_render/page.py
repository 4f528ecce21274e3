"""report.html: one file that needs no network. Its words are plain HTML, and a script draws the charts."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
import re
from collections.abc import Iterator

import jinja2

from ...module_utils._model.certainty import FEWEST_BEYOND
from .._analysis.report import Report
from .._analysis.report_format import RowEntry
from .._common.text import by_text, join_names, printable
from .._config.inputs import ROLES
from . import row_text
from .baseline_text import baseline_lines
from .charts import IN_THE_TABLE, chart_data
from .check_text import limit_lines
from .ladder_text import LADDER_KEY, ladder_remarks, ladder_tables
from .suite_text import OVERHEAD_KEY, overhead_tables
from .wear_text import state_lines

PAGE = ROLES / "fleet_report" / "files" / "page"
SCRIPTS = ("elements.js", "plot.js", "suites.js", "points.js", "fleet.js")
MOST_LISTED = 200


def _typeset(value: object) -> object:
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return re.sub(r"(?<=\d) us\b", "\u00a0\u00b5s", printable(str(value))) if is_text else value


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_typeset,
    )
    return environment.get_template("report.html.j2")


def render(report: Report) -> Iterator[str]:
    summary, comparison, ladder = report.summary, report.summary["baseline"], report.summary["ladder"]
    script = "\n".join((PAGE / name).read_text(encoding="utf-8") for name in SCRIPTS)
    missing = by_text((each["host"], each["reason"]) for each in summary["hosts"]["missing"])
    tables: dict[str, list[tuple[str, RowEntry]]] = {}
    for heading, mode, row in row_text.headed_rows(summary):
        tables.setdefault(heading, []).append((mode, row))
    yield from _template().generate(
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
        style=(PAGE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no < left in it, no name can end the element that holds it.
        data=json.dumps(chart_data(report), separators=(",", ":")).replace("<", "\\u003c"),
    )
