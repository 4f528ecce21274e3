"""Compare a run with an earlier one, point by point and drive by drive. docs/statistics.md gives the rule."""

from __future__ import annotations

import functools
import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._stats.figures import TAILS, label, shown, worsening
from .drive_result import DriveResult
from .fleet import Fleet, Pool, RowKey
from .outliers import FEWEST_PEERS, ROBUST_Z, is_comparable, least_ratio, robust_spread
from .traits import changes
from .variation import spread_between_runs

COMPARED = ("iops", "mean_ns", "p50_ns", *TAILS)
NEVER_NOISE = 2  # In IOPS, mean and median, however much the drives disagree.
WORSE, BETTER, SAME, UNDECIDED = "worse", "better", "no change", "undecided"

Entry = tuple[RowKey, DriveResult]
Pair = tuple[Entry, Entry]  # Before and now.


class ComparedPoint(NamedTuple):
    """Engine, completion mode and preconditioning are left out: a change in them is what a baseline should show."""

    title: str
    name: str
    direction: str
    model: str
    latency_kind: str
    on_windows: bool


class Value(NamedTuple):
    result: DriveResult
    before: float
    now: float
    paired: bool = True  # Otherwise the drive is new, and `before` is the baseline's median.


class Comparison(NamedTuple):
    summary: dict[str, Any]  # As in report.json.
    worse_drives: list[dict[str, Any]]  # Those that are or may be worse: by themselves, or as part of their point.
    compared: set[int]  # The id() of each of the run's results that was set against something.


@dataclass
class Ratios:
    """For one point and metric."""

    values: list[Value]
    logs: list[float]  # Positive is worse.
    count: int
    repeat_noise: float | None = None  # Of one drive's ratio, if a run had repeats.


def tolerance(metric: str) -> float:
    return math.log(1.25 if metric in TAILS else 1.05)


def describe_change(change: Mapping[str, Any]) -> str:
    metric, before, now = change["metric"], change["before"], change["now"]
    size = f"{change['ratio']:,.0f} times" if change["ratio"] >= 10 else f"{change['ratio'] - 1:+.0%}"
    if change.get("drives", 1) > 1:  # The median of the drives' ratios is not the ratio of the two medians.
        size += " drive by drive"
    return f"{label(metric)} {shown(metric, before)} -> {shown(metric, now)} ({size})"


def compare(before: Fleet, now: Fleet) -> Comparison:
    old, new = _entries(before), _entries(now)
    common = [point for point in new if point in old]
    pairs = {point: _pairs(old[point], new[point]) for point in common}
    points, drives, with_their_point, results = [], [], [], set[int]()
    for metric in COMPARED:
        fit = [point for point in common if is_comparable(metric, point.latency_kind == "access")]
        ratios = {point: found for point in fit if (found := _ratios(metric, pairs[point], old[point], new[point]))}
        # A few drives can agree by chance, so their spread is taken as at least that of all points together.
        overall = robust_spread([each for found in ratios.values() for each in _deviations(found.logs)])
        overall_calm = robust_spread([each for found in ratios.values() for each in _better_half(found.logs)])
        doubt = _doubt(metric, sum(len(found.logs) - 1 for found in ratios.values()))
        for point, found in ratios.items():
            calm = max(robust_spread(_better_half(found.logs)), overall_calm)
            spread = max(robust_spread(_deviations(found.logs)), overall)
            if found.repeat_noise is not None:  # Many drives also show what varies between runs and not within one.
                spread = max(found.repeat_noise, spread if found.count > FEWEST_PEERS else 0)
            points.append({**point._asdict(), **_point_change(metric, found, spread, doubt)})
            drives += [{**point._asdict(), **change} for change in _drive_changes(metric, found, spread, calm, doubt)]
            with_their_point += [{**point._asdict(), **change} for change in _behind(points[-1], found)]
            results.update(id(value.result) for value in found.values)
        for point in fit:
            for value, result in _newcomers(metric, pairs[point], old[point], new[point]):
                results.add(id(value.result))
                drives += [{**point._asdict(), **_change(metric, value, result)}] if result != SAME else []
    position = {point: index for index, point in enumerate(common)}
    compared = {ComparedPoint(*(change[name] for name in ComparedPoint._fields)) for change in points}
    paired = {(result.host, result.drive) for found in pairs.values() for (_key, result), _now in found}
    summary = {
        "points": sorted(
            points, key=lambda change: position[ComparedPoint(*(change[name] for name in ComparedPoint._fields))]
        ),
        "drives": sorted(drives, key=lambda change: (change["host"], change["drive"])),
        "host_changes": list(_host_changes([pair for found in pairs.values() for pair in found])),
        "not_compared": list(dict.fromkeys(point.title for point in new if point not in compared)),
        "rows_only_before": list(dict.fromkeys(point.title for point in old if point not in new)),
        "drives_only_before": sorted(
            {each.name for point in common for _key, each in old[point] if (each.host, each.drive) not in paired}
        ),
    }
    return Comparison(summary, [each for each in drives if each["result"] != BETTER] + with_their_point, results)


