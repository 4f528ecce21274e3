"""The comparison with the baseline as text, for both the terminal and the page."""

from __future__ import annotations

from ...module_utils._common import units
from .._analysis.baseline import describe_change
from .._analysis.report_format import BETTER, NO_CHANGE, BaselineChanges, ComparedRow
from .._analysis.wording import name_of
from .._common.text import by_text, join_names


def baseline_lines(comparison: BaselineChanges) -> list[str]:
    """Say which points and which drives have changed. A point with a changed drive is never called unchanged."""
    changed = [each for each in comparison["points"] if each["result"] != NO_CHANGE]
    texts = by_text((describe_change(each), f"{_title(each)}: {each['result']}") for each in changed)
    lines = [f"{title}: {', '.join(changes)}" for title, changes in texts.items()]
    settled = {_title(each) for each in changed}
    alone = (each for each in comparison["drives"] if _title(each) not in settled or each["result"] != BETTER)
    drives = by_text((name_of(each["host"], each["drive"]), f"{_title(each)}: {each['result']}") for each in alone)
    lines += [
        f"{title} on {units.counted(len(set(names)), 'drive')}: {join_names(names)}" for title, names in drives.items()
    ]
    same = {_title(each) for each in comparison["points"]} - settled - set(map(_title, comparison["drives"]))
    if same:
        lines.append(f"No change beyond noise and tolerance: {join_names(same)}")
    if not all(each["paired"] for each in comparison["points"]):
        lines.append("Drives that were not in the baseline are compared with its median drive.")
    return lines + host_change_lines(comparison)


def _title(change: ComparedRow) -> str:
    return f"{change['title']} of {change['model']}"


def host_change_lines(comparison: BaselineChanges) -> list[str]:
    groups = by_text((each["host"], change) for each in comparison["host_changes"] for change in each["changes"])
    ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
    return [f"Changed on {join_names(hosts, 4)}: {change}" for change, hosts in ordered]
