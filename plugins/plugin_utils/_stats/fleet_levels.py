"""The course of a fleet's median drive over its runs."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence

Values = Sequence[float | None]  # None where a run lacks the drive.

FEWEST_IN_A_FLEET = 3
FLEET_SHARE = 0.7  # Of the drives of the recent runs. A run with fewer does not stand for the fleet.
MOST_SAMPLED = 200  # Drives.
SETTLING_RUNS = 8  # A drive's own level is the mean of its first runs.
RECENT_RUNS = 10


def fleet_levels(runs: Sequence[Values], least: float) -> list[float | None]:
    """How far the median drive is from its own first level, in each run. So a drive that joins or leaves moves nothing.

    It is None for a run on a few of the drives, such as one rack, or a retry on those that failed.
    """
    stride = math.ceil(len(runs[0]) / MOST_SAMPLED)
    own, counts = [0.0] * len(runs[0][::stride]), [0] * len(runs[0][::stride])
    levels: list[float | None] = []
    last_seen, widths, level = dict[int, int](), list[float](), 0.0
    for number, run in enumerate(runs):
        present = [(drive, value) for drive, value in enumerate(run[::stride]) if value is not None]
        known = sorted(value - own[drive] for drive, value in present if counts[drive])
        last_seen |= {drive: number for drive, _value in present}
        recent = sum(map((number - RECENT_RUNS).__lt__, last_seen.values()))
        is_fleet = len(present) >= max(FEWEST_IN_A_FLEET, FLEET_SHARE * recent)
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
