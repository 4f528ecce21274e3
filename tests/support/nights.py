"""Seeded fleets over many nights, as the logarithms that the search for changes takes."""

import math
import random

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.fleet_changes import find_changes

BODY, TAIL = (0.02, math.log(1.05)), (0.2, math.log(1.2))  # The noise between nights, and the least change.
SERIES = 200 * 5 * 4  # Drives, points and figures.


def nights(seed, drives=200, count=180, noise=0.02, missed=0.05, fleet_step=(90, 0.1), draw=None, **effects):
    """Each effect is named after its drive, as in d7=lambda night: 0.1."""
    chance = random.Random(seed)
    levels = [chance.gauss(9, 0.05) for _drive in range(drives)]
    draw = draw or (lambda chance, _drive: chance.gauss(0, 1))
    runs = [
        [
            None if chance.random() < missed else level + common + noise * draw(chance, drive)
            for drive, level in enumerate(levels)
        ]
        for night in range(count)
        for common in [fleet_step[1] * (night >= fleet_step[0])]
    ]
    for name, effect in effects.items():
        for night, run in enumerate(runs):
            if run[int(name[1:])] is not None:
                run[int(name[1:])] += effect(night)
    return runs


def step(night, factor):
    return lambda now: math.log(factor) * (now >= night)


def drift(night, share=0.005):
    return lambda now: math.log1p(share) * max(now - night + 1, 0)


def changes(runs, least=BODY[1], series=SERIES):
    return find_changes(runs, series, least).changes


def of_drives(runs, *how):
    return [each for each in changes(runs, *how) if each.drive is not None]
