import gzip
import json
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._common import file_content
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._readers.fio_text import read_fio_text
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.distribution import Distribution

from support.builders import histogram
from support.commands import sh, until
from support.fleets import report_on
from support.real_fio import JOB, READ
from support.reports import p99, said


def ios(text, direction="read"):
    return sum(job[direction]["lat_ns"]["N"] for job in json.loads(text)["jobs"])


def test_every_form_of_one_run_agrees_with_fio(clean, read):
    (job,) = json.loads(clean["json+"])["jobs"]
    latency = job["read"]["lat_ns"]
    own = min(latency["percentile"]["99.000000"], latency["max"])
    for form, text in clean.items():
        (row,) = read(text)["points"]
        assert (row["name"], row["latency_kind"], row["ios"]) == ("randread-4k-qd4-j1", "total", latency["N"])
        assert row["exact"] == (form in ("json+", "both"))
        assert row["iops"] == pytest.approx(job["read"]["iops"], rel=1e-6)
        assert row["bytes_per_s"] == pytest.approx(job["read"]["bw_bytes"], rel=0.01)
        assert p99(row) == pytest.approx(own, abs=1000 * (form == "text"))
        assert (row["latency_ns"]["p99"] is None) != row["exact"]


@pytest.mark.parametrize("form", ["json+", "json", "text"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: gzip.compress(text.encode()),
        lambda text: gzip.compress(text.encode("utf-16")),
        lambda text: f'\x1b[32mme@box\x1b[0m:~$ fio {{"x}} caf\xe9.fio\nnote: {{"a": 1}}\n{text}me@box:~$ '.encode(
            "latin-1"
        ),
        lambda text: text + text,
    ],
    ids=["crlf", "bom", "utf-16", "utf-16-no-bom", "gzip", "gzip-utf-16", "prompt", "pasted-twice"],
)
def test_however_it_was_saved_it_reads_the_same(clean, read, form, save):
    report = read(save(clean[form]))
    assert (report["verdict"], report["points"]) == ("pass", read(clean[form])["points"])


def test_text_beside_the_json_becomes_a_warning(clean, read):
    assert "text outside the JSON: a notice nobody has seen" in said(
        read("a notice nobody has seen\n" + clean["json+"])
    )


def test_a_file_counts_once_however_often_it_is_named_or_copied(clean, folder, tmp_path):
    for name in ("a.json", "copy of a.json"):
        (tmp_path / name).write_text(clean["json+"])
    report = report_on(folder, tmp_path / "a.json", tmp_path / "*.json", tmp_path)
    assert [(row["drives"], row["ios"]) for row in report["points"]] == [(1, ios(clean["json+"]))]
    assert (report["verdict"], report["hosts"]["expected"]) == ("pass", 1)


@pytest.mark.parametrize("form", ["json+", "normal"])
def test_status_reports_count_by_the_last_and_appended_runs_all_count(fio, read, form):
    first, second = (fio(*READ, "--runtime=700ms", "--status-interval=100ms", form=form) for _run in range(2))
    counts = [re.findall(r'"read" : .*?"total_ios" : (\d+)|total=(\d+)', each, re.DOTALL) for each in (first, second)]
    assert min(map(len, counts)) > 1
    finals = [int("".join(each[-1])) for each in counts]
    for text, expected in (
        (first, finals[0]),
        (first + first, finals[0]),
        (first + second, sum(finals)),
        (second + first, sum(finals)),
    ):
        (row,) = read(text)["points"]
        assert (row["ios"], row["drives"]) == (expected, 1)
    assert min(finals) / 1.5 < row["iops"] < max(finals) / 0.65


