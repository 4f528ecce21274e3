"""How often a faulty or a healthy drive is called an outlier. docs/statistics.md quotes what this prints."""

import random
from array import array
from collections import Counter

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.drive_facts import DriveFacts
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.drive_result import DriveResult
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.outliers import find_outliers
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import PERCENT, Figures

from support.sizes import sized


def simulated(name, noise, slower=1, stalls=False):
    """Every figure varies by itself, which gives chance the most tries."""
    body = [slower * 9000 * noise.lognormvariate(0, 0.05)] * 2
    tails = [slower * ns * noise.lognormvariate(0, 0.2) for ns in (15e3, 25e3, 40e3, 60e3, 80e3, 90e3)]
    if stalls:  # One I/O in 2,000 is beyond p99.95.
        tails[2:] = [5e6] * 4
    percentiles = array("d", (value for value in body + tails for _end in range(4)))
    iops = 100_000 / slower * noise.lognormvariate(0, 0.05)
    figures = Figures(iops, 0, 30_000_000, 30_000_000, True, 0, 0, 0, percentiles)
    return DriveResult(name, name, figures, DriveFacts({}, "", None, 0, [], False))


def test_in_fleets_of_200_drives_and_five_points_the_faulty_are_found_and_the_healthy_seldom():
    assert len(PERCENT) == 8
    flagged, fleets = Counter(), sized(100, 1000)
    for seed in range(fleets):
        noise, healthy_flagged, faulty_found = random.Random(seed), False, set()
        for _point in range(5):
            healthy = [simulated("healthy", noise) for _drive in range(200)]
            healthy_flagged |= bool(find_outliers(healthy))
            if not faulty_found >= {"slow", "stalling"}:
                faulty = [*healthy[2:], simulated("slow", noise, slower=2), simulated("stalling", noise, stalls=True)]
                faulty_found |= {each["host"] for each in find_outliers(faulty)}
        flagged.update(faulty_found - {"healthy"} | ({"healthy"} if healthy_flagged else set()))
    print(flagged)
    assert min(flagged["slow"], flagged["stalling"]) >= 0.99 * fleets
    assert flagged["healthy"] < 0.02 * fleets
