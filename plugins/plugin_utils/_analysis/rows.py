"""Build a row of the report from a pool: its figures, its groups, its outliers and the drives in its tail."""

from __future__ import annotations

import heapq
import math
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...module_utils._common.strings import natural_order
from ...module_utils._model.workload import is_buffered
from .._common.cores import in_parallel
from .._config.criteria import RECORDED
from .._stats.distribution import Distribution, Total
from .._stats.figures import Figures
from .._stats.intervals import SECTIONS
from .drive_result import DriveResult
from .fleet import Pool
from .outliers import find_outliers
from .report_format import DriveFigures, OutlierEntry, RowEntry, TailShare
from .variation import repeats_of, spread_of

TAIL_FROM = 99.9
MOST_TAIL_SHARES = 5
UNSET_GROUP = "unset"
WEIGHT_STEPS = 42  # So that the weight of a point that ended at any of the looks is a whole number.
MANY_RESULTS = 2000  # From here on, further processes pay for their start.

Groups = Mapping[str, Mapping[str, str]]  # For each variable, each host's value.


@dataclass
class Row:
    pool: Pool
    latencies: Distribution
    figures: Figures
    tail_shares: Sequence[float]  # Each drive's share of the I/Os beyond p99.9. Empty if there are none.
    io_shares: Sequence[float]  # And of all I/Os.
    summary: RowEntry


class _Sum:
    """A running sum of drives. Their hosts are split into sections, whose differences widen the intervals."""

    def __init__(self) -> None:
        self._members: list[tuple[Figures, int]] = []
        self._section_of: dict[str, int] = {}
        self._sections: dict[int, Total] = defaultdict(Total)

    def __len__(self) -> int:
        return len(self._members)

    def add(self, result: DriveResult, weighted: Distribution, weight: int) -> None:
        self._sections[self._section_of.setdefault(result.host, len(self._section_of) % SECTIONS)].add(weighted)
        self._members.append((result.figures, weight))

    def latencies(self) -> Distribution:
        return Distribution.merged(section.distribution() for section in self._sections.values())

    def figures(self) -> Figures:
        members = self._members
        # Kish's effective number of samples, which is their plain sum if all weigh the same.
        first, second = (math.fsum(own.independent * weight**power for own, weight in members) for power in (1, 2))
        figures = Figures.of(
            self.latencies(),
            math.fsum(own.iops for own, _weight in members),
            sum(own.bytes_per_s for own, _weight in members),
            first if first == second else first**2 / second,
            [section.distribution() for section in self._sections.values()],
        )
        figures.ios = sum(own.ios for own, _weight in members)
        return figures


def weights_of(results: Sequence[DriveResult]) -> list[int]:
    """How often each drive's samples count, so that one whose point ended early weighs as if it had run in full."""
    if len({result.runtime_share for result in results}) == 1:
        return [1] * len(results)
    return [round(WEIGHT_STEPS / result.runtime_share) for result in results]


def _weighted(latencies: Distribution, weight: int) -> Distribution:
    return latencies if weight == 1 else latencies.times(weight)


def pooled_figures(results: Sequence[DriveResult]) -> Figures:
    total = _Sum()
    for result, weight in zip(results, weights_of(results), strict=True):
        total.add(result, _weighted(result.latencies(), weight), weight)
    return total.figures()


def build_rows(pools: Sequence[Pool], groups: Groups) -> list[Row]:
    def without_pool(pool: Pool) -> tuple[Distribution, Figures, Sequence[float], Sequence[float], RowEntry]:
        row = build_row(pool, groups)
        return row.latencies, row.figures, row.tail_shares, row.io_shares, row.summary

    is_large = sum(len(pool.results) for pool in pools) >= MANY_RESULTS
    return [Row(pool, *rest) for pool, rest in zip(pools, in_parallel(without_pool, pools, is_large), strict=True)]


