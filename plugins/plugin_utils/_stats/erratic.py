"""Find a series that has become erratic. Its bad values raise its noise, so the fit of its levels may miss it."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from itertools import accumulate

from .change_points import Fit, Move, Sensitivity
from .series_noise import QUIETEST, noise_of

CALM_LENGTHS = (32, 16, 8)  # How many first values may show what was usual.
LATEST = 30
STILL = 4  # One of so many last values must be bad.
BAD = 4  # Standard deviations.
BAD_BY_CHANCE = 0.03  # The share of bad values that a healthy series may have, beyond its peers and its first values.


def with_erratic_end(found: Fit | None, values: Sequence[float], how: Sensitivity, least: float) -> Fit | None:
    """Add a step where too many values after the fit's last large move are far above the first of them."""
    start = max((move.last for move in found.moves if abs(move.size) >= least), default=0) if found else 0
    for length in (length for length in CALM_LENGTHS if len(values) - start >= length + CALM_LENGTHS[-1]):
        calm = values[start : start + length]
        usual = statistics.median(calm)
        if max(values[-STILL:]) - usual < max(BAD * how.peers_noise, least):
            continue
        noise = max(noise_of(calm).deviation * (1 + 2 / math.sqrt(length)), how.peers_noise, QUIETEST)
        bad = [value - usual > max(BAD * noise, least) for value in values[start:]]
        latest, share = bad[length:][-LATEST:], min(BAD_BY_CHANCE + how.peers_spikes + sum(bad[:length]) / length, 1)
        if any(bad[-STILL:]) and _chance_of(sum(latest), len(latest), share) < how.chance:
            sums = list(accumulate(each - 2 * share for each in reversed(bad[length:])))
            first = len(values) - 1 - sums.index(max(sums))
            size = max(statistics.fmean(values[first:]) - usual, least)
            levels = [*(found.levels[:start] if found else ()), *[usual] * (first - start)]
            moves = [move for move in found.moves if move.last <= start] if found else []
            return Fit(levels + [usual + size] * (len(values) - first), [*moves, Move("step", first, first, size)])
    return found


def _chance_of(least: int, count: int, share: float) -> float:
    return sum(math.comb(count, bad) * share**bad * (1 - share) ** (count - bad) for bad in range(least, count + 1))
