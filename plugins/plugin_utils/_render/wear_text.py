"""Swap-ins, steady state, bytes written and write amplification as text, for both the terminal and the page."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._common import units
from .._analysis.report_format import ReportSummary, SpreadEntry
from .._analysis.variation import spread_of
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
            f"after at least {least:,.1f} random drive writes"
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
    yield from _amplification_lines(report)


def _amplification_lines(report: ReportSummary) -> Iterator[str]:
    last_rounds = (ratio for drive in report["drives"] for ratio in drive["rounds_write_amplification"][-1:])
    if spread := spread_of(last_rounds):
        yield f"Write amplification in the last round: {_spread_text(spread)}"
    for row in report["points"]:
        if row["write_amplification"] and row["title"] == row["name"]:  # Not again for each side of a mix.
            yield f"Write amplification of {row['name']} on {row['model']}: {_spread_text(row['write_amplification'])}"


def _spread_text(spread: SpreadEntry) -> str:
    extent = " ({drives:,} drives, {least:.2f} to {most:.2f})".format(**spread) if spread["drives"] > 1 else ""
    return f"{spread['median']:.2f}{extent}"