@pytest.mark.parametrize("form", ["json+", "normal"])
@pytest.mark.parametrize(
    "more", [(), ("--group_reporting",), ("--unified_rw_reporting=both",), ("--unified_rw_reporting=mixed",)]
)
def test_jobs_of_one_workload_add_up_and_each_io_counts_once(fio, read, form, more):
    both = fio(*more, "--name=m", "--rw=randrw", "--rwmixread=70", "--numjobs=4", "--iodepth=4", form="normal,json+")
    start, end = both.index("\n{") + 1, both.rindex("\n}") + 3
    sides = ("mixed",) if "mixed" in "".join(more) else ("read", "write")
    report = read(both[start:end] if form == "json+" else both[:start] + both[end:])
    row = report["points"][0]
    assert (row["direction"], row["drives"], row["ios"]) == (
        "all",
        1,
        sum(ios(both[start:end], each) for each in sides),
    )
    # Text that lumps the directions together does not show the mix.
    assert row["name"] == ("m" if (form, sides) == ("normal", ("mixed",)) else "randrw70-4k-qd16")


def test_priorities_repeat_their_parent(fio, read):
    text = fio(*READ, "--cmdprio_percentage=50", "--cmdprio_class=2", "--cmdprio=1")
    assert '"prios"' in text
    assert read(text)["points"][0]["ios"] == ios(text)


def test_different_workloads_stay_apart_whatever_their_names(fio, read):
    again = ("--name=r", "--stonewall", "--rw=randread")
    text = fio(*READ, *again, "--bs=8k", *again, "--direct=0", *again, "--rate_iops=500")
    assert [row["name"] for row in read(text)["points"]] == [
        "randread-4k-qd1-direct=1",
        "randread-8k-qd1",
        "randread-4k-qd1",
        "randread-4k-qd1-direct=1-rate_iops=500",
    ]


@pytest.mark.parametrize("form", ["json+", "normal"])
def test_a_group_of_unlike_jobs_goes_by_its_job_name(fio, read, form):
    text = fio("--group_reporting", *READ, "--name=big", "--rw=randread", "--bs=64k", form=form)
    assert [row["name"] for row in read(text)["points"]] == ["r"]


def test_options_of_several_global_sections_are_not_guessed(fio, read):
    text = fio("--bs=4k", *READ, "--name=global", "--bs=8k", "--name=s", "--stonewall", "--rw=randread")
    assert [row["name"] for row in read(text)["points"]] in (["r", "s"], ["randread-4k-qd1", "randread-8k-qd1"])


def test_completion_and_total_latency_are_never_pooled(fio, read):
    rows = read(fio(*READ), fio(*READ, "--lat_percentiles=1"), fio(*READ, "--gtod_reduce=1"))["points"]
    rows.sort(key=lambda row: row["latency_kind"])
    assert [(row["latency_kind"], row["drives"]) for row in rows] == [("completion", 1), ("none", 1), ("total", 1)]
    assert (set(rows[1]["latency_ns"].values()), rows[1]["iops"] > 0) == ({None}, True)


@pytest.mark.parametrize(
    ("unit", "printed", "true_ns"),
    [
        ("nsec", ("831", "8282.5k"), (831, 8_282_459)),
        ("nsec", ("831", "8282.5k"), (831, 8_282_549)),
        ("usec", ("41", "1195.4K"), (41_000, 1_195_310_000)),  # fio 2 rounds the decimal up.
        ("nsec", ("8282.5k", "8282.5k"), (8_282_451, 8_282_549)),
        ("nsec", ("9999.9k", "10000k"), (9_999_860, 9_999_970)),
        ("usec", ("41", "1195.4k"), (41_999, 1_195_351_000)),
    ],
)
def test_bounds_allow_for_the_rounding_of_a_figure_in_thousands(clean, unit, printed, true_ns):
    line = f" clat ({unit}): min={printed[0]}, max={printed[1]},"
    without_percentiles = re.sub(r".*th=\[.*\n", "", clean["text"])
    (run,) = read_fio_text(re.sub(r" clat \(.sec\): min=.*?, max=.*?,", line, without_percentiles)).runs
    alone = Distribution(summaries=(run.jobs[0].directions["read"].latencies["completion"].summary,))
    exact = Distribution(histogram(true_ns))
    for (low, high), (true, _same) in zip(alone.at_ranks([1, alone.count]), exact.at_ranks([1, 2]), strict=True):
        assert low <= true <= high


