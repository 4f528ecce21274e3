"""Find what changed in one figure of a group of like drives, and whether it was the fleet or one drive.

Values are logarithms, with the sign such that up is worse. docs/statistics.md describes the method.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import sub
from typing import NamedTuple

from .change_points import FEWEST_BEFORE, Fit, Kind, Move, Sensitivity, fit, joined, level_near, may_have_changed
from .series_noise import sensitivities

Values = Sequence[float | None]  # None where a run lacks the drive.

FEWEST_IN_A_FLEET = 3
LARGE_FLEET = 8  # In a smaller one, a drive is so often the median that its distance from that understates its noise.
MOST_SAMPLED = 300  # Drives, for the fleet's median.
SETTLING_RUNS = 8  # A drive's own level is the mean of its first runs.
RECENT_RUNS = 10
DATING_RUNS = 2  # By how much two datings of one change may differ.
BLIP_RUNS = 7


class Change(NamedTuple):
    drive: int | None  # Its place in the group. None is the fleet.
    kind: Kind
    first: int  # The first run that shows it.
    last: int  # The run at which it is complete.
    before: float
    size: float
    remains: bool  # Whether the figure is still at least `least` worse than before.
    shared_by: tuple[int, ...] = ()  # For the fleet, the drives that show it.


class Findings(NamedTuple):
    changes: list[Change]
    judged: list[bool]  # For each drive, whether it has enough runs.
    suspects: list[int]  # The drives whose latest runs are clearly worse, but too few to be sure.


def fleet_levels(runs: Sequence[Values], least: float) -> list[float | None]:
    """How far the median drive is from its own first level, in each run. So a drive that joins or leaves moves nothing.

    It is None for a run on a few of the drives, such as a retry on those that failed.
    """
    stride = math.ceil(len(runs[0]) / MOST_SAMPLED)
    own, counts = [0.0] * len(runs[0][::stride]), [0] * len(runs[0][::stride])
    levels: list[float | None] = []
    sizes, widths, level = list[int](), list[float](), 0.0
    for run in runs:
        present = [(drive, value) for drive, value in enumerate(run[::stride]) if value is not None]
        known = sorted(value - own[drive] for drive, value in present if counts[drive])
        sizes.append(len(present))
        is_fleet = len(present) >= max(FEWEST_IN_A_FLEET, max(sizes[-RECENT_RUNS:]) / 2)
        if is_fleet and len(known) >= FEWEST_IN_A_FLEET:
            low, high = known[(len(known) - 1) // 3], known[-1 - (len(known) - 1) // 3]
            if high - low > max(least, 2 * statistics.median(widths[-RECENT_RUNS:] or [math.inf])):
                # The fleet is split, as in the middle of a firmware update. The part that has not moved stands for it.
                known = [value for value in known if (2 * value < low + high) == (2 * level < low + high)]
            else:
                widths.append(high - low)
            level = statistics.median(known)
        levels.append(level if is_fleet else None)
        for drive, value in (each for each in present if counts[each[0]] < SETTLING_RUNS):
            counts[drive] += 1
            own[drive] += (value - level - own[drive]) / counts[drive]
    return levels


def find_changes(runs: Sequence[Values], series_in_all: int, least: float) -> Findings:
    """`runs` has each run's value for every drive. A change under `least` is not reported."""
    drives: list[Values] = list(zip(*runs, strict=True))
    fleet = _Fleet(fleet_levels(runs, least), series_in_all, least)
    masks = [[value is not None for value in values] for values in drives]
    raw = [[value for value in values if value is not None] for values in drives]
    apart = [list(map(sub, own, compress(fleet.nightly, mask))) for own, mask in zip(raw, masks, strict=True)]
    is_large = max(len(run) - run.count(None) for run in runs[-RECENT_RUNS:]) >= LARGE_FLEET
    hows = sensitivities(apart if is_large else raw, series_in_all, least / 2)
    found = Findings(list(fleet.changes(drives)), [], [])
    for drive, (values, how) in enumerate(zip(apart, hows, strict=True)):
        found.judged.append(len(values) >= FEWEST_BEFORE + how.confirm)
        if may_have_changed(values, how):
            places = list(compress(range(len(runs)), masks[drive]))
            found.changes.extend(fleet.changes_of(drive, places, fit(places, values, how)))
        if found.judged[-1] and _is_suspect(raw[drive], how, least):
            found.suspects.append(drive)
    return found


