"""Bounds on percentiles, against a truth that is known."""

import math
from dataclasses import replace

from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import PERCENTILES, rank_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.distribution import Distribution, summary_of
from hypothesis import given, settings
from hypothesis import strategies as st

from support.builders import histogram
from support.sizes import sized

LISTED = (1.0, 10.0, 50.0, 70.0, 90.0, 95.0, 99.0, 99.5, 99.9)
samples = st.lists(st.integers(1, 2**33) | st.integers(5_000, 9_000), min_size=1, max_size=300).map(sorted)
sources = st.lists(st.tuples(samples, st.sets(st.sampled_from(LISTED))), min_size=1, max_size=5)


def true_percentile(values, percent):
    return sorted(values)[rank_of(percent, len(values)) - 1]


def summarised(values, figures, rounding_ns=0):
    least, most = (end - end % (rounding_ns or 1) for end in (values[0], values[-1]))
    return Distribution(
        summaries=(summary_of(len(values), least, sum(values) / len(values), most, figures, rounding_ns),)
    )


@settings(max_examples=sized(60, 300))
@given(sources)
def test_bounds_contain_the_true_pooled_percentile(given_sources):
    pooled = Distribution.merged(
        summarised(values, {p: (true_percentile(values, p),) * 2 for p in listed}) for values, listed in given_sources
    )
    everything = [value for values, _listed in given_sources for value in values]
    for percent in PERCENTILES:
        low, high = pooled.percentile(percent)
        assert low <= true_percentile(everything, percent) <= high


@settings(max_examples=sized(60, 300))
@given(sources, samples, st.sampled_from([1, 1000, 1_000_000]))
def test_bounds_on_fios_binned_and_rounded_figures_contain_the_exact_merge(given_sources, with_histogram, unit_ns):
    exacts, parts = [Distribution(histogram(with_histogram))], [Distribution(histogram(with_histogram))]
    for values, listed in given_sources:
        own = Distribution(histogram(values))
        unclamped = Distribution(replace(own.histogram, min_ns=0, max_ns=2**40))
        printed = {p: math.ceil(unclamped.percentile(p)[0] / unit_ns) * unit_ns for p in listed}
        exacts.append(own)
        parts.append(summarised(values, {p: (value - unit_ns + 1, value) for p, value in printed.items()}, unit_ns))
    exact, pooled = Distribution.merged(exacts), Distribution.merged(parts)
    for percent in PERCENTILES:
        low, high = pooled.percentile(percent)
        assert low <= exact.percentile(percent)[0] <= high


@given(st.lists(st.lists(st.integers(1, 127), min_size=1, max_size=200).map(sorted), min_size=2, max_size=4))
def test_each_bound_is_reached_by_samples_that_fit_every_figure(fleet_samples):
    pooled, lowest, highest = Distribution(), [], []
    for values in fleet_samples:
        pooled = Distribution.merged(
            [pooled, summarised(values, {p: (true_percentile(values, p),) * 2 for p in LISTED})]
        )
        known = {0, len(values) - 1, *(rank_of(p, len(values)) - 1 for p in LISTED)}
        lowest += [values[max(each for each in known if each <= place)] for place in range(len(values))]
        highest += [values[min(each for each in known if each >= place)] for place in range(len(values))]
    for percent in PERCENTILES:
        assert pooled.percentile(percent) == (true_percentile(lowest, percent), true_percentile(highest, percent))
