"""Decide whether one metric has changed since the baseline, for each point and drive. See docs/statistics.md."""

from __future__ import annotations

import functools
import math
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...module_utils._model.metrics import Metric
from .._stats.figures import TAILS, worsening
from .baseline_pairs import ComparedPoint, KeyedResult, MatchedPoint
from .drive_result import DriveResult
from .fleet import RowKey
from .outliers import FEWEST_PEERS, ROBUST_Z, is_comparable, least_ratio, robust_spread
from .report_format import BETTER, NO_CHANGE, UNDECIDED, WORSE, ChangeResult, DriveChange, PointChange
from .variation import spread_between_runs

NEVER_NOISE = 2  # This ratio in IOPS, mean or median is a change, however much the drives disagree.


class BeforeAndNow(NamedTuple):
    """One drive's figure in both runs."""

    result: DriveResult
    before: float
    now: float
    paired: bool = True  # Otherwise the drive is new, and `before` is the baseline's median.


class Ratios(NamedTuple):
    """How each drive of a point has changed in one metric."""

    point: ComparedPoint
    metric: Metric
    values: list[BeforeAndNow]
    logs: list[float]  # Positive is worse.
    independent: int  # New drives count for no more than the drives behind the baseline's median.
    repeat_noise: float | None  # Of one drive's ratio, if a run had repeats.


class Noise(NamedTuple):
    """How much the logarithms of the drives' ratios vary by chance."""

    spread: float
    better_half_spread: float  # Still holds if half of the drives got worse.
    margin: float  # The spread may be too low by this factor, so a change within it is undecided.


@dataclass
class MetricChanges:
    points: dict[ComparedPoint, PointChange] = field(default_factory=dict)
    drives: list[DriveChange] = field(default_factory=list)  # Those that changed by themselves.
    contributors: list[DriveChange] = field(default_factory=list)  # Those that make their point worse.
    compared: set[int] = field(default_factory=set)  # The id() of each DriveResult that was compared.


def changes_in(metric: Metric, matches: Iterable[MatchedPoint]) -> MetricChanges:
    """Compare one metric at all points. The points are taken together because they share an estimate of the noise."""
    matches = [match for match in matches if is_comparable(metric, match.point.latency_kind == "access")]
    all_ratios = [ratios for match in matches if (ratios := _ratios(metric, match))]
    overall, changes = _overall_noise(metric, all_ratios), MetricChanges()
    for ratios in all_ratios:
        noise = _point_noise(ratios, overall)
        change = changes.points[ratios.point] = _point_change(ratios, noise)
        changes.drives += _drive_changes(ratios, noise)
        changes.contributors += _contributors(ratios, change["result"])
        changes.compared.update(id(value.result) for value in ratios.values)
    for match in matches:
        for value, outcome in _new_drives(metric, match):
            changes.compared.add(id(value.result))
            if outcome != NO_CHANGE:
                changes.drives.append(_drive_change(match.point, metric, value, outcome))
    return changes


def _tolerance(metric: Metric) -> float:
    return math.log(1.25 if metric in TAILS else 1.05)


def _ratios(metric: Metric, match: MatchedPoint) -> Ratios | None:
    values = [
        BeforeAndNow(result, before, now)
        for (_key, earlier), (_key_now, result) in match.pairs
        if (before := earlier.figures.dependable(metric)) and (now := result.figures.dependable(metric))
    ]
    independent = len(values)
    # Drives that are new, as after a replacement, are compared with the earlier median.
    befores = _dependable(metric, match.old)
    if befores and len(match.old) > len(match.pairs):
        middle = statistics.median(befores)
        new = [BeforeAndNow(result, middle, now, paired=False) for _key, result, now in _unpaired(metric, match)]
        independent += min(len(befores), len(new))
        values += new
    if not independent:
        return None
    logs = [_log_ratio(metric, value, match.point) for value in values]
    return Ratios(match.point, metric, values, logs, independent, _repeat_noise(metric, match) if match.pairs else None)


def _dependable(metric: Metric, results: Iterable[KeyedResult]) -> list[float]:
    return [value for _key, result in results if (value := result.figures.dependable(metric))]


def _unpaired(metric: Metric, match: MatchedPoint) -> list[tuple[RowKey, DriveResult, float]]:
    return [(key, result, now) for key, result in match.unpaired() if (now := result.figures.dependable(metric))]


def _log_ratio(metric: Metric, value: BeforeAndNow, point: ComparedPoint) -> float:
    """Return the logarithm of the ratio; positive is worse. DiskSpd's 10 us and 11 us may be the same latency."""
    step_ns = 1000 if point.on_windows and metric.endswith("_ns") else 0
    return worsening(metric) * math.log(value.now / value.before) if abs(value.now - value.before) > step_ns else 0


def _repeat_noise(metric: Metric, match: MatchedPoint) -> float | None:
    spread = spread_between_runs((result for _key, result in match.old + match.new), metric)
    fewest = [min(len(result.runs) or 1 for _key, result in side) for side in (match.old, match.new)]
    return None if spread is None else spread * math.sqrt(sum(1 / runs for runs in fewest))


def _overall_noise(metric: Metric, all_ratios: Sequence[Ratios]) -> Noise:
    """Estimate the noise from all points together. A tail's noise is large, and few drives can underestimate it."""
    degrees_of_freedom = sum(len(ratios.logs) - 1 for ratios in all_ratios)
    return Noise(
        spread=robust_spread([each for ratios in all_ratios for each in _deviations(ratios.logs)]),
        better_half_spread=robust_spread([each for ratios in all_ratios for each in _better_half(ratios.logs)]),
        margin=min(1 + 12 / max(degrees_of_freedom, 1), 1.5) if metric in TAILS else 1,
    )


