import os

import pytest

from support.fleets import report_on
from support.paths import CORPUS, published
from support.reports import p99, said


@published
@pytest.mark.parametrize(
    ("file", "rows", "expected", "words"),
    [
        ("fio-jsonplus/3.8-hostA-4k-read.json", 1, {"read-4k-qd1": 68_096}, ""),
        ("fio-jsonplus/3.8-hostB-4k-read.json", 1, {"read-4k-qd1": 138_240}, ""),
        ("fio-jsonplus/3.8-bssplit.json", 3, {"wdpc read": 18_743_296, "wdpc write": 31_850_496}, ""),
        ("fio-json/2.1.4-usec.json", 5, {"random_read_test": 3_728_000}, ""),
        ("fio-json/3.1-dup-keys.json", 1, {"randread-4k-qd1024-j16": 22_675_456}, ""),
        (
            "fio-json/3.16-randrw.json",
            3,
            {"randrw50-4k-qd128-j16 read": 392_167_424, "randrw50-4k-qd128-j16 write": 952_107_008},
            "",
        ),
        ("fio-json/3.26-windows-bom.json", 1, {"randwrite-4k-qd1": 264_192}, ""),
        ("fio-json/3.32-nvme-hipri-qd1.json", 1, {"write-4k-qd1": None}, "impossible"),
        ("fio-json/3.35-spdk-plugin.json", 1, {"randread-4k-qd40-j5": 104_960}, ""),
        ("fio-dirty/3.13-windows-errors-first.txt", 0, {}, "fiotest failed: fio reported error 42"),
        ("fio-dirty/3.35-rounded-down-notes.txt", 2, {"write-64k-qd1": 140_288, "write-8k-qd2": 21_888}, "ZNS Reset"),
        ("fio-dirty/3.36-sigint.txt", 0, {}, "fio was interrupted"),
        ("fio-text/2.21-nvme-polling.txt", 1, {"read-4k-qd128-j1": 900_000}, ""),
        ("fio-text/3.30-spdk-zns.txt", 8, {"write-512-qd1-1z1t": 129_000}, ""),
    ],
)
def test_the_published_files(folder, file, rows, expected, words):
    report = report_on(folder, CORPUS / file)
    assert (len(report["points"]), report["verdict"]) == (rows, "pass" if rows else "fail")
    assert {row["title"]: p99(row) for row in report["points"] if row["title"] in expected} == expected
    assert words in said(report)


@published
def test_two_published_hosts_pool(folder):
    (row,) = report_on(folder, CORPUS / "fio-jsonplus/*host?-*")["points"]
    assert (row["drives"], row["ios"], p99(row), row["exact"]) == (2, 1_203_694, 120_320, True)


@published
def test_total_latency_is_preferred_and_an_impossible_completion_latency_is_discarded(folder):
    rows = report_on(folder, CORPUS / "fio-json/3.32*", CORPUS / "fio-dirty/3.35*")["points"]
    assert {row["latency_kind"] for row in rows} == {"total"}
    assert [round(row["latency_ns"]["mean"]) for row in rows if row["name"] == "write-4k-qd1"] == [11_030]


def old_job(name, clat, **more):
    side = {"io_bytes": 4000, "bw": 4000, "iops": 1000, "runtime": 1000, "total_ios": 1000, "clat": clat}
    return {"fio version": "fio-2.16-12-gc3773-dirty", "jobs": [{"jobname": name, "groupid": 0, "read": side, **more}]}


@pytest.mark.parametrize("bins", [{"90": 900, "200": 100, "201": 0, "FIO_IO_U_PLAT_BITS": 6}, {"90": 900, "290": 100}])
def test_fio_2_has_its_bins_in_microseconds_by_index_or_by_value(read, bins):
    (row,) = read(old_job("old", {"min": 80, "max": 291, "mean": 110.0, "bins": bins}))["points"]
    assert (row["exact"], row["bytes_per_s"], row["latency_ns"]["mean"]) == (True, 4_096_000, 110_000)
    assert [row["latency_ns"][name] for name in ("p50", "p99")] == pytest.approx([90_000, 290_000], rel=0.008)


def test_fio_2s_text(read):
    text = """old: (g=0): rw=randread, bs=4K-4K/4K-4K/4K-4K, ioengine=libaio, iodepth=1
old: (groupid=0, jobs=1): err= 0: pid=7: Mon Jan  4 10:00:00 2016
  read : io=400000KB, bw=40000KB/s, iops=10000, runt= 10000msec
    clat (usec): min=70, max=2100, avg=95.50, stdev=10.00
    clat percentiles (usec):
     | 50.00th=[   92], 99.00th=[  151]
     issued    : total=r=100000/w=0/d=0, short=r=0/w=0/d=0
"""
    (row,) = read(text)["points"]
    assert (row["name"], row["ios"], row["bytes_per_s"], p99(row)) == ("randread-4k-qd1", 100_000, 40_960_000, 151_000)


def test_samples_in_the_last_bin_and_a_midpoint_above_the_maximum(read):
    latency = {"min": 1000, "max": 60 * 10**9, "mean": 10**9, "bins": {"1004": 90, "17112760320": 10}}
    document = {"jobs": [{"jobname": "j", "read": {"iops": 1, "runtime": 100_000, "clat_ns": latency}}]}
    assert p99(read(document)["points"][0]) == 17112760320
    latency.update(max=1001, mean=1000, bins={"1004": 100})
    assert p99(read(document)["points"][0]) == 1001


def test_what_is_no_readable_file_is_refused_without_reading_it(folder, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(10**11)
    report = report_on(folder, tmp_path / "pipe", tmp_path / "huge", tmp_path / "*.json")
    for cause in ("not a regular file", "larger than 100 MB", "*.json: no such file"):
        assert cause in said(report)
