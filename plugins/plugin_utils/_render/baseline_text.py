"""The comparison with the baseline as text, for both the terminal and the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...module_utils._common import units
from .._analysis.baseline import describe_change
from .._analysis.report_format import BETTER, NO_CHANGE, BaselineChanges, ComparedRow
from .._analysis.wording import name_of
from .._common.text import by_text, join_names


class BaselineLine(NamedTuple):
    text: str
    about: Sequence[tuple[str, str | None]] = ()  # Each host and drive that the text names or counts.


def baseline_lines(comparison: BaselineChanges) -> list[str]:
    return [line.text for line in described_changes(comparison)]


def described_changes(comparison: BaselineChanges) -> Iterator[BaselineLine]:
    """Say which points and which drives have changed. A point with a changed drive is never called unchanged."""
    changed = [each for each in comparison["points"] if each["result"] != NO_CHANGE]
    texts = by_text((describe_change(each), f"{_title(each)}: {each['result']}") for each in changed)
    yield from (BaselineLine(f"{title}: {', '.join(changes)}") for title, changes in texts.items())
    settled = {_title(each) for each in changed}
    drives: dict[str, dict[tuple[str, str], None]] = {}
    for each in comparison["drives"]:
        if _title(each) not in settled or each["result"] != BETTER:
            drives.setdefault(f"{_title(each)}: {each['result']}", {})[each["host"], each["drive"]] = None
    for title, keys in drives.items():
        names = join_names(name_of(*key) for key in keys)
        yield BaselineLine(f"{title} on {units.counted(len(keys), 'drive')}: {names}", list(keys))
    same = {_title(each) for each in comparison["points"]} - settled - set(map(_title, comparison["drives"]))
    if same:
        yield BaselineLine(f"No change beyond noise and tolerance: {join_names(same)}")
    if not all(each["paired"] for each in comparison["points"]):
        yield BaselineLine("Drives that were not in the baseline are compared with its median drive.")
    yield from _host_changes(comparison)


def _title(change: ComparedRow) -> str:
    return f"{change['title']} of {change['model']}"


def _host_changes(comparison: BaselineChanges) -> Iterator[BaselineLine]:
    groups = by_text((each["host"], change) for each in comparison["host_changes"] for change in each["changes"])
    for change, hosts in sorted(groups.items(), key=lambda group: -len(group[1])):
        yield BaselineLine(f"Changed on {join_names(hosts, 4)}: {change}", [(host, None) for host in hosts])
