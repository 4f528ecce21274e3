"""Swap-ins, steady state and bytes written as text, for both the terminal and the page."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._common import units
from .._analysis.report_format import ReportSummary
from .._analysis.wording import name_of
from .._common.text import join_names


def state_lines(report: ReportSummary) -> Iterator[str]:
    for row in (row for row in report["points"] if row["swap_ins"]):
        yield f"{row['title']} with {row['model']}: {row['swap_ins']:,} swap-ins for {row['ios']:,} accesses"
    searches = [(drive, drive["steady"]) for drive in report["drives"] if drive["steady"]]
    if reached := [steady for _drive, steady in searches if steady["reached"]]:
        rounds = max(len(steady["rounds_iops"]) for steady in reached)
        least = min(steady["drive_writes"] for steady in reached)
        yield (
            f"Steady state: reached by {units.counted(len(reached), 'drive')}, in at most {rounds} rounds, "
            f"after at least {least:,.1f} drive writes at random"
        )
    if unsteady := [name_of(drive["host"], drive["id"]) for drive, steady in searches if not steady["reached"]]:
        yield f"Steady state: not reached by {join_names(unsteady)}"
    worn = [
        drive
        for drive in report["drives"]
        if drive["written_bytes"] and drive["kind"] != "file" and drive["size_bytes"]
    ]
    if worn:
        most = max(worn, key=lambda drive: drive["written_bytes"] / drive["size_bytes"])
        total, times = sum(drive["written_bytes"] for drive in worn), most["written_bytes"] / most["size_bytes"]
        name = name_of(most["host"], most["id"])
        yield f"Written: {units.size(total)} in all; at most {times:,.1f} times a whole drive ({name})"
