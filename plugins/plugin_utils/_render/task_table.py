"""Render the fleet table for fio's output from a user's own tasks. Nothing was planned, so there is no verdict."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...module_utils._common import units
from .._analysis.findings import Finding, summarised, worst_first
from .._analysis.rows import Row
from .._analysis.wording import name_of
from .._common.text import join_names, section
from .latency_table import latency_table

MOST_HOST_NAMES = 100
MOST_PROBLEMS = 50


def render_task_table(
    rows: Sequence[Row], hosts: Collection[str], missing: Collection[str], findings: Sequence[Finding]
) -> str:
    """Render the table. `hosts` have figures, and `missing` should have had some."""
    ordered = worst_first(findings)
    problems = summarised(each for each in ordered if each.code.severity != "warning")
    notes = summarised(each for each in ordered if each.code.severity == "warning")
    outliers = [
        f"{name_of(each['host'], each['drive'])}: {row.pool.title} {each['reason']}"
        for row in rows
        for each in row.summary["outliers"]
    ]
    lacking = f"; {len(missing):,} more returned no figures" if missing else ""
    return "\n".join(
        [
            f"fio's figures from {units.counted(len(hosts), 'host')}{lacking}",
            *latency_table({"points": [row.summary for row in rows], "unpooled": []}, has_page=False),
            *section("Drives that stand out from their peers", outliers, most=8),
            *section("Missing hosts", [join_names(missing, MOST_HOST_NAMES)] if missing else []),
            *section("Problems", problems, most=MOST_PROBLEMS),
            *section("Notes", notes),
        ]
    )
