import math
import random
from fractions import Fraction

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import (
    BINS,
    PERCENTILES,
    Histogram,
    bin_of,
    midpoint_ns,
)
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.rows import build_row
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.distribution import Distribution
from builders import drive_record, histogram, record
from hypothesis import given
from hypothesis import strategies as st

latencies = st.lists(st.integers(0, 2**34 - 1) | st.integers(5_000, 20_000), min_size=1, max_size=60)
fleets = st.lists(latencies, min_size=1, max_size=8)


def rows(records):
    fleet = Fleet()
    for each in records:
        fleet.add(each)
    return [build_row(pool, {}).summary for pool in fleet.pools()]


def test_every_bin_holds_its_own_midpoint():
    assert [bin_of(midpoint_ns(index)) for index in range(BINS)] == list(range(BINS))
    assert midpoint_ns(BINS - 1) == 17112760320
    assert bin_of(10**12) == BINS - 1


@given(latencies)
def test_packing_loses_nothing(values):
    assert Histogram.unpacked(histogram(values).packed()) == histogram(values)


@given(fleets, st.randoms())
def test_neither_order_nor_grouping_changes_a_sum(samples, shuffler):
    parts = [histogram(values) for values in samples]
    while len(parts) > 1:
        shuffler.shuffle(parts)
        parts.append(parts.pop() + parts.pop())
    assert parts == [histogram([value for values in samples for value in values])]


@given(fleets, st.randoms())
def test_the_order_of_hosts_does_not_change_the_rows(samples, shuffler):
    records = [
        record(f"h{index}", drive_record(f"S{index}", values, model=shuffler.choice("AB")))
        for index, values in enumerate(samples)
    ]
    assert rows(records) == rows(shuffler.sample(records, len(records)))


@given(fleets)
def test_how_drives_are_spread_over_hosts_does_not_change_the_figures(samples):
    drives = [drive_record(f"S{index}", values) for index, values in enumerate(samples)]
    (together,) = rows([record("h", *drives)])
    (apart,) = rows([record(f"h{index}", drive) for index, drive in enumerate(drives)])
    for name in ("drives", "ios", "iops", "latency_ns", "equal_weights"):
        assert together[name] == apart[name]
    assert together["worst"]["p99_ns"] == apart["worst"]["p99_ns"]


@given(fleets)
def test_percentiles_are_within_a_bin_of_the_truth_and_never_outside_it(samples):
    everything = sorted(value for values in samples for value in values)
    merged = Distribution(sum(map(histogram, samples), Histogram()))
    for percent in PERCENTILES:
        (found,) = set(merged.percentile(percent))
        true = everything[math.ceil(Fraction(percent) * len(everything) / 100) - 1]
        assert abs(found - true) <= true / 128
        assert everything[0] <= found <= everything[-1]


def test_a_slow_drive_that_hides_in_the_pool_is_named_beside_it():
    noise = random.Random(1)
    fast = [drive_record(f"F{index}", [noise.randint(9000, 11000) for _ in range(5000)]) for index in range(4)]
    (row,) = rows([record("a", *fast), record("b", drive_record("SLOW", [900_000] * 50))])
    assert row["latency_ns"]["p99"] < 12_000
    assert row["worst"].items() >= {"host": "b", "drive": "SLOW", "p99_ns": 900_000}.items()
    assert row["equal_weights"]["latency_ns"]["p90"] == pytest.approx(900_000, rel=0.008)


@pytest.mark.parametrize(
    "difference",
    [
        {"model": "P3700"},
        {"engine": "pvsync2"},
        {"completion": "interrupt"},
        {"preconditioned": False},
        {"latency_kind": "completion"},
    ],
)
def test_only_like_is_pooled_with_like(difference):
    found = rows([record("a", drive_record("A", [1000])), record("b", drive_record("B", [2000], **difference))])
    assert [row["drives"] for row in found] == [1, 1]


def test_a_drive_in_use_is_never_pooled():
    used = (drive_record(name, [9000], in_use=["mounted"]) for name in "BC")
    found = rows([record("a", drive_record("A", [1000]), *used)])
    assert [(row["drives"], row["worst"]["drive"]) for row in found] == [(1, "A"), (1, "B"), (1, "C")]


@pytest.mark.parametrize(("count", "marked"), [(999, True), (1000, False)])
def test_a_percentile_with_under_ten_samples_beyond_it_is_marked(count, marked):
    (row,) = rows([record("a", drive_record("A", list(range(count))))])
    assert ("p99" in row["few_samples"]) is marked
    assert "p50" not in row["few_samples"]