def _point_noise(ratios: Ratios, overall: Noise) -> Noise:
    """Estimate one point's noise. A few drives can agree by chance, so it is at least that of all points."""
    spread = max(robust_spread(_deviations(ratios.logs)), overall.spread)
    if ratios.repeat_noise is not None:  # Many drives also show what varies between runs and not within one.
        spread = max(ratios.repeat_noise, spread if ratios.independent > FEWEST_PEERS else 0)
    return Noise(spread, max(robust_spread(_better_half(ratios.logs)), overall.better_half_spread), overall.margin)


def _deviations(logs: Sequence[float]) -> list[float]:
    """Return the distances from the median. The smallest is dropped, since the median costs a degree of freedom."""
    middle = statistics.median(logs)
    return sorted(abs(each - middle) for each in logs)[1:]


def _better_half(logs: Sequence[float]) -> list[float]:
    return sorted(logs)[: (len(logs) + 1) // 2]


def _classify(change: float, threshold: float, margin: float = 1) -> ChangeResult:
    if threshold < change <= threshold * margin:
        return UNDECIDED
    return NO_CHANGE if abs(change) <= threshold else WORSE if change > 0 else BETTER


def _point_change(ratios: Ratios, noise: Noise) -> PointChange:
    """Judge a point by the median of its drives' ratios."""
    metric, count, change = ratios.metric, ratios.independent, statistics.median(ratios.logs)
    by_chance, large = noise.spread * max(ROBUST_Z / math.sqrt(count), 1), math.log(least_ratio(metric))
    outcome = _classify(change, max(by_chance, _tolerance(metric)), noise.margin)
    knows_noise = count > 1 or ratios.repeat_noise is not None
    rests_on_few = count <= 2 and ratios.repeat_noise is None
    if rests_on_few and outcome != NO_CHANGE and abs(change) < large * noise.margin / count:
        outcome = UNDECIDED  # One drive shows no noise, and two can agree by chance.
    elif outcome == NO_CHANGE and abs(change) > large:
        outcome = UNDECIDED  # Too large to call no change, though the drives disagree even more.
    return {
        **ratios.point.as_dict(),
        "metric": metric,
        "drives": len(ratios.logs),
        "paired": all(value.paired for value in ratios.values),
        "before": statistics.median(value.before for value in ratios.values),
        "now": statistics.median(value.now for value in ratios.values),
        "ratio": math.exp(worsening(metric) * change),
        "noise": math.exp(min(by_chance, 100)) if knows_noise else None,
        "result": outcome,
    }


def _drive_threshold(metric: Metric, spread: float) -> float:
    """Return the largest change of one drive that this spread can explain."""
    return ROBUST_Z * spread if metric in TAILS else min(ROBUST_Z * spread, math.log(NEVER_NOISE))


def _drive_changes(ratios: Ratios, noise: Noise) -> Iterator[DriveChange]:
    """Yield each drive that both runs have and that has changed by more than the noise."""
    metric, large = ratios.metric, math.log(least_ratio(ratios.metric))
    few = len(ratios.logs) <= FEWEST_PEERS and ratios.repeat_noise is None
    threshold = max(_drive_threshold(metric, noise.spread), large if few else _tolerance(metric))
    if ratios.repeat_noise is None:  # If half of the drives got worse, they are the cause of the spread.
        threshold = min(threshold, max(ROBUST_Z * noise.better_half_spread, large))
    for value, change in zip(ratios.values, ratios.logs, strict=True):
        if value.paired and abs(change) > threshold:
            yield _drive_change(ratios.point, metric, value, _classify(change, threshold, noise.margin))


def _contributors(ratios: Ratios, of_point: ChangeResult) -> Iterator[DriveChange]:
    """Yield the drives that make a point worse, or perhaps worse: those with at least half of its change."""
    median = statistics.median(ratios.logs)
    if of_point in (WORSE, UNDECIDED) and median > 0:
        for value, change in zip(ratios.values, ratios.logs, strict=True):
            if change > max(median / 2, _tolerance(ratios.metric)):
                yield _drive_change(ratios.point, ratios.metric, value, of_point)


def _new_drives(metric: Metric, match: MatchedPoint) -> Iterator[tuple[BeforeAndNow, ChangeResult]]:
    """Compare each drive that the baseline lacks with its model's median there. The noise is that between drives."""

    @functools.cache
    def median_and_spread(key: RowKey) -> tuple[float, float] | None:
        values = _dependable(metric, [each for each in match.old if each[0] == key] or match.old)
        return (statistics.median(values), robust_spread(_deviations(list(map(math.log, values))))) if values else None

    large = math.log(least_ratio(metric))
    for key, result, now in _unpaired(metric, match):
        if found := median_and_spread(key):
            value = BeforeAndNow(result, found[0], now, paired=False)
            change = _log_ratio(metric, value, match.point)
            outcome = _classify(change, max(large, _drive_threshold(metric, found[1])))
            yield value, UNDECIDED if outcome == NO_CHANGE and change > large and metric not in TAILS else outcome


def _drive_change(point: ComparedPoint, metric: Metric, value: BeforeAndNow, outcome: ChangeResult) -> DriveChange:
    return {
        **point.as_dict(),
        "host": value.result.host,
        "drive": value.result.drive,
        "metric": metric,
        "before": value.before,
        "now": value.now,
        "ratio": value.now / value.before,
        "paired": value.paired,
        "result": outcome,
    }
