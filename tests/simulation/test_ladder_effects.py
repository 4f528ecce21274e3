"""How often a ladder shows an effect that is real, or is not. docs/statistics.md quotes what these print."""

import math
import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.ladder import NO_EFFECT, judge

from support.sizes import sized

LADDERS = sized(100, 1000)
RUNGS = ["stock", *"abcdefg", "stock-again"]


def simulate(noise, hosts, change=lambda _rung: 0, spread=lambda _rung: 0.01, points=2, luck=0):
    levels = [noise.gauss(0, 0.3) for _host in range(hosts)]
    lucks = [[noise.gauss(0, luck) for _rung in RUNGS] for _host in range(hosts)]
    logs = {
        (f"p{point}", metric): {
            rung: {
                (f"h{n}", "d"): [
                    level + lucks[n][index] + change(index) + noise.gauss(0, spread(index)) for _ in range(5)
                ]
                for n, level in enumerate(levels)
            }
            for index, rung in enumerate(RUNGS)
        }
        for point in range(points)
        for metric in ("mean_ns", "p99.999_ns", "iops")
    }
    return {
        (each["rung"], each["point"], each["metric"]): each["result"]
        for each in judge(RUNGS, logs)
        if each["result"] != NO_EFFECT
    }


@pytest.mark.parametrize(("hosts", "uneven"), [(1, False), (1, True), (3, False), (8, False)])
def test_of_ladders_with_no_real_effect_at_most_7_percent_show_any(hosts, uneven):
    noise = random.Random(hosts)
    shown = sum(
        bool(simulate(noise, hosts, spread=lambda rung: 0.05 * (1 + 3 * uneven * (rung % 2)))) for _ in range(LADDERS)
    )
    print(shown)
    assert shown <= 0.07 * LADDERS


@pytest.mark.parametrize(("hosts", "points"), [(1, 2), (1, 5), (2, 2), (6, 2)])
def test_a_gain_of_10_percent_under_1_percent_of_noise_is_found(hosts, points):
    noise = random.Random(hosts)
    ladders = (
        simulate(noise, hosts, lambda rung: math.log(1.1) * (3 <= rung < 8), points=points) for _ in range(LADDERS)
    )
    found = sum(each.get(("c", "p0", "iops")) == "better" for each in ladders)
    print(found)
    assert found >= 0.95 * LADDERS


@pytest.mark.parametrize(("hosts", "most"), [(1, 40), (2, 30), (3, 21), (6, 21)])
def test_luck_that_holds_for_a_whole_rung_is_seldom_taken_for_an_effect(hosts, most):
    noise = random.Random(hosts)
    shown = sum(bool(simulate(noise, hosts, luck=0.02)) for _ in range(300))
    print(shown)
    assert shown <= most


def test_drift_is_shown_and_is_not_taken_for_the_steps_effects():
    found = simulate(random.Random(1), 1, lambda rung: 0.05 * rung, lambda _rung: 0.002)
    assert {rung for rung, _point, _metric in found} == {"stock-again"}
