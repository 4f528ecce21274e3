"""Match the points and drives of a run with those of its baseline."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from ...module_utils._model.metrics import DirectionName
from ...module_utils._model.record import LatencyKind
from .drive_result import DriveResult
from .fleet import Fleet, Pool, RowKey
from .report_format import ComparedRow

KeyedResult = tuple[RowKey, DriveResult]
Pair = tuple[KeyedResult, KeyedResult]  # One drive, before and now.


class ComparedPoint(NamedTuple):
    """What must be the same in both runs for a comparison.

    Engine, completion mode and preconditioning are left out: a change in them is what a baseline should show.
    """

    title: str
    name: str
    direction: DirectionName
    model: str
    latency_kind: LatencyKind
    on_windows: bool

    def as_dict(self) -> ComparedRow:
        return {
            "title": self.title,
            "name": self.name,
            "direction": self.direction,
            "model": self.model,
            "latency_kind": self.latency_kind,
            "on_windows": self.on_windows,
        }


ResultsByComparedPoint = dict[ComparedPoint, list[KeyedResult]]


class MatchedPoint(NamedTuple):
    """A point that both runs have, with each run's results and the pairs among them."""

    point: ComparedPoint
    old: list[KeyedResult]
    new: list[KeyedResult]
    pairs: list[Pair]

    def unpaired(self) -> list[KeyedResult]:
        """Return the results of the drives that the baseline lacks."""
        paired = {id(result) for _before, (_key, result) in self.pairs}
        return [each for each in self.new if id(each[1]) not in paired]


def comparable_results(fleet: Fleet) -> ResultsByComparedPoint:
    """Group a run's results by point. Drives that were in use are left out."""
    found: ResultsByComparedPoint = {}
    for pool in (pool for pool in fleet.pools() if not pool.in_use):
        found.setdefault(_point(pool), []).extend((pool.key, result) for result in pool.results)
    return found


def match_points(old: ResultsByComparedPoint, new: ResultsByComparedPoint) -> list[MatchedPoint]:
    return [MatchedPoint(point, old[point], own, _pairs(old[point], own)) for point, own in new.items() if point in old]


def _point(pool: Pool) -> ComparedPoint:
    model = "memory" if pool.pages else pool.key.model  # Paging is compared across swap devices.
    key = pool.key
    return ComparedPoint(pool.title, key.name, key.direction, model, key.latency_kind, key.on_windows)


def _pairs(old: list[KeyedResult], new: list[KeyedResult]) -> list[Pair]:
    """Pair the results by host and drive, or else by a serial that has moved. A path says nothing across hosts."""
    candidates: dict[tuple[str, str], list[KeyedResult]] = {}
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
        # A point that ran with several engines is compared only with the same engine.
        alike = [entry for entry in found if entry[0] == key] if len(found) > 1 else found
        pairs += [(entry, (key, result)) for entry in alike[:1]]
    uses = Counter(id(earlier) for earlier, _now in pairs)
    return [(earlier, now) for earlier, now in pairs if uses[id(earlier)] == 1 or earlier[0] == now[0]]
