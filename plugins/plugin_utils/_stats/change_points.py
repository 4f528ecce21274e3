"""Fit flat and sloping stretches to a noisy series, and give the moves from one level to the next."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import mul, sub
from typing import Literal, NamedTuple

Kind = Literal["step", "drift"]

SCREEN_WIDTHS = (2, 4, 8, 16, 32)
SCREEN_SHARE = 0.65  # Of the threshold. A stretch that can pass the threshold stands out by about this much.
OUTLIER = 3  # Standard deviations.
SLOPE_COSTS = 12  # Variances that a slope must explain to be fitted.
FEWEST_ON_A_SLOPE = 6
FEWEST_BESIDE = 4  # Values, beside those that confirm a change. Fewer say too little about the noise.
JUMP = 4  # Standard errors. A smaller jump at the end of a slope belongs to the slope.


class Sensitivity(NamedTuple):
    noise: float  # The standard deviation of one value.
    threshold: float  # In standard errors.
    confirm: int  # How many values in a row must show a new level.
    least: float  # A series that keeps within this range is not fitted.
    chance: float = 0  # Of a false alarm, for one test.
    peers_noise: float = 0  # That of a typical drive, if there are enough to tell.
    peers_spikes: float = 0  # The share of their values that may be spikes.


class Move(NamedTuple):
    kind: Kind
    first: int  # The index of the first value that shows it.
    last: int  # That of the value at which it is complete.
    size: float


class Fit(NamedTuple):
    levels: list[float]  # For each value.
    moves: list[Move]


class _Stretch(NamedTuple):
    start: int
    end: int
    slope: float
    left: float  # The level at its first value.
    right: float  # At its last.
    slope_gain: float  # The sum of squares that the slope explains.

    @property
    def variance(self) -> float:
        """That of the level at either end, as a share of one value's."""
        return (4 if self.slope else 1) / (self.end - self.start)


