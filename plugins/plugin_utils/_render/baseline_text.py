"""The comparison with the baseline as text, for both the terminal and the page."""

from __future__ import annotations

from .._analysis.baseline import describe_change
from .._analysis.report_format import NO_CHANGE, BaselineChanges
from .._common.text import by_text, join_names


def baseline_lines(comparison: BaselineChanges) -> list[str]:
    changed = [each for each in comparison["points"] if each["result"] != NO_CHANGE]
    texts = by_text((describe_change(each), f"{each['title']}: {each['result']}") for each in changed)
    same = {each["title"] for each in comparison["points"]} - {each["title"] for each in changed}
    lines = [f"{title}: {', '.join(changes)}" for title, changes in texts.items()]
    if same:
        lines.append(f"No change in the median drive beyond noise and tolerance: {join_names(same)}")
    if not all(each["paired"] for each in comparison["points"]):
        lines.append("Drives that were not in the baseline are compared with its median drive.")
    return lines + host_change_lines(comparison)


def host_change_lines(comparison: BaselineChanges) -> list[str]:
    groups = by_text((each["host"], change) for each in comparison["host_changes"] for change in each["changes"])
    ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
    return [f"Changed on {join_names(hosts, 4)}: {change}" for change, hosts in ordered]
