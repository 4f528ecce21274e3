"""How noisy a series of nightly figures is, and so how large a change must be to be believed."""

from __future__ import annotations

import functools
import math
import statistics
from bisect import bisect
from collections.abc import Sequence
from operator import sub
from typing import NamedTuple

from .change_points import Sensitivity

NORMAL = statistics.NormalDist()
FALSE_ALARMS = 0.02  # The chance in a year that a healthy fleet gets any.
# A series is tested every night, for several lengths of change. Night n gets a share of 1/n of the chance, since the
# first nights know least about the noise. Those shares add up to 4.3 in a year.
TESTS_BY_NIGHT = 8 * 4.3
QUIETEST = 0.008  # Half of a bin of fio's histogram.
SPIKE = 6  # Standard deviations.
EFFICIENCY = 0.4  # Of this estimate of the noise, beside the plain standard deviation.
LONG_LAG = 4
FEWEST_TO_WANDER = 25  # Runs. In fewer, one step would look like wandering.
MOST_WANDER = 3
SAMPLED = 50  # Series, for the correlation.
MOST_CONFIRMING = 10
MANY_PEERS = 8
UNKNOWN_SPIKE_RATE = 0.04


class Noise(NamedTuple):
    deviation: float
    rises: int  # How many differences it rests on.
    spikes: int


@functools.cache
def _normal_range(count: int, trimmed: int) -> float:
    return 2 * NORMAL.inv_cdf((count - trimmed - 0.375) / (count + 0.25))


def noise_of(values: Sequence[float]) -> Noise:
    """From the spread of the differences between runs, without the largest. So steps and slopes do not add to it."""
    rises = sorted(map(sub, values[1:], values))
    if len(rises) < 4:
        return Noise(0, 0, 0)
    trimmed = max(len(rises) // 8, 1)
    deviation = (rises[-1 - trimmed] - rises[trimmed]) / _normal_range(len(rises), trimmed) / math.sqrt(2)
    far = SPIKE * max(deviation, QUIETEST)
    # A spike goes up and comes down again. A step does only one of the two.
    return Noise(deviation, len(rises), min(bisect(rises, -far), len(rises) - bisect(rises, far)))


def sensitivities(group: Sequence[Sequence[float]], series_in_all: int, least: float) -> list[Sensitivity]:
    """For each series of a group of like drives. The chance of a false alarm is shared among all series there are."""
    noises = list(map(noise_of, group))
    count = sum(each.rises for each in noises)
    if not count:
        return [Sensitivity(math.inf, 1, 2, least)] * len(group)
    usual, wander = statistics.median(each.deviation for each in noises if each.rises), _wander(group)
    chance = FALSE_ALARMS / (series_in_all * TESTS_BY_NIGHT * max(map(len, group)))
    normal = -NORMAL.inv_cdf(chance / 2)
    threshold = normal * (1 + normal**2 / (4 * EFFICIENCY * count))  # As Student's t, since the noise is estimated.
    spike_rate = 2 * sum(each.spikes for each in noises if each.spikes) / count
    return [
        Sensitivity(
            max(_surely(each) * wander, usual * wander, QUIETEST),
            threshold,
            _confirming(max(spike_rate if spike_rate * count > 3 else 0, _own_rate(each)), chance),
            least,
            chance,
            usual * wander if len(group) >= MANY_PEERS else 0,
            spike_rate if len(group) >= MANY_PEERS else UNKNOWN_SPIKE_RATE,
        )
        for each in noises
    ]


def _surely(noise: Noise) -> float:
    """One standard error less than a series' own noise. Few runs may well make a drive look noisier than its peers."""
    return noise.deviation / (1 + 1 / math.sqrt(noise.rises or 1))


def _own_rate(noise: Noise) -> float:
    return noise.spikes / noise.rises if noise.spikes > 2 else 0


def _confirming(spike_rate: float, chance: float) -> int:
    """How many bad runs in a row are too many to be spikes."""
    if not spike_rate:
        return 2
    return min(max(math.ceil(math.log(chance) / math.log(min(spike_rate, 0.5))), 2), MOST_CONFIRMING)


def _wander(group: Sequence[Sequence[float]]) -> float:
    """How many times less an average of runs is worth, because a slow night tends to follow a slow night."""
    long = [values for values in group if len(values) >= FEWEST_TO_WANDER]
    pairs = [(_spread(each, 1), _spread(each, LONG_LAG), len(each)) for each in long[:: len(long) // SAMPLED + 1]]
    pairs = [pair for pair in pairs if pair[0] > QUIETEST / 2]
    if not pairs:
        return 1
    ratio = statistics.median(far / near for near, far, _count in pairs)
    ratio -= 2 / math.sqrt(sum(count for _near, _far, count in pairs))  # What chance alone may give.
    # For noise that keeps the share 1 - 1/ratio² of the last night's. A drift would pass for any amount of that.
    return min(ratio * math.sqrt(2 * ratio**2 - 1), MOST_WANDER) if ratio > 1 else 1


def _spread(values: Sequence[float], lag: int) -> float:
    rises: list[float] = list(map(sub, values[lag:], values))
    middle = statistics.median(rises)
    return statistics.median(abs(rise - middle) for rise in rises)
