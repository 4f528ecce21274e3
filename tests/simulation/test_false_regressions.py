"""How often noise alone fails a run against its baseline. docs/statistics.md quotes what this prints."""

import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.against_baseline import findings_against
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.baseline import compare
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.findings import verdict_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet

from support.fleets import (
    MIX_16,
    P4800X,
    READ_1,
    drive,
    host,
)
from support.sizes import sized


@pytest.mark.parametrize("hosts", [1, 2, 3, 12])
def test_noise_alone_is_seldom_called_a_regression(hosts):
    """Each point of each drive varies from run to run by 2% in the body and 20% in the tail."""
    noise, pure = random.Random(hosts), [name for name in P4800X if name != MIX_16]
    shelf = {
        name: [
            drive("S", {name: P4800X[name]}, slower=noise.lognormvariate(0, 0.02), tail=noise.lognormvariate(0, 0.2))
            for _ in range(100)
        ]
        for name in pure
    }

    def run():
        result = Fleet()
        for number in range(hosts):
            steps = [noise.choice(shelf[name])["steps"][0] for name in pure]
            result.add(host(f"h{number}", {**shelf[READ_1][0], "steps": steps}))
        return result

    def fails():
        before, now = run(), run()
        manifest = {"expected": list(now.hosts), "excluded": []}
        return verdict_of(findings_against(compare(before, now), before, now, before.hosts, manifest)) == "fail"

    trials = sized(60, 300)
    alarms = sum(fails() for _trial in range(trials))
    print(alarms)
    assert alarms <= 0.01 * trials