def test_sources_with_and_without_histograms_give_bounds_around_the_exact_merge(fio, read):
    first, second = (fio(*READ, form="normal,json+") for _run in range(2))
    (exact,) = read(first, second)["points"]
    (row,) = read(first, second[: second.index("\n{")] + second[second.rindex("\n}") + 2 :])["points"]
    assert (row["exact"], row["drives"], row["latency_ns"]["p99"]) == (False, 2, None)
    for name, (low, high) in row["bounds_ns"].items():
        assert low <= exact["latency_ns"][name] <= high
    assert len(row["bounds_ns"]) == 8


def test_absent_percentiles_are_never_zero(clean, read):
    (row,) = read(re.sub(r'("\d+\.\d{6}" : )\d+', r"\g<1>0", clean["json"]))["points"]
    assert (row["bounds_ns"], row["latency_ns"]["p99"], row["worst"]["p99_ns"]) == ({}, None, None)


def test_early_fio_3_prints_total_latency_under_completion_latency(clean, read):
    document = json.loads(clean["json"])
    side = document["jobs"][0]["read"]
    side["clat_ns"]["percentile"] = side["lat_ns"].pop("percentile")
    assert read(document)["points"] == read(clean["json"])["points"]


@pytest.mark.parametrize("form", ["json+", "normal"])
def test_a_failed_job_is_named_and_the_good_one_counts(fio, read, form):
    failing = ("--name=bad", "--stonewall", "--rw=read", "--verify=md5")
    command = [
        "fio",
        f"--output-format={form}",
        f"--filename={fio.scratch}",
        "--verify_state_save=0",
        *JOB,
        *READ,
        *failing,
    ]
    report = read(subprocess.run(command, capture_output=True, text=True, check=False).stdout)
    assert (report["verdict"], [row["name"] for row in report["points"]]) == ("fail", ["randread-4k-qd1"])
    assert "bad failed: fio reported error 84" in said(report)


@pytest.mark.parametrize("form", ["json+", "normal"])
def test_an_interrupted_job_is_left_out_and_the_one_before_it_counts(fio, read, tmp_path, form):
    second = ("--name=long", "--stonewall", "--runtime=600", "--bs=8k", f"--exec_prerun=touch {tmp_path}/begun")
    command = ["fio", f"--output-format={form}", f"--filename={fio.scratch}", "--thread", *JOB, *READ, *second]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        until((tmp_path / "begun").exists)
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        report = read(process.communicate()[0])
    assert [row["name"] for row in report["points"]] == ["randread-4k-qd1"]
    assert "long failed: fio was interrupted" in said(report)


