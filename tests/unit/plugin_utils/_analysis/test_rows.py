import math
import random
from fractions import Fraction

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import PERCENTILES, Histogram
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.rows import build_row
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.distribution import Distribution
from hypothesis import given
from hypothesis import strategies as st

from support.builders import drive_record, histogram, record
from support.fleets import (
    ONE_POINT,
    drive,
    host,
    report_of,
)
from support.strategies import fleets


def rows(records):
    fleet = Fleet()
    for each in records:
        fleet.add(each)
    return [build_row(pool, {}).summary for pool in fleet.pools()]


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


def test_an_interval_is_at_least_a_bin_wide_and_open_where_the_samples_end(folder):
    (row,) = report_of(folder, host("a", drive("A", ONE_POINT, runtime_s=1)))["points"]
    low, high = row["interval_ns"]["p50"]
    assert low <= row["latency_ns"]["p50"] - 64 < row["latency_ns"]["p50"] + 64 <= high
    assert row["interval_ns"]["p99.999"][1] is None
