from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import (
    BINS,
    Histogram,
    bin_of,
    midpoint_ns,
)
from hypothesis import given
from hypothesis import strategies as st

from support.builders import histogram
from support.strategies import fleets, latencies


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