def _is_suspect(values: Sequence[float], how: Sensitivity, least: float) -> bool:
    usual = statistics.median(values[-2 * how.confirm - 3 : -1])
    return values[-1] - usual > max(how.threshold * how.noise, least)


class _Fleet:
    """The median drive's course, and what is left of a drive's changes beside it."""

    def __init__(self, levels: list[float | None], series_in_all: int, least: float) -> None:
        self._least, self._moves = least, list[Move]()
        self.nightly = _filled(levels)
        self._fitted = [statistics.fmean(self.nightly)] * len(levels)
        places = [place for place, level in enumerate(levels) if level is not None]
        values = [self.nightly[place] for place in places]
        (how,) = sensitivities([values], series_in_all, least / 2)
        if may_have_changed(values, how):
            found = fit(places, values, how)
            self._fitted = _filled(list(map(dict(zip(places, found.levels, strict=True)).get, range(len(levels)))))
            self._moves = joined([_placed(move, places) for move in found.moves], least)

    def changes(self, drives: Sequence[Values]) -> Iterator[Change]:
        for move, remains in _reported(self._moves, self._least):
            ends = [(level_near(own, move.first - 1, -1), level_near(own, move.last, 1)) for own in drives]
            shared = [
                drive
                for drive, (before, after) in enumerate(ends)
                if before is not None and after is not None and (after - before) / move.size > 0.5
            ]
            before = statistics.median(before for before, _after in ends if before is not None)
            yield Change(None, move.kind, move.first, move.last, before, move.size, remains, tuple(shared))

    def changes_of(self, drive: int, places: Sequence[int], found: Fit) -> Iterator[Change]:
        """`found` is the fit of the drive's distance from the fleet."""
        levels = dict(zip(places[1:], found.levels, strict=False))  # For each run, the level before it.
        moves = [_placed(move, places) for move in found.moves]
        own = [move._replace(size=self._own_part(move)) for move in moves]
        for move, remains in _reported(joined(own, self._least), self._least):
            before = levels[move.first] + self._fitted[max(move.first - 1 - DATING_RUNS, 0)]
            yield Change(drive, move.kind, move.first, move.last, before, move.size, remains)

    def _own_part(self, move: Move) -> float:
        """A drive that stays as it is while the fleet moves has not changed, and what the fleet did is said once."""
        if abs(move.size) < self._least / 2:
            return move.size
        start, end = max(move.first - 1 - DATING_RUNS, 0), min(move.last + DATING_RUNS, len(self._fitted) - 1)
        whole = move.size + self._fitted[end] - self._fitted[start]
        reported = sum(_within(each, move) for each in self._moves if abs(each.size) >= self._least)
        steps_in_a_drift = sum(_within(each, move) for each in self._moves if each.kind == "step" != move.kind)
        sizes = whole - steps_in_a_drift, whole - reported
        return min(sizes, key=abs) if all(size * move.size > 0 for size in sizes) else 0


def _within(move: Move, span: Move) -> float:
    """The part of a move that falls into the time of another."""
    runs = min(move.last, span.last + DATING_RUNS) - max(move.first, span.first - DATING_RUNS) + 1
    return move.size * max(runs, 0) / (move.last - move.first + 1)


def _placed(move: Move, places: Sequence[int]) -> Move:
    return move._replace(first=places[move.first], last=places[move.last])


def _filled(values: Values) -> list[float]:
    """Each gap gets the value before it."""
    last = next((value for value in values if value is not None), 0.0)
    return [last := last if value is None else value for value in values]


def _reported(moves: Sequence[Move], least: float) -> Iterator[tuple[Move, bool]]:
    """Yield each move that is large enough, and whether it left the figure worse to this day."""
    for index, move in enumerate(moves):
        # The end of a few good nights is no worsening.
        start = index - 1 if index and move.first - moves[index - 1].first < BLIP_RUNS else index
        left = min(sum(each.size for each in moves[since:]) for since in (start, index))
        if abs(move.size) >= least:
            yield move, move.size > 0 and left >= least
