"""The saved output of spdk_nvme_perf and pmbench."""

import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import rank_of

from support.fleets import report_on
from support.paths import CORPUS, published
from support.reports import said
from support.stand_ins import pmbench
from support.tool_outputs import PERF, PERF_COMMAND, PMBENCH


@published
def test_the_published_perf_file(folder):
    (row,) = report_on(folder, CORPUS / "spdk-perf")["points"]
    assert (round(row["iops"]), row["latency_ns"]["min"], row["latency_ns"]["max"]) == (527_240, 96_530, 4_319_120)
    assert (row["drives"], row["bounds_ns"], row["latency_ns"]["p99"]) == (1, {}, None)


def test_perfs_histograms_merge_though_their_edges_differ(read):
    other = PERF.replace("9.969 -    10.031", "9.990 -    10.060").replace("core  2:  396039.60", "core  2:  396039.61")
    (row,) = read(PERF_COMMAND + PERF, PERF_COMMAND + other)["points"]
    assert (row["name"], row["direction"], row["engine"]) == ("randread-4k-qd4-j1", "read", "spdk_nvme_perf")
    assert (row["drives"], row["ios"], row["exact"]) == (2, 2 * 3_960_400, False)
    assert (row["bounds_ns"]["p99"], row["bounds_ns"]["p99.9"]) == ([10_000, 10_060], [19_938, 20_000])


def test_neither_a_failed_start_nor_dpdks_line_spoils_the_run_beside_it(read):
    failed, dpdk = f"{PERF_COMMAND}perf: errors occurred\n", "[ DPDK EAL parameters: perf -c 0x1 -w 0000:04:00.0 ]\n"
    (row,) = read(failed + PERF_COMMAND + dpdk + PERF + failed)["points"]
    assert row["name"] == "randread-4k-qd4-j1"


def test_perf_without_its_command_or_histogram_claims_neither(read):
    report = read(PERF.partition("Latency histogram")[0])
    (row,) = report["points"]
    assert (row["name"], row["direction"], row["bounds_ns"]["p99"]) == ("spdk_nvme_perf", "all", [10_031, 10_031])
    assert "no I/O count" in said(report)


def test_pmbenchs_bounds_hold_the_true_percentiles(read):
    noise = random.Random(1)
    hosts = [[int(noise.lognormvariate(middle, 1)) for _each in range(5000)] for middle in (6, 9, 10)]
    (row,) = read(*(pmbench.report(write=each) for each in hosts))["points"]
    every = sorted(each for latencies_ns in hosts for each in latencies_ns)
    assert (row["ios"], row["latency_kind"]) == (15_000, "access")
    assert row["latency_ns"]["mean"] == pytest.approx(sum(every) / len(every), abs=0.1)
    for percent in (50, 99, 99.9):
        low, high = row["bounds_ns"][f"p{percent}"]
        assert low <= every[rank_of(percent, len(every)) - 1] <= high < low * 17 / 16


def test_lines_that_a_terminal_padded_read_the_same(read):
    assert read(PMBENCH.replace("\n", "  \n"))["points"] == read(PMBENCH)["points"] != []


def test_pmbenchs_processes_add_their_rates_only_if_they_ran_together(read):
    def two(seconds_apart):
        (row,) = read("".join(pmbench.report(1e6, at, write=[9000] * 300) for at in (9, 9 + seconds_apart)))["points"]
        return row["iops"]

    assert (two(4), two(400)) == (2, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PERF.partition("Total")[0], "cut short"),
        (PERF.partition("   19.938")[0], "do not agree"),
        (PERF + "spdk_nvme_perf: errors occurred\n", "reported errors"),
        ("spdk_nvme_perf: errors occurred\n" + PERF, "reported errors"),
        (PERF_COMMAND + "Read completed with error (sct=2, sc=129)\n" + PERF, "reported errors"),
        (PERF_COMMAND.replace("-t 10", "-t 120") + PERF, "stopped after 10 of 120 s"),
        (PMBENCH.partition("Write:")[0], "cut short"),
        (PMBENCH.replace("Total samples: 3", "Total samples: 4"), "does not add up"),
        (PMBENCH + "Note: User interruption ended the benchmark", "interrupted"),
    ],
    ids=range(9),
)
def test_a_damaged_file_fails_with_its_cause(read, text, words):
    report = read(text)
    assert (report["verdict"], report["points"], words in said(report)) == ("fail", [], True)
