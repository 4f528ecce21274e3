"""Find what changed in one figure of a group of like drives, and whether it was the fleet or one drive.

Values are logarithms, with the sign such that up is worse. docs/statistics.md describes the method.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import add
from typing import NamedTuple

from .change_points import FEWEST_BESIDE, Fit, Kind, Move, Sensitivity, fit, joined, level_near, may_have_changed
from .erratic import with_erratic_end
from .fleet_levels import RECENT_RUNS, Values, fleet_levels
from .series_noise import MANY_PEERS, sensitivities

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
    is_accepted: bool  # Whether it had gone nearly as far by the last accepted run.
    shared_by: tuple[int, ...] = ()  # For the fleet, the drives that show it.


class Findings(NamedTuple):
    changes: list[Change]
    judged: list[bool]  # For each drive, whether it has enough runs.
    suspects: list[int]  # The drives whose latest runs are clearly worse, but too few to be sure.


def find_changes(runs: Sequence[Values], series_in_all: int, least: float, accepted: int = -1) -> Findings:
    """`runs` has each run's value for every drive. A change under `least` is not reported.

    `accepted` is the last run whose changes the user has accepted.
    """
    drives: list[Values] = list(zip(*runs, strict=True))
    fleet = _Fleet(fleet_levels(runs, least), drives, series_in_all, least, accepted)
    apart = [
        [own - usual for own, usual in zip(values, fleet.nightly, strict=True) if own is not None] for values in drives
    ]
    # Among a few, a drive is so often the median that its distance from that understates its noise.
    is_large = max(len(run) - run.count(None) for run in runs[-RECENT_RUNS:]) >= MANY_PEERS
    hows = sensitivities(apart if is_large else list(map(_known, drives)), series_in_all, least / 2)
    found = Findings(list(fleet.changes), [], [])
    for drive, (values, how) in enumerate(zip(apart, hows, strict=True)):
        found.judged.append(len(values) >= FEWEST_BESIDE + how.confirm)
        if course := _course_of(drives[drive], values, how, least):
            found.changes.extend(fleet.changes_of(drive, course))
        if found.judged[-1] and _is_suspect(drives[drive], how, least):
            found.suspects.append(drive)
    return found


def _known(values: Values) -> list[float]:
    return [value for value in values if value is not None]


def _is_suspect(values: Values, how: Sensitivity, least: float) -> bool:
    latest, *earlier = islice((value for value in reversed(values) if value is not None), 2 * how.confirm + 3)
    return latest - statistics.median(earlier) > max(how.threshold * how.noise, least)


def _course_of(by_run: Values, values: Sequence[float], how: Sensitivity, least: float) -> Fit | None:
    """The fit, with a level for every run and the moves by their runs. None if nothing has changed."""

    def measured() -> list[int]:
        return [run for run, value in enumerate(by_run) if value is not None]

    found = with_erratic_end(
        fit(measured(), values, how) if may_have_changed(values, how) else None, values, how, least
    )
    if not (found and found.moves):
        return None
    places = measured()
    levels = _filled(list(map(dict(zip(places, found.levels, strict=True)).get, range(len(by_run)))))
    return Fit(levels, [move._replace(first=places[move.first], last=places[move.last]) for move in found.moves])


class _Fleet:
    """The median drive's course, and what is left of a drive's changes beside it."""

    def __init__(
        self, levels: list[float | None], drives: Sequence[Values], series_in_all: int, least: float, accepted: int
    ) -> None:
        self._least, self._accepted, self.nightly = least, accepted, _filled(levels)
        values = _known(levels)
        (how,) = sensitivities([values], series_in_all, least / 2)
        course = _course_of(levels, values, how, least)
        self._fitted = course.levels if course else [statistics.fmean(self.nightly)] * len(levels)
        self._moves = joined(course.moves, least) if course else []
        self.changes = [self._change(move, start, drives) for move, start in _reported(self._moves, least)]

    def _change(self, move: Move, start: int, drives: Sequence[Values]) -> Change:
        befores = [level_near(own, move.first - 1, -1) for own in drives]
        rises = {
            drive: after - before
            for drive, before in enumerate(befores)
            if before is not None and (after := level_near(drives[drive], move.last, 1)) is not None
        }
        shared = tuple(drive for drive, rise in rises.items() if rise / move.size > 0.5)
        # The drives are asked too, because the fleet's course stands still once fewer than three are measured.
        todays = ((level_near(drives[drive][-RECENT_RUNS:][::-1], 0, 1, 3), befores[drive]) for drive in shared)
        left = [now - before for now, before in todays if now is not None and before is not None]
        remains = move.size > 0 and self._is_worse(self._fitted, move, start)
        remains &= statistics.median(left or [math.inf]) > self._least / 2
        before = statistics.median(before for before in befores if before is not None)
        return Change(
            None,
            move.kind,
            move.first,
            move.last,
            before,
            move.size,
            remains,
            self._is_accepted(move, self._fitted),
            shared,
        )

    def changes_of(self, drive: int, course: Fit) -> list[Change]:
        """`course` is that of the drive's distance from the fleet."""
        own, found = list(map(add, course.levels, self._fitted)), []
        moves = joined([move._replace(size=self._own_part(move)) for move in course.moves], self._least)
        for move, start in _reported(moves, self._least):
            # It may still be behind the fleet, or the fleet may have followed it.
            remains = self._is_worse(course.levels, move, start) or self._has_stayed_worse(own, move, start)
            before, after = self._ends(course, move)
            size = after - before if (after - before) / move.size > 1 else move.size
            is_accepted = self._is_accepted(move, course.levels)
            found.append(
                Change(drive, move.kind, move.first, move.last, before, size, move.size > 0 and remains, is_accepted)
            )
        if not any(change.remains for change in found):
            found += list(self._left_behind(drive, course, own))[:1]
        return found

    def _left_behind(self, drive: int, course: Fit, own: list[float]) -> Iterator[Change]:
        """Yield each worsening of the fleet from which this drive has not recovered as the others have."""
        for change in (change for change in self.changes if change.size > 0 and not change.remains):
            move, start = (
                Move(change.kind, change.first, change.last, change.size),
                max(change.first - 1 - DATING_RUNS, 0),
            )
            if own[-1] - own[start] >= self._least and self._is_worse(course.levels, move, start):
                yield Change(
                    drive, move.kind, move.first, move.last, own[start], own[-1] - own[start], True, change.is_accepted
                )

    def _is_worse(self, levels: list[float], move: Move, start: int) -> bool:
        return levels[-1] - max(levels[start], levels[move.first - 1]) >= self._least

    def _has_stayed_worse(self, levels: list[float], move: Move, start: int) -> bool:
        """By the lower tenth, because a change of the fleet may be dated a run or two apart in the drive's course."""
        since = sorted(levels[move.last :])
        return min(since[len(since) // 10], levels[-1]) - max(levels[start], levels[move.first - 1]) >= self._least

    def _is_accepted(self, move: Move, levels: list[float]) -> bool:
        since = levels[move.last] - levels[min(max(self._accepted, 0), move.last)]
        return move.first <= self._accepted and since < self._least

    def _ends(self, course: Fit, move: Move) -> tuple[float, float]:
        """The drive's level before the move and after it."""
        start, end = self._around(move)
        return course.levels[move.first - 1] + self._fitted[start], course.levels[move.last] + self._fitted[end]

    def _around(self, move: Move) -> tuple[int, int]:
        return max(move.first - 1 - DATING_RUNS, 0), min(move.last + DATING_RUNS, len(self._fitted) - 1)

    def _own_part(self, move: Move) -> float:
        """A drive that stays as it is while the fleet moves has not changed, and what the fleet did is said once."""
        if abs(move.size) < self._least / 2:
            return move.size
        start, end = self._around(move)
        whole = move.size + self._fitted[end] - self._fitted[start]
        reported = sum(_within(each, move) for each in self._moves if abs(each.size) >= self._least)
        steps_in_a_drift = sum(_within(each, move) for each in self._moves if each.kind == "step" != move.kind)
        sizes = whole - steps_in_a_drift, whole - reported
        return min(sizes, key=abs) if all(size * move.size > 0 for size in sizes) else 0


def _within(move: Move, span: Move) -> float:
    """The part of a move that falls into the time of another."""
    runs = min(move.last, span.last + DATING_RUNS) - max(move.first, span.first - DATING_RUNS) + 1
    return move.size * max(runs, 0) / (move.last - move.first + 1)


def _filled(values: Values) -> list[float]:
    """Each gap gets the value before it."""
    last = next((value for value in values if value is not None), 0.0)
    return [last := last if value is None else value for value in values]


def _reported(moves: Sequence[Move], least: float) -> Iterator[tuple[Move, int]]:
    """Yield each move that is large enough, with the run to compare today with. A few good nights set no standard."""
    for index, move in enumerate(moves):
        earlier = moves[index - 1] if index and move.first - moves[index - 1].first < BLIP_RUNS else move
        if abs(move.size) >= least:
            yield move, earlier.first - 1
