"""Compare models, and the groups within a model, by their typical drives. docs/statistics.md gives the intervals."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence

from ...module_utils._common.strings import natural_order
from ...module_utils._model.metrics import Metric
from .._stats.significance import t_for_95_percent
from .drive_result import DriveResult
from .fleet import Pool
from .report_format import ComparedFigure, ComparedSide, ComparisonEntry
from .rows import UNSET_GROUP, Groups, group_of

COMPARED: tuple[Metric, ...] = ("iops", "mean_ns", "p50_ns", "p99_ns", "p99.9_ns", "p99.99_ns", "p99.999_ns")
MOST_SIDES = 20
MEDIAN_COSTS = math.pi / 2  # The variance of a median, over that of a mean.

Sides = Mapping[tuple[str, str], Sequence[DriveResult]]  # By name, and by the conditions in which they differ.


def comparisons_of(pools: Sequence[Pool], groups: Groups) -> list[ComparisonEntry]:
    alike: dict[tuple[object, ...], list[Pool]] = {}
    for pool in (pool for pool in pools if not pool.in_use):
        key = pool.key
        alike.setdefault((key.name, key.direction, key.latency_kind, key.on_windows, pool.load), []).append(pool)
    return [entry for members in alike.values() for entry in _of_a_point(members, groups)]


def _of_a_point(pools: Sequence[Pool], groups: Groups) -> Iterator[ComparisonEntry]:
    if len({pool.key.model for pool in pools}) > 1:
        yield _entry(
            pools[0], "model", None, {(pool.key.model, _conditions(pool, pools)): pool.results for pool in pools}
        )
    for model in dict.fromkeys(pool.key.model for pool in pools):
        own = [pool for pool in pools if pool.key.model == model]
        for variable in groups:
            sides: dict[tuple[str, str], list[DriveResult]] = {}
            for pool in own:
                conditions = _conditions(pool, own)
                for result in pool.results:
                    sides.setdefault((group_of(result, variable, groups) or UNSET_GROUP, conditions), []).append(result)
            if 1 < len({name for name, _conditions in sides}) <= MOST_SIDES:
                yield _entry(own[0], variable, model, sides)


def _conditions(pool: Pool, others: Sequence[Pool]) -> str:
    """How this row was measured, where that is not how all were. It would be taken for a difference in the drives."""

    def described(each: Pool) -> tuple[str, ...]:
        return each.key.engine, each.key.completion, f"{'' if each.key.preconditioned else 'not '}preconditioned"

    usual = [set(values) for values in zip(*map(described, others), strict=True)]
    return ", ".join(value for value, values in zip(described(pool), usual, strict=True) if len(values) > 1)


def _entry(pool: Pool, by: str, within: str | None, sides: Sides) -> ComparisonEntry:
    """The side with the most drives comes first, and the others are set against it."""
    order = sorted(sides, key=lambda side: (-len(sides[side]), natural_order(" ".join(side))))
    values = [{metric: _values(sides[side], metric) for metric in COMPARED} for side in order]
    entries: list[ComparedSide] = [
        {
            "name": name,
            "conditions": conditions,
            "drives": len(sides[name, conditions]),
            "figures": {metric: _figure(each, values[0][metric]) for metric, each in own.items() if each},
        }
        for (name, conditions), own in zip(order, values, strict=True)
    ]
    return {"title": pool.title, "by": by, "within": within, "sides": entries}


def _values(results: Sequence[DriveResult], metric: Metric) -> list[float]:
    """None at all if some drive lacks the figure: the slow ones have the fewest samples, and would be left out."""
    values = [result.figures.dependable(metric) or 0 for result in results]
    return values if all(values) else []


def _figure(values: list[float], reference: list[float]) -> ComparedFigure:
    typical = statistics.median(values)
    figure: ComparedFigure = {
        "typical": typical,
        "least": min(values),
        "most": max(values),
        "ratio": None,
        "interval": None,
    }
    if not reference or values is reference:
        return figure
    ratio = figure["ratio"] = typical / statistics.median(reference)
    # The smaller side gives the degrees of freedom. Welch's estimate of them is too high for 3 drives against 30.
    if freedom := min(len(values), len(reference)) - 1:
        variance = _variance_of_median(values) + _variance_of_median(reference)
        factor = math.exp(min(t_for_95_percent(freedom) * math.sqrt(variance), 30))
        figure["interval"] = [ratio / factor, ratio * factor]
    return figure


def _variance_of_median(values: list[float]) -> float:
    logs = list(map(math.log, values))
    mean = statistics.fmean(logs)
    return MEDIAN_COSTS * math.fsum((each - mean) ** 2 for each in logs) / (len(logs) - 1) / len(logs)