@pytest.mark.parametrize("form", ["json+", "normal"])
def test_client_and_server_give_a_host_each_and_no_all_clients(fio, read, tmp_path, form):
    job = tmp_path / "job.fio"
    job.write_text("\n".join(["[r]", "rw=randread", f"filename={fio.scratch}", *(each[2:] for each in JOB)]))
    servers, clients = [], []
    try:
        for address in ("127.0.0.1", "127.0.0.2"):
            with socket.socket() as free:
                free.bind((address, 0))
                where = f"ip:{address},{free.getsockname()[1]}"
                listening = f"{socket.inet_aton(address)[::-1].hex()}:{free.getsockname()[1]:04x} 00000000:0000 0a"
            servers.append(subprocess.Popen(["fio", f"--server={where}"], stdout=subprocess.DEVNULL))
            until(lambda listening=listening: listening in Path("/proc/net/tcp").read_text().lower())
            clients += [f"--client={where}", job]
        text = sh("fio", f"--output-format={form}", *clients)
    finally:
        for server in servers:
            server.kill()
            server.wait()
    report = read(text)
    *own, together = (
        int("".join(each)) for each in re.findall(r'"read" : .*?"total_ios" : (\d+)|total=(\d+)', text, re.DOTALL)
    )
    assert [(row["name"], row["drives"], row["ios"]) for row in report["points"]] == [("randread-4k-qd1", 2, together)]
    assert len(own) == 2
    assert sorted(report["systems"]) == (["127.0.0.1", "127.0.0.2"] if form == "json+" else ["host0#1", "host0#2"])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _text: "", "it is empty"),
        (lambda _text: "Dear colleague,\n", "or pmbench. It begins: Dear colleague,"),
        (lambda text: text[: len(text) // 2], "cut short or damaged at line"),
        (lambda text: gzip.compress(text.encode())[:-20], "damaged gzip"),
        (lambda _text: gzip.compress(bytes(file_content.LARGEST_BYTES + 1), 1), "unpacks to more than 100 MB"),
        (lambda _text: '{"jobs":' + "[" * 30 + "]" * 30 + "}", "nested more than 20 deep"),
        (lambda _text: '{"jobs":' * 100_000, "nested more than 20 deep"),
        (lambda _text: '{"a" ' * 100_000, "pieces of broken JSON"),
        (lambda text: re.sub(r'"iops" : [\d.]+', '"iops" : NaN', text), "not a number that fio gives"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause_and_the_rest_are_reported(clean, read, spoil, cause):
    report = read(clean["text"], spoil(clean["json+"]))
    (missing,) = report["hosts"]["missing"]
    assert (report["verdict"], missing["host"], len(report["points"])) == ("fail", "host1", 1)
    assert cause in missing["reason"]


def test_a_run_that_was_cut_short_does_not_hide_the_next_in_the_file(fio, clean, read):
    report = read(fio(*READ)[:3000] + clean["json+"])
    assert (report["verdict"], report["points"][0]["ios"]) == ("fail", ios(clean["json+"]))


def test_files_with_one_name_are_told_apart_by_their_folders(fio, folder, tmp_path):
    for name in ("old/a/fio.json", "old/b/fio.json", "old/c.json.gz", "old/.hidden"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(fio(*READ))
    assert sorted(report_on(folder, tmp_path / "old")["systems"]) == ["a/fio", "b/fio", "c"]


def test_a_point_that_is_renamed_for_another_file_still_meets_its_limits(fio, read):
    limits = [{"point": "randread-4k-qd1", "metric": "iops", "min": 10**9}]
    report = read(fio(*READ), fio(*READ, "--direct=0"), fleet_report_limits=limits)
    assert (len(report["points"]), [check["result"] for check in report["checks"]]) == (2, ["fail"] * 2)


@pytest.mark.parametrize(
    ("option", "depth"), [("--wait_for=r", 1), ("--startdelay=300ms", 1), ("--stonewall", 1), ("--new_group=1", 2)]
)
def test_only_jobs_that_ran_together_add_their_rates(fio, read, option, depth):
    output = json.loads(fio(*READ, "--name=s", "--rw=randread", option))
    (row,) = read(output)["points"]
    reads = [job["read"] for job in output["jobs"]]
    in_turn = 1000 * sum(each["total_ios"] for each in reads) / sum(each["runtime"] for each in reads)
    iops = sum(each["iops"] for each in reads) if depth == 2 else in_turn
    assert (row["name"], row["iops"]) == (f"randread-4k-qd{depth}", pytest.approx(iops, rel=0.001))


def test_a_reader_beside_a_writer_is_not_pooled_with_one_alone(fio, read):
    rows = read(fio(*READ), fio(*READ, "--name=w", "--rw=write"))["points"]
    assert {row["name"] for row in rows} == {"randread-4k-qd1", "randread-4k-qd1-beside=write", "write-4k-qd1"}


def test_text_that_lacks_a_job_which_it_announced_fails(fio, read):
    text = fio(*READ, "--name=w", "--rw=write", "--stonewall", form="normal")
    for cut in (text[: text.index("w: (groupid")], text + text[: text.index("r: (groupid")]):
        report = read(cut)
        assert (report["verdict"], "has no result for it" in report["reasons"][0]) == ("fail", True)