def build_row(pool: Pool, groups: Groups) -> Row:
    results, pooled, weights = pool.results, pool.total.distribution(), weights_of(pool.results)
    if max(weights) > 1:
        pooled = Distribution.merged(
            each.latencies().times(weight) for each, weight in zip(results, weights, strict=True)
        )
    everyone, equal = _Sum(), Total()
    by_group: dict[tuple[str, str], _Sum] = defaultdict(_Sum)
    tail_from_ns = pooled.percentile(TAIL_FROM)[0] if pooled.exact else 0
    tail = pooled.count_beyond(tail_from_ns) if pooled.exact else 0
    tail_shares = array("d")
    for result, weight in zip(results, weights, strict=True):
        latencies = _weighted(result.latencies(), weight)
        everyone.add(result, latencies, weight)
        for group in _groups_of(result, groups) if groups else ():
            by_group[group].add(result, latencies, weight)
        if latencies.count:
            equal.add(latencies.equally_weighted())
        if tail:
            tail_shares.append(latencies.count_beyond(tail_from_ns) / tail)
    figures = everyone.figures()
    io_shares = array(
        "d", (each.figures.ios * weight / (pooled.count or 1) for each, weight in zip(results, weights, strict=True))
    )
    ranked = sorted(results, key=lambda result: result.badness)
    equal_latencies = equal.distribution()
    equal_figures = Figures.of(equal_latencies, 0, 0, equal_latencies.count).as_dict()
    swap_ins = [result.swap_ins for result in results if result.swap_ins is not None]
    summary: RowEntry = {
        "name": pool.key.name,
        "direction": pool.key.direction,
        "model": pool.key.model,
        "engine": pool.key.engine,
        "completion": pool.key.completion,
        "latency_kind": pool.key.latency_kind,
        "preconditioned": pool.key.preconditioned,
        "title": pool.title,
        "page_cache": is_buffered(pool.workload) or any(result.page_cache for result in results),
        "foreign": pool.foreign,
        "covered_share": min((each.covered_share for each in results if each.covered_share is not None), default=None),
        "drives": len(results),
        **figures.as_dict(),
        "equal_weights": {"latency_ns": equal_figures["latency_ns"], "bounds_ns": equal_figures["bounds_ns"]},
        "median": _drive(ranked[(len(ranked) - 1) // 2]),
        "worst": _drive(ranked[-1]),
        "repeats": repeats_of(results),
        "tail_shares": _tail_shares(results, tail_shares, io_shares),
        "outliers": _outliers(pool, groups),
        "groups": [
            {"by": by, "value": value, "drives": len(members), **members.figures().as_dict()}
            for (by, value), members in sorted(by_group.items(), key=lambda each: natural_order("\0".join(each[0])))
        ],
        "swap_ins": sum(swap_ins) if swap_ins else None,
        "write_amplification": spread_of(result.write_amplification for result in results),
        "ended_early_drives": sum(result.runtime_share < 1 for result in results),
        "cpu_limited_drives": sum(result.cpu_limited for result in results),
        "max_interrupts_per_io": max(
            (result.interrupts_per_io for result in results if result.interrupts_per_io is not None), default=None
        ),
    }
    return Row(pool, pooled, figures, tail_shares, io_shares, summary)


def peer_groups(results: Sequence[DriveResult], groups: Groups) -> list[list[DriveResult]]:
    """Split the drives into peers: those that agree in every variable of fleet_report_group_by."""
    if not groups:
        return [list(results)]
    found: dict[tuple[tuple[str, str], ...], list[DriveResult]] = {}
    for result in results:
        found.setdefault(_groups_of(result, groups), []).append(result)
    return list(found.values())


def _groups_of(result: DriveResult, groups: Groups) -> tuple[tuple[str, str], ...]:
    return tuple((variable, group_of(result, variable, groups) or UNSET_GROUP) for variable in groups)


def group_of(result: DriveResult, variable: str, groups: Groups) -> str:
    """The value of the host's variable or, if no host has one of that name, of what was recorded."""
    if groups[variable] or variable not in RECORDED:
        return groups[variable].get(result.host, "")
    return result.facts.model if variable == "model" else result.facts.settings.get(RECORDED[variable], "")


def _drive(result: DriveResult) -> DriveFigures:
    p99_ns = result.figures.bounds("p99_ns")
    return {
        "host": result.host,
        "drive": result.drive,
        "p99_ns": int(p99_ns[1]) if p99_ns else None,
        **result.figures.as_dict(),
    }


def _tail_shares(results: Sequence[DriveResult], of_tail: Sequence[float], of_ios: Sequence[float]) -> list[TailShare]:
    largest = heapq.nlargest(MOST_TAIL_SHARES, zip(of_tail, of_ios, results, strict=False), key=lambda each: each[0])
    return [
        {"host": result.host, "drive": result.drive, "io_share": io_share, "tail_share": tail_share}
        for tail_share, io_share, result in largest
        if tail_share
    ]


def _outliers(pool: Pool, groups: Groups) -> list[OutlierEntry]:
    found = [outlier for peers in peer_groups(pool.results, groups) for outlier in find_outliers(peers, pool.pages)]
    return sorted(found, key=lambda outlier: (-outlier["times_worse"], outlier["host"], outlier["drive"]))