def _entries(fleet: Fleet) -> dict[ComparedPoint, list[Entry]]:
    found: dict[ComparedPoint, list[Entry]] = {}
    for pool in (pool for pool in fleet.pools() if not pool.in_use):
        found.setdefault(_point(pool), []).extend((pool.key, result) for result in pool.results)
    return found


def _point(pool: Pool) -> ComparedPoint:
    model = "memory" if pool.pages else pool.key.model  # What it pages to is the very thing to compare.
    return ComparedPoint(
        pool.title, pool.key.name, pool.key.direction, model, pool.key.latency_kind, pool.key.on_windows
    )


def _pairs(old: list[Entry], new: list[Entry]) -> list[Pair]:
    """By host and drive; else by a serial that has moved to another host. A path says nothing across hosts."""
    candidates: dict[tuple[str, str], list[Entry]] = {}
    for entry in old:
        for host in (entry[1].host, ""):
            candidates.setdefault((host, entry[1].drive), []).append(entry)
    names = Counter(result.drive for _key, result in new)
    pairs = []
    for key, result in new:
        found = candidates.get((result.host, result.drive), [])
        moved = candidates.get(("", result.drive), [])
        if not found and len(moved) == names[result.drive] == 1 and result.drive[:1] not in "/\\":
            found = moved
        # A point that ran with several engines is compared with its own kind only.
        alike = [entry for entry in found if entry[0] == key] if len(found) > 1 else found
        pairs += [(entry, (key, result)) for entry in alike[:1]]
    claims = Counter(id(earlier) for earlier, _now in pairs)
    return [(earlier, now) for earlier, now in pairs if claims[id(earlier)] == 1 or earlier[0] == now[0]]


def _ratios(metric: str, pairs: list[Pair], old: list[Entry], new: list[Entry]) -> Ratios | None:
    values = [
        Value(result, before, now)
        for (_key, earlier), (_key_now, result) in pairs
        if (before := earlier.figures.dependable(metric)) and (now := result.figures.dependable(metric))
    ]
    count = len(values)
    # Drives that are new, as after a replacement, are set against the earlier median.
    befores = list(filter(None, (result.figures.dependable(metric) for _key, result in old)))
    if befores and len(old) > len(pairs):
        middle = statistics.median(befores)
        news = [Value(result, middle, now, paired=False) for (_key, result), now in _unpaired(metric, pairs, new)]
        count += min(len(befores), len(news))
        values += news
    logs = [_worsening(metric, value, new[0][0]) for value in values]
    return Ratios(values, logs, count, _repeat_noise(metric, old, new) if pairs else None) if count else None


def _unpaired(metric: str, pairs: list[Pair], new: list[Entry]) -> list[tuple[Entry, float]]:
    paired = {id(result) for _before, (_key, result) in pairs}
    unpaired = (entry for entry in new if id(entry[1]) not in paired)
    return [(entry, now) for entry in unpaired if (now := entry[1].figures.dependable(metric))]


def _worsening(metric: str, value: Value, key: RowKey) -> float:
    """The logarithm of the ratio; positive is worse. DiskSpd's 10 us and 11 us may be the same latency."""
    step_ns = 1000 if key.on_windows and metric.endswith("_ns") else 0
    return worsening(metric) * math.log(value.now / value.before) if abs(value.now - value.before) > step_ns else 0


def _newcomers(metric: str, pairs: list[Pair], old: list[Entry], new: list[Entry]) -> Iterator[tuple[Value, str]]:
    """Each drive that the baseline lacks, against its model's median there. The noise is that between drives."""

    @functools.cache
    def usual(key: RowKey) -> tuple[float, float] | None:
        alike = [entry for entry in old if entry[0] == key] or old
        values = list(filter(None, (result.figures.dependable(metric) for _key, result in alike)))
        if not values:
            return None
        return statistics.median(values), ROBUST_Z * robust_spread(_deviations(list(map(math.log, values))))

    least = math.log(least_ratio(metric))
    for (key, result), now in _unpaired(metric, pairs, new):
        if found := usual(key):
            value, noise = Value(result, found[0], now, paired=False), found[1]
            change = _worsening(metric, value, key)
            change_result = _result(change, max(least, noise if metric in TAILS else min(noise, math.log(NEVER_NOISE))))
            yield (
                value,
                UNDECIDED if change_result == SAME and change > least and metric not in TAILS else change_result,
            )


