"""A pool of drives as a row of the report: pooled, weighted equally, by group, and who makes up its tail."""

from __future__ import annotations

import heapq
import math
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...module_utils._common.strings import natural_order
from .._stats.distribution import Distribution, Total
from .._stats.figures import Figures
from .._stats.intervals import SECTIONS
from .drive_result import DriveResult
from .fleet import Pool
from .outliers import find_outliers
from .variation import repeats_of

TAIL_FROM = 99.9
MOST_TAIL_SHARES = 5
UNSET_GROUP = "unset"

Groups = Mapping[str, Mapping[str, str]]  # For each variable, each host's value.


@dataclass
class Row:
    pool: Pool
    latencies: Distribution
    figures: Figures
    tail_shares: Sequence[float]  # Each drive's share of the I/Os beyond p99.9. Empty if there are none.
    summary: dict[str, Any]  # As in report.json.


class _Sum:
    """Drives together. Their hosts are dealt out into sections, whose differences widen the intervals."""

    def __init__(self) -> None:
        self.shares: list[DriveResult] = []
        self._section_of: dict[str, int] = {}
        self._sections: dict[int, Total] = defaultdict(Total)

    def add(self, share: DriveResult, latencies: Distribution) -> None:
        self._sections[self._section_of.setdefault(share.host, len(self._section_of) % SECTIONS)].add(latencies)
        self.shares.append(share)

    def figures(self) -> Figures:
        sections = [section.distribution() for section in self._sections.values()]
        return Figures.of(
            Distribution.merged(sections),
            math.fsum(share.figures.iops for share in self.shares),
            sum(share.figures.bytes_per_s for share in self.shares),
            math.fsum(share.figures.independent for share in self.shares),
            sections,
        )


def pooled_figures(shares: Sequence[DriveResult]) -> Figures:
    total = _Sum()
    for share in shares:
        total.add(share, share.latencies())
    return total.figures()


def build_row(pool: Pool, groups: Groups) -> Row:
    shares, pooled = pool.shares, pool.total.distribution()
    everyone, equal = _Sum(), Total()
    by_group: dict[tuple[str, str], _Sum] = defaultdict(_Sum)
    tail_from_ns = pooled.percentile(TAIL_FROM)[0] if pooled.exact else 0
    tail = pooled.count_beyond(tail_from_ns) if pooled.exact else 0
    tail_shares = array("d")
    for share in shares:
        latencies = share.latencies()
        everyone.add(share, latencies)
        for group in _groups_of(share, groups) if groups else ():
            by_group[group].add(share, latencies)
        if latencies.count:
            equal.add(latencies.equally_weighted())
        if tail:
            tail_shares.append(latencies.count_beyond(tail_from_ns) / tail)
    figures = everyone.figures()
    ranked = sorted(shares, key=lambda share: share.badness)
    equal_latencies = equal.distribution()
    equal_figures = Figures.of(equal_latencies, 0, 0, equal_latencies.count).as_dict()
    summary = {
        **pool.key._asdict(),
        "title": pool.title,
        "drives": len(shares),
        **figures.as_dict(),
        "equal_weights": {name: equal_figures[name] for name in ("latency_ns", "bounds_ns")},
        "median": _drive(ranked[(len(ranked) - 1) // 2]),
        "worst": _drive(ranked[-1]),
        "repeats": repeats_of(shares),
        "tail_shares": _tail_shares(shares, tail_shares, pooled.count),
        "outliers": _outliers(pool, groups),
        "groups": [
            {"by": by, "value": value, "drives": len(members.shares), **members.figures().as_dict()}
            for (by, value), members in sorted(by_group.items(), key=lambda each: natural_order("\0".join(each[0])))
        ],
        "swap_ins": sum(counts)
        if (counts := [each.swap_ins for each in shares if each.swap_ins is not None])
        else None,
        "cpu_limited_drives": sum(share.cpu_limited for share in shares),
        "max_interrupts_per_io": max(
            (share.interrupts_per_io for share in shares if share.interrupts_per_io is not None), default=None
        ),
    }
    return Row(pool, pooled, figures, tail_shares, summary)


def peer_groups(shares: Sequence[DriveResult], groups: Groups) -> list[list[DriveResult]]:
    """Drives are compared with those whose hosts agree in every variable."""
    if not groups:
        return [list(shares)]
    found: dict[tuple[tuple[str, str], ...], list[DriveResult]] = {}
    for share in shares:
        found.setdefault(_groups_of(share, groups), []).append(share)
    return list(found.values())


def _groups_of(share: DriveResult, groups: Groups) -> tuple[tuple[str, str], ...]:
    return tuple((variable, values.get(share.host, UNSET_GROUP)) for variable, values in groups.items())


def _drive(share: DriveResult) -> dict[str, Any]:
    p99_ns = share.figures.bounds("p99_ns")
    return {"host": share.host, "drive": share.drive, "p99_ns": p99_ns and int(p99_ns[1]), **share.figures.as_dict()}


def _tail_shares(shares: Sequence[DriveResult], tail_shares: Sequence[float], ios: int) -> list[dict[str, Any]]:
    largest = heapq.nlargest(MOST_TAIL_SHARES, zip(tail_shares, shares, strict=False), key=lambda each: each[0])
    return [
        {"host": share.host, "drive": share.drive, "io_share": share.figures.ios / ios, "tail_share": tail_share}
        for tail_share, share in largest
        if tail_share
    ]


def _outliers(pool: Pool, groups: Groups) -> list[dict[str, Any]]:
    found = [outlier for peers in peer_groups(pool.shares, groups) for outlier in find_outliers(peers, pool.pages)]
    return sorted(found, key=lambda outlier: (-outlier["times_worse"], outlier["host"], outlier["drive"]))
