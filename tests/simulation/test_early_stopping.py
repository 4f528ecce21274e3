"""The rule for ending a point early, on drives with the P4800X's published figures and bursts of stalls."""

import math
import random
from statistics import median

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.certainty import BLOCKS, LOOKS, Block, is_decided
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import Histogram, bin_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import limits_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.early_stopping import add_limits

from support.builders import inputs, matrix, plan, target
from support.fleets import OPTANE, P4800X, shaped
from support.sizes import sized

RUNTIME_S, FIO_START_S = 300, 0.5
BLOCK_S = RUNTIME_S / BLOCKS
FAST, SLOW = bin_of(10_000), bin_of(5_000_000)


@pytest.fixture(scope="module")
def steps():
    the_plan = plan([target(OPTANE)], matrix(fio_matrix_suites=["spec"]))
    add_limits(the_plan, limits_of({"a": inputs(fleet_report_spec="p4800x")}))
    return the_plan["steps"]


def poisson(chance, mean):
    count, passed = 0, chance.expovariate(1)
    while passed < mean:
        count, passed = count + 1, passed + chance.expovariate(1)
    return count


def run(chance, step, iops, mean_ns, beyond_share, burst):
    """A whole point's blocks. Stalls come in bursts of `burst` on average, and each holds up all I/Os in flight."""
    depth, blocks, drift = sum(step["workload"]["depths"]), [], chance.gauss(0, 0.003)
    for _block in range(BLOCKS):
        drift = 0.5 * drift + chance.gauss(0, 0.0026)  # With the next line, 1% from one second to the next.
        speed = 1 + drift + chance.gauss(0, 0.0055)
        ios = round(iops * BLOCK_S * speed)
        bursts = poisson(chance, ios * beyond_share / depth / burst)
        stalls = sum(1 + int(math.log(1 - chance.random()) / math.log(1 - 1 / burst)) for _burst in range(bursts))
        latencies = Histogram.of({FAST: ios - depth * stalls, SLOW: depth * stalls}, 10_000, mean_ns / speed, 5_000_000)
        blocks.append({step["limits"][0]["directions"][0]: Block(BLOCK_S, 4096 * ios, latencies)})
    return blocks


def ends_at(step, blocks):
    depth = sum(step["workload"]["depths"])
    ends = (round(share * BLOCKS) for share in LOOKS)
    return next((end for end in ends if all(is_decided(each, blocks[:end], depth) for each in step["limits"])), BLOCKS)


def holds(step, iops, mean_ns, beyond_share):
    figures = {"iops": iops, "mean_ns": mean_ns}
    return all(
        (limit["min"] or 0) <= figures[limit["metric"]] <= (limit["max"] or math.inf)
        if limit["metric"] in figures
        else beyond_share <= 1e-5
        for limit in step["limits"]
    )


def figures_of(blocks):
    latencies = sum((block.latencies for each in blocks for block in each.values()), Histogram())
    count = latencies.count
    return count / BLOCK_S / len(blocks), latencies.total_ns / count, latencies.count_above(FAST) / count


def published(step):
    iops, *latencies_us = P4800X[step["name"]]
    limit_ns = next((limit["max"] for limit in step["limits"] if limit["metric"] == "p99.999_ns"), 10**9)
    return iops, 1000 * latencies_us[0], shaped(10**12, *latencies_us).count_above(bin_of(int(limit_ns))) / 1e12


def test_a_drive_with_the_published_figures_passes_in_a_fifth_of_the_time(steps):
    chance, lengths_s, truths = random.Random(22), [], list(map(published, steps))
    for _drive in range(sized(30, 300)):
        points = [run(chance, step, *truth, burst=3) for step, truth in zip(steps, truths, strict=True)]
        ends = list(map(ends_at, steps, points))
        segments = sum(1 + sum(share * BLOCKS < end - 0.5 for share in LOOKS) for end in ends)
        lengths_s.append(BLOCK_S * sum(ends) + FIO_START_S * segments)
        for step, blocks, end in zip(steps, points, ends, strict=True):
            assert holds(step, *figures_of(blocks[:end])) or not holds(step, *figures_of(blocks))
    within = sum(length_s <= 300 for length_s in lengths_s) / len(lengths_s)
    print(f"The spec suite takes {median(lengths_s):.0f} s; {within:.0%} of the drives need at most 5 minutes")
    assert median(lengths_s) <= 300


@pytest.mark.parametrize("burst", [3, 10])
def test_near_the_limits_hardly_more_verdicts_are_wrong_than_in_full(steps, burst):
    """Each drive is near the limits at one point: within 4% in IOPS and mean, and 3 times in its stalls."""
    chance, count, wrong, used = random.Random(burst), sized(1000, 3000), [0, 0], 0
    for _drive in range(count):
        step = chance.choice(steps)
        ends = {limit["metric"]: limit["min"] or limit["max"] for limit in step["limits"]}
        iops, mean_ns, _share = published(step)
        truth = (
            ends.get("iops", iops) * chance.uniform(0.98, 1.04),
            ends.get("mean_ns", mean_ns) * chance.uniform(0.96, 1.02),
            1e-5 * 3 ** chance.uniform(-1, 1),
        )
        blocks = run(chance, step, *truth, burst)
        used += (end := ends_at(step, blocks))
        for index, own in enumerate((blocks, blocks[:end])):
            wrong[index] += holds(step, *figures_of(own)) != holds(step, *truth)
    print(f"Bursts of {burst}: {wrong[1]} of {count} wrong, against {wrong[0]}, in {used / count:.0f}% of the time")
    assert wrong[0] > 0 and used < 0.9 * BLOCKS * count
    assert (wrong[1] - wrong[0]) / count <= 0.01
