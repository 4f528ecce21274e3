"""Compare a run with an earlier one, point by point and drive by drive."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...module_utils._model.metrics import Metric
from .._stats.figures import TAILS, Figures, label, shown
from .baseline_changes import changes_in
from .baseline_pairs import ComparedPoint, MatchedPoint, Pair, comparable_results, match_points
from .drive_facts import changed_facts
from .drive_result import DriveResult
from .fleet import Fleet, RowKey
from .report_format import BETTER, BaselineChanges, DriveChange, HostChanges, PointChange

COMPARED: tuple[Metric, ...] = ("iops", "mean_ns", "p50_ns", *TAILS)

EarlierFigures = dict[int, Figures]  # By the id() of a DriveResult of the run: the same drive's in the baseline.


class Comparison(NamedTuple):
    summary: BaselineChanges
    worse_drives: list[DriveChange]  # Those that are or may be worse: by themselves, or as part of their point.
    compared: set[int]  # The id() of each of the run's DriveResults that was compared.
    earlier: EarlierFigures


def compare(before: Fleet, now: Fleet) -> Comparison:
    old, new = comparable_results(before), comparable_results(now)
    matches = match_points(old, new)
    by_metric = [changes_in(metric, matches) for metric in COMPARED]
    drives = [change for found in by_metric for change in found.drives]
    contributors = [change for found in by_metric for change in found.contributors]
    summary: BaselineChanges = {
        "points": [found.points[point] for point in new for found in by_metric if point in found.points],
        "drives": sorted(drives, key=lambda change: (change["host"], change["drive"])),
        "host_changes": _host_changes(pair for match in matches for pair in match.pairs),
        "not_compared": _titles(point for point in new if not any(point in found.points for found in by_metric)),
        "rows_only_before": _titles(point for point in old if point not in new),
        "drives_only_before": _drives_only_before(matches),
    }
    worse = [change for change in drives if change["result"] != BETTER] + contributors
    earlier = {id(result): was.figures for match in matches for (_old, was), (_new, result) in match.pairs}
    return Comparison(summary, worse, {each for found in by_metric for each in found.compared}, earlier)


def describe_change(change: PointChange | DriveChange) -> str:
    metric, before, now = change["metric"], change["before"], change["now"]
    size = f"{change['ratio']:,.0f} times" if change["ratio"] >= 10 else f"{change['ratio'] - 1:+.0%}"
    if "drives" in change and change["drives"] > 1:  # The median of the ratios is not the ratio of the two medians.
        size += " on the median drive"
    return f"{label(metric)} {shown(metric, before)} -> {shown(metric, now)} ({size})"


def _titles(points: Iterable[ComparedPoint]) -> list[str]:
    return list(dict.fromkeys(point.title for point in points))


def _drives_only_before(matches: Sequence[MatchedPoint]) -> list[str]:
    paired = {(result.host, result.drive) for match in matches for (_key, result), _now in match.pairs}
    return sorted({each.name for match in matches for _key, each in match.old if (each.host, each.drive) not in paired})


def _host_changes(pairs: Iterable[Pair]) -> list[HostChanges]:
    """List for each drive what is different now about the drive, its host and the way it was measured."""
    found: dict[tuple[str, str], dict[str, None]] = {}
    for (old_key, earlier), (key, result) in pairs:
        drive = result.host, result.drive
        if drive not in found:
            found[drive] = dict.fromkeys(_drive_and_host_changes(earlier, result))
        if earlier.options != result.options:
            found[drive][f"fio's options {earlier.options or 'none'} -> {result.options or 'none'}"] = None
        found[drive].update(dict.fromkeys(_key_changes(old_key, key)))
    return [
        {"host": host, "drive": drive, "changes": list(texts)}
        for (host, drive), texts in sorted(found.items())
        if texts
    ]


def _drive_and_host_changes(before: DriveResult, now: DriveResult) -> list[str]:
    moved = [f"host {before.host} -> {now.host}"] if before.host != now.host else []
    return moved + changed_facts(before.facts, now.facts)


def _key_changes(before: RowKey, now: RowKey) -> list[str]:
    return [
        f"{name} {was} -> {value}".replace("True", "true").replace("False", "false")
        for name, was, value in zip(RowKey._fields, before, now, strict=True)
        if was != value
    ]