def _repeat_noise(metric: str, old: list[Entry], new: list[Entry]) -> float | None:
    spread = spread_between_runs((result for _key, result in old + new), metric)
    fewest = [min(len(result.runs) or 1 for _key, result in side) for side in (old, new)]
    return None if spread is None else spread * math.sqrt(sum(1 / runs for runs in fewest))


def _deviations(logs: Sequence[float]) -> list[float]:
    """From the median, without the one that finding it used up."""
    middle = statistics.median(logs)
    return sorted(abs(each - middle) for each in logs)[1:]


def _better_half(logs: Sequence[float]) -> list[float]:
    return sorted(logs)[: (len(logs) + 1) // 2]


def _doubt(metric: str, degrees_of_freedom: int) -> float:
    """A tail's noise is large, and few drives can underestimate it by this factor."""
    return min(1 + 12 / max(degrees_of_freedom, 1), 1.5) if metric in TAILS else 1


def _result(change: float, threshold: float, doubt: float = 1) -> str:
    if threshold < change <= threshold * doubt:
        return UNDECIDED
    return SAME if abs(change) <= threshold else WORSE if change > 0 else BETTER


def _point_change(metric: str, ratios: Ratios, spread: float, doubt: float) -> dict[str, Any]:
    change = statistics.median(ratios.logs)
    noise = spread * max(ROBUST_Z / math.sqrt(ratios.count), 1)
    result = _result(change, max(noise, tolerance(metric)), doubt)
    knows_noise = ratios.count > 1 or ratios.repeat_noise is not None
    rests_on_few = ratios.count <= 2 and ratios.repeat_noise is None
    if rests_on_few and result != SAME and abs(change) < math.log(least_ratio(metric)) * doubt / ratios.count:
        result = UNDECIDED  # One drive shows no noise, and two can agree by chance.
    elif result == SAME and abs(change) > math.log(least_ratio(metric)):
        result = UNDECIDED  # Too large to call no change, though the drives disagree even more.
    return {
        "metric": metric,
        "drives": len(ratios.logs),
        "paired": all(value.paired for value in ratios.values),
        "before": statistics.median(value.before for value in ratios.values),
        "now": statistics.median(value.now for value in ratios.values),
        "ratio": math.exp(worsening(metric) * change),
        "noise": math.exp(min(noise, 100)) if knows_noise else None,
        "result": result,
    }


def _drive_changes(metric: str, ratios: Ratios, spread: float, calm: float, doubt: float) -> Iterator[dict[str, Any]]:
    few = len(ratios.logs) <= FEWEST_PEERS and ratios.repeat_noise is None
    noise = ROBUST_Z * spread if metric in TAILS else min(ROBUST_Z * spread, math.log(NEVER_NOISE))
    threshold = max(noise, math.log(least_ratio(metric)) if few else tolerance(metric))
    if ratios.repeat_noise is None:  # If half of the drives got worse, the spread is their doing.
        threshold = min(threshold, max(ROBUST_Z * calm, math.log(least_ratio(metric))))
    for value, change in zip(ratios.values, ratios.logs, strict=True):
        if value.paired and abs(change) > threshold:
            yield _change(metric, value, _result(change, threshold, doubt))


def _behind(point: Mapping[str, Any], ratios: Ratios) -> Iterator[dict[str, Any]]:
    """The drives that make a point worse, or perhaps worse: those with at least half of its change."""
    metric, median = point["metric"], statistics.median(ratios.logs)
    if point["result"] in (WORSE, UNDECIDED) and median > 0:
        for value, change in zip(ratios.values, ratios.logs, strict=True):
            if change > max(median / 2, tolerance(metric)):
                yield _change(metric, value, point["result"])


def _change(metric: str, value: Value, result: str) -> dict[str, Any]:
    return {
        "host": value.result.host,
        "drive": value.result.drive,
        "metric": metric,
        "before": value.before,
        "now": value.now,
        "ratio": value.now / value.before,
        "paired": value.paired,
        "result": result,
    }


def _host_changes(pairs: Sequence[Pair]) -> Iterator[dict[str, Any]]:
    found: dict[tuple[str, str], dict[str, None]] = {}
    for (old_key, earlier), (key, result) in pairs:
        texts = []
        if (result.host, result.drive) not in found:
            if earlier.host != result.host:
                texts.append(f"host {earlier.host} -> {result.host}")
            texts += changes(earlier.traits, result.traits)
        if earlier.options != result.options:
            texts.append(f"fio's options {earlier.options or 'none'} -> {result.options or 'none'}")
        for name, was, value in zip(RowKey._fields, old_key, key, strict=True):
            if was != value:
                texts.append(f"{name} {was} -> {value}".replace("True", "true").replace("False", "false"))
        found.setdefault((result.host, result.drive), {}).update(dict.fromkeys(texts))
    return (
        {"host": host, "drive": drive, "changes": list(texts)}
        for (host, drive), texts in sorted(found.items())
        if texts
    )
