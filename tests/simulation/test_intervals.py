"""How often an interval covers a truth that is known. docs/statistics.md quotes what these print."""

import math
import random
from collections import Counter
from statistics import NormalDist

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.distribution import Distribution
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.intervals import (
    sampling_intervals,
    widened_for_hosts,
)

from support.builders import histogram
from support.fleets import (
    shaped,
)


@pytest.mark.parametrize("depth", [1, 16])
def test_a_drives_interval_covers_though_each_stall_delays_the_whole_queue(depth):
    noise, truth = random.Random(depth), 10_000 * math.exp(NormalDist().inv_cdf(0.99))
    covered = Counter()
    for _trial in range(300):
        one_of_each = histogram([round(10_000 * noise.lognormvariate(0, 1)) for _ in range(2000)])
        for name, independent in (("ours", 2000), ("as if independent", 2000 * depth)):
            ((low, high),) = sampling_intervals(Distribution(one_of_each * depth), [99], independent)
            covered[name] += (low <= truth <= high) / 300
    print(covered)
    assert 0.95 <= covered["ours"] < 0.995
    assert (covered["as if independent"] < 0.6) == (depth == 16)


@pytest.mark.parametrize("hosts", [3, 20])
def test_the_fleets_interval_allows_for_the_spread_between_hosts(hosts):
    noise = random.Random(hosts)
    scales = [math.exp(0.2 * NormalDist().inv_cdf((step + 0.5) / 200)) for step in range(200)]
    population = [Distribution(shaped(10**7, *(scale * us for us in (25, 25, 41, 81)))) for scale in scales]
    covered = Counter()
    for _trial in range(200):
        sections = noise.choices(population, k=hosts)
        pooled = Distribution.merged(sections)
        for percent in (50, 99.9):
            covered[percent, "truth"] = (
                covered[percent, "truth"] or Distribution.merged(population).percentile(percent)[0]
            )
            (narrow,) = sampling_intervals(pooled, [percent], pooled.count)
            for name, (low, high) in (
                ("ours", widened_for_hosts(narrow, pooled, percent, sections)),
                ("narrow", narrow),
            ):
                covered[percent, name] += (low <= covered[percent, "truth"] <= high) / 200
    print(covered)
    for percent in (50, 99.9):
        assert covered[percent, "ours"] >= 0.92
        assert covered[percent, "narrow"] < 0.4
