"""Bounds, intervals and outliers, against a truth that is known. docs/statistics.md quotes what these print."""

import math
import random
from array import array
from collections import Counter
from dataclasses import replace
from statistics import NormalDist

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import PERCENTILES, rank_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.drive_result import DriveResult
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.outliers import find_outliers
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.traits import Traits
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.distribution import Distribution, summary_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import PERCENT, Figures
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.intervals import (
    sampling_intervals,
    widened_for_hosts,
)
from builders import histogram
from fleets import P4800X, READ_1, drive, finish, fleet, host, report_of, shaped, store, troubled_fleet
from hypothesis import given, settings
from hypothesis import strategies as st

ONE_POINT = {READ_1: P4800X[READ_1]}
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


@settings(max_examples=300)
@given(sources)
def test_bounds_contain_the_true_pooled_percentile(given_sources):
    pooled = Distribution.merged(
        summarised(values, {p: (true_percentile(values, p),) * 2 for p in listed}) for values, listed in given_sources
    )
    everything = [value for values, _listed in given_sources for value in values]
    for percent in PERCENTILES:
        low, high = pooled.percentile(percent)
        assert low <= true_percentile(everything, percent) <= high


@settings(max_examples=300)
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


def test_an_interval_is_at_least_a_bin_wide_and_open_where_the_samples_end(folder):
    (row,) = report_of(folder, host("a", drive("A", ONE_POINT, runtime_s=1)))["points"]
    low, high = row["interval_ns"]["p50"]
    assert low <= row["latency_ns"]["p50"] - 64 < row["latency_ns"]["p50"] + 64 <= high
    assert row["interval_ns"]["p99.999"][1] is None


def simulated(name, noise, slower=1, stalls=False):
    """Every figure varies by itself, which gives chance the most tries."""
    body = [slower * 9000 * noise.lognormvariate(0, 0.05)] * 2
    tails = [slower * ns * noise.lognormvariate(0, 0.2) for ns in (15e3, 25e3, 40e3, 60e3, 80e3, 90e3)]
    if stalls:  # One I/O in 2,000 is beyond p99.95.
        tails[2:] = [5e6] * 4
    percentiles = array("d", (value for value in body + tails for _end in range(4)))
    iops = 100_000 / slower * noise.lognormvariate(0, 0.05)
    figures = Figures(iops, 0, 30_000_000, 30_000_000, True, 0, 0, 0, percentiles)
    return DriveResult(name, name, figures, Traits({}, "", None, 0, [], False))


def test_1000_fleets_of_200_drives_and_five_points():
    assert len(PERCENT) == 8
    flagged = Counter()
    for seed in range(1000):
        noise, healthy_flagged, faulty_found = random.Random(seed), False, set()
        for _point in range(5):
            healthy = [simulated("healthy", noise) for _drive in range(200)]
            healthy_flagged |= bool(find_outliers(healthy))
            if not faulty_found >= {"slow", "stalling"}:
                faulty = [*healthy[2:], simulated("slow", noise, slower=2), simulated("stalling", noise, stalls=True)]
                faulty_found |= {each["host"] for each in find_outliers(faulty)}
        flagged.update(faulty_found - {"healthy"} | ({"healthy"} if healthy_flagged else set()))
    print(flagged)
    assert min(flagged["slow"], flagged["stalling"]) >= 990
    assert flagged["healthy"] < 20


def test_from_histograms_to_outliers_with_their_leads(folder):
    records = troubled_fleet(30, ONE_POINT)
    records[15]["system"]["kernel"] = "6.12.9"
    records[29]["drives"][0]["smart_after"]["media_errors"] = 3
    report = report_of(folder, *records)
    (row,) = report["points"]
    assert {each["host"]: each["leads"] for each in row["outliers"]} == {
        "node0010": ["link width x2 (peers: x4)"],
        "node0015": ["firmware E2010324 (peers: E2010475)", "kernel 6.12.9 (peers: 6.1.0-28-amd64)"],
        "node0029": [
            "temperature 71 C (peers: 38 C)",
            "media errors 3 (peers: 0)",
            "throttled for 140 s during the run",
            "new media errors: 3",
        ],
    }
    assert row["outliers"][0]["reason"].startswith("p99.99 5014 us (peers: 2")
    assert [each["host"] for each in report["attention"]] == ["node0029", "node0015", "node0010"]
    assert (report["verdict"], report["failed_hosts"]) == ("fail", ["node0029"])  # For its errors, not as an outlier.


@pytest.mark.parametrize(
    ("peers", "slower", "flagged"), [(2, 1.9, False), (2, 2.1, True), (7, 1.5, False), (8, 1.5, True)]
)
def test_with_few_peers_a_drive_must_be_twice_as_bad(folder, peers, slower, flagged):
    report = report_of(
        folder, *fleet(peers, figures=ONE_POINT, tails=0), host("x", drive("X", ONE_POINT, slower=slower))
    )
    assert [each["host"] for each in report["points"][0]["outliers"]] == ["x"] * flagged


def test_stalls_are_found_in_a_short_run_but_one_slow_io_is_not(folder):
    short = {"randread-4k-qd16": P4800X["randread-4k-qd16"]}
    records = [
        host(f"h{n}", drive("S", short, runtime_s=1, stalls=(n == 0) / 2000 + (n == 1) / 37_000)) for n in range(12)
    ]
    assert [each["host"] for each in report_of(folder, *records)["points"][0]["outliers"]] == ["h0"]


def test_drives_are_compared_within_their_group_and_each_group_has_its_figures(folder):
    records = [host(f"h{n}", drive(f"S{n}", ONE_POINT, slower=3 if n in (0, 1, 2) else 1)) for n in range(13)]
    assert len(finish(store(folder, *records))["points"][0]["outliers"]) == 3
    racks = {f"h{n}": {"rack": "old" if n < 2 else "new"} for n in range(12)}
    report = finish(folder, racks, fleet_report_group_by="rack")
    (row,) = report["points"]
    assert [each["host"] for each in row["outliers"]] == ["h2"]
    groups = [(each["value"], each["drives"], round(each["latency_ns"]["p50"], -3)) for each in row["groups"]]
    assert groups == [("new", 10, 9000), ("old", 2, 27_000), ("unset", 1, 9000)]
    assert "h12 S12: alone in its group, and so not tested as an outlier" in report["warnings"][-1]


def test_a_drives_share_of_the_tail_stands_beside_its_share_of_all(folder):
    records = [host(name, drive(name, ONE_POINT, stalls=(name == "d") / 100)) for name in "abcd"]
    (row,) = report_of(folder, *records)["points"]
    (first,) = row["tail_shares"]
    assert (first["host"], first["tail_share"], round(first["io_share"], 2)) == ("d", 1, 0.25)


@pytest.mark.parametrize(("others_too", "leads"), [(False, ["too few free cores"]), (True, [])])
def test_a_lack_of_cores_is_a_lead_only_if_it_sets_the_drive_apart(folder, others_too, leads):
    others = [host(name, drive(name, cpu_limited=others_too)) for name in "ab"]
    row = report_of(folder, *others, host("c", drive("c", slower=3, cpu_limited=True)))["points"][0]
    assert [(each["host"], each["leads"]) for each in row["outliers"]] == [("c", leads)]