def may_have_changed(values: Sequence[float], how: Sensitivity) -> bool:
    """Whether the series is worth a fit. Most are not, and this takes a hundredth of the time."""
    if len(values) < FEWEST_BESIDE + how.confirm:
        return False
    sums = [0.0, *accumulate(values)]
    mean = sums[-1] / len(values)
    for width in (width for width in SCREEN_WIDTHS if width < len(values)):
        ends = sums[:: -max(width // 4, 1)]  # From the end, so that the latest values always have their window.
        totals = list(map(sub, ends, ends[min(width, 4) :]))
        furthest = max(max(totals) / width - mean, mean - min(totals) / width)
        error = how.noise * math.sqrt(1 / width - 1 / len(values))
        if furthest > max(SCREEN_SHARE * how.threshold * error, how.least / 2):
            return True
    return False


def fit(places: Sequence[int], values: Sequence[float], how: Sensitivity) -> Fit:
    """`places` says in which run each value was measured, since some runs lack one."""
    cleaned = _without_spikes(values, how)
    fitter = _Fitter(places, cleaned, how)
    jumps = {
        index for index in range(1, len(cleaned)) if abs(cleaned[index] - cleaned[index - 1]) > OUTLIER * how.noise
    }
    cuts = fitter.kept(sorted({0, len(cleaned), *jumps, *fitter.splits(0, len(cleaned))}))
    stretches = [fitter.stretch(start, end) for start, end in pairwise(cuts)]
    levels = [
        each.left + each.slope * (places[index] - places[each.start])
        for each in stretches
        for index in range(each.start, each.end)
    ]
    return Fit(levels, list(_moves(stretches, fitter.penalty, how.noise)))


def _without_spikes(values: Sequence[float], how: Sensitivity) -> list[float]:
    """Replace each value that is far from the median around it. A level that is held for `confirm` values stays."""
    width = min(2 * how.confirm - 1, len(values))
    medians = [sorted(values[start : start + width])[width // 2] for start in range(len(values) - width + 1)]
    usual = [medians[0]] * (width // 2) + medians + [medians[-1]] * (width // 2)
    return [near if abs(own - near) > OUTLIER * how.noise else own for own, near in zip(values, usual, strict=False)]


class _Fitter:
    """Least squares for any stretch of one series, each in constant time."""

    def __init__(self, places: Sequence[int], values: Sequence[float], how: Sensitivity) -> None:
        self.penalty = (how.threshold * how.noise) ** 2  # What a cut must explain.
        self._places, self._confirm, self._slope_penalty = places, how.confirm, SLOPE_COSTS * how.noise**2
        series = places, values, map(mul, places, places), map(mul, places, values)
        self._x, self._y, self._xx, self._xy = ([0, *accumulate(each)] for each in series)

    def stretch(self, start: int, end: int) -> _Stretch:
        slope, gain = self._slope(start, end)
        slope, count = slope if gain > self._slope_penalty else 0, end - start
        middle, mean = (self._x[end] - self._x[start]) / count, (self._y[end] - self._y[start]) / count
        left, right = (mean + slope * (self._places[index] - middle) for index in (start, end - 1))
        return _Stretch(start, end, slope, left, right, gain)

    def splits(self, start: int, end: int) -> Iterator[int]:
        """Yield cuts generously. Two that are needed may each explain little without the other."""
        explained, cut = self._best_cut(start, end)
        if explained - self._explained(start, end) > self.penalty / 3:
            yield from (*self.splits(start, cut), cut, *self.splits(cut, end))

    def kept(self, cuts: list[int]) -> list[int]:
        """Remove the least useful cut until each explains enough. Those that remain are moved to their best places."""
        for _round in range(2):
            gains = [self._gain(*cuts[index : index + 3]) for index in range(len(cuts) - 2)]
            while gains and min(gains) < self.penalty:
                weakest = gains.index(min(gains))
                del cuts[weakest + 1], gains[weakest]
                for index in range(max(weakest - 1, 0), min(weakest + 1, len(gains))):
                    gains[index] = self._gain(*cuts[index : index + 3])
            for index in range(1, len(cuts) - 1):
                cuts[index] = self._best_cut(cuts[index - 1], cuts[index + 1])[1]
        return cuts

    def _gain(self, start: int, cut: int, end: int) -> float:
        """Where a stretch is too short to count, the cut that explains least goes first."""
        gain = self._explained(start, cut) + self._explained(cut, end) - self._explained(start, end)
        return gain if cut in self._allowed(start, end) else self.penalty * gain / (abs(gain) + self.penalty)

    def _allowed(self, start: int, end: int) -> range:
        return range(start + self._confirm, end - self._confirm + 1)

    def _best_cut(self, start: int, end: int) -> tuple[float, int]:
        cuts = ((self._explained(start, cut) + self._explained(cut, end), cut) for cut in self._allowed(start, end))
        return max(cuts, default=(-math.inf, start))

    def _explained(self, start: int, end: int) -> float:
        flat = (self._y[end] - self._y[start]) ** 2 / (end - start)
        return flat + max(self._slope(start, end)[1] - self._slope_penalty, 0)

    def _slope(self, start: int, end: int) -> tuple[float, float]:
        """Return the slope, and the sum of squares that it explains."""
        if (count := end - start) < FEWEST_ON_A_SLOPE:
            return 0, 0
        across = self._x[end] - self._x[start]
        both = self._xy[end] - self._xy[start] - across * (self._y[end] - self._y[start]) / count
        slope = both / (self._xx[end] - self._xx[start] - across * across / count)
        return slope, slope * both


def _moves(stretches: list[_Stretch], penalty: float, noise: float) -> Iterator[Move]:
    for before, own in zip([None, *stretches], stretches, strict=False):
        jump, rise = own.left - before.right if before else 0, own.right - own.left
        is_step = before and (
            not (before.slope or own.slope) or abs(jump) > JUMP * noise * math.sqrt(before.variance + own.variance)
        )
        if is_step:
            yield Move("step", own.start, own.start, jump)
            jump = 0
        if (before and not is_step) or own.slope_gain > penalty:
            # A slope is cut where it has become plain. It began where its line meets the level before it.
            lead = round(max(jump / rise, 0) * (own.end - own.start)) if rise else 0
            first = own.start + 1 if is_step or not before else max(own.start - lead, before.start + 1)
            yield Move("drift", first, own.end - 1 if rise else own.start, jump + rise)


def joined(moves: Sequence[Move], least: float) -> list[Move]:
    """Join the drifts that follow each other, and the moves under `least`. Three small steps are one drift."""
    found: list[Move] = []
    for move in (move for move in moves if move.size):
        last = found[-1] if found else None
        is_small = abs(move.size) < least
        if last and last.size * move.size > 0 and all(e.kind == "drift" or abs(e.size) < least for e in (last, move)):
            found[-1] = Move("drift", last.first, move.last, last.size + move.size)
        elif last and is_small and abs(move.size) < abs(last.size) < least:
            found[-1] = last._replace(size=last.size + move.size)
        else:
            found.append(move)
    return found


def level_near(values: Sequence[float | None], start: int, step: int, count: int = 5) -> float | None:
    """The median of the few values that there are from `start` onwards, or with a step of -1 backwards."""
    known = [value for value in values[start::step] if value is not None][:count] if start >= 0 else []
    return statistics.median(known) if known else None
