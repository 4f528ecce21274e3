"""Compare models, and the groups within a model, by their typical drives. docs/statistics.md gives the intervals."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence

from ...module_utils._common.strings import natural_order
from ...module_utils._model.metrics import Metric
from .._common.text import join_names
from .._config.criteria import RECORDED
from .._stats.intervals import HALF_BIN
from .._stats.significance import t_for_95_percent
from .drive_result import DriveResult
from .fleet import Pool
from .report_format import ComparedFigure, ComparedSide, ComparisonEntry
from .rows import UNSET_GROUP, Groups, group_of

COMPARED: tuple[Metric, ...] = ("iops", "mean_ns", "p50_ns", "p99_ns", "p99.9_ns", "p99.99_ns", "p99.999_ns")
MOST_SIDES = 20
MEDIAN_COSTS = math.pi / 2  # The variance of a median, over that of a mean.
BIN_ERROR = (1 + HALF_BIN) / (1 - HALF_BIN)  # The most by which the histogram's bins can put a ratio out.
OF_A_HOST = ("kernel", "cpu_model", "bios", "governor")
CONFOUNDERS = ("kernel", "firmware", "cpu_model")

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
            pools[0], "model", None, {(pool.key.model, _conditions(pool, pools)): pool.results for pool in pools}, False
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
                by_host = bool(groups[variable]) or variable in OF_A_HOST
                yield _entry(own[0], variable, model, sides, by_host)


def ways_of(pool: Pool) -> tuple[str, ...]:
    return pool.key.engine, pool.key.completion, f"{'' if pool.key.preconditioned else 'not '}preconditioned"


def _conditions(pool: Pool, others: Sequence[Pool]) -> str:
    """How this row was measured, where that is not how all were. It would be taken for a difference in the drives."""
    usual = [set(values) for values in zip(*map(ways_of, others), strict=True)]
    return ", ".join(value for value, values in zip(ways_of(pool), usual, strict=True) if len(values) > 1)


def _entry(pool: Pool, by: str, within: str | None, sides: Sides, by_host: bool) -> ComparisonEntry:
    """The side with the most drives comes first, and the others are set against it."""
    order = sorted(sides, key=lambda side: (-len(sides[side]), natural_order(" ".join(side))))
    values = [{metric: _values(sides[side], metric, by_host) for metric in COMPARED} for side in order]
    facts = [RECORDED[each] for each in CONFOUNDERS if each != by]
    apart = [fact for fact in facts if _differs_wholly(fact, [sides[side] for side in order])]
    entries: list[ComparedSide] = [
        {
            "name": name,
            "conditions": ", ".join(filter(None, [conditions, *_circumstances(sides[name, conditions], apart)])),
            "drives": len(sides[name, conditions]),
            "figures": {metric: _figure(each, values[0][metric]) for metric, each in own.items() if each},
        }
        for (name, conditions), own in zip(order, values, strict=True)
    ]
    return {"title": pool.title, "by": by, "within": within, "sides": entries}


def _recorded(fact: str, results: Sequence[DriveResult]) -> set[str]:
    return {result.facts.settings[fact] for result in results if fact in result.facts.settings}


def _differs_wholly(fact: str, sides: Sequence[Sequence[DriveResult]]) -> bool:
    """Whether some side has no value of a fact in common with the first, so that the fact could explain its ratio."""
    first, *others = (_recorded(fact, results) for results in sides)
    return any(first and other and first.isdisjoint(other) for other in others)


def _circumstances(results: Sequence[DriveResult], facts: Sequence[str]) -> Iterator[str]:
    if any(result.cpu_limited for result in results):
        yield "short of cores"
    yield from (f"{fact} {join_names(values, 2)}" for fact in facts if (values := _recorded(fact, results)))


def _values(results: Sequence[DriveResult], metric: Metric, by_host: bool) -> list[float]:
    """A sample for each drive or, if the sides differ in something of the host, each host's median.

    There are none if some drive lacks the figure: the slow ones have the fewest samples, and would be left out.
    """
    values = [result.figures.dependable(metric) or 0 for result in results]
    if not all(values):
        return []
    if not by_host:
        return values
    of_hosts: dict[str, list[float]] = {}
    for result, value in zip(results, values, strict=True):
        of_hosts.setdefault(result.host, []).append(value)
    return [statistics.median(own) for own in of_hosts.values()]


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
        factor = math.exp(min(t_for_95_percent(freedom) * math.sqrt(variance), 30)) * BIN_ERROR
        figure["interval"] = [ratio / factor, ratio * factor]
    return figure


def _variance_of_median(values: list[float]) -> float:
    """From the winsorized variance, because one very slow drive does not make the median any less sure."""
    logs, cut = sorted(map(math.log, values)), len(values) // 10
    logs = [min(max(each, logs[cut]), logs[-1 - cut]) for each in logs]
    mean = statistics.fmean(logs)
    variance = math.fsum((each - mean) ** 2 for each in logs) / (len(logs) - 1) / (1 - 2 * cut / len(logs)) ** 2
    return MEDIAN_COSTS * variance / len(logs)
