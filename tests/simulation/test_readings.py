"""Varied job files, run by real fio. Each output format is read, and held to fio's own log of every I/O."""

import math
import random
import re

import pytest

from support.commands import sh
from support.reports import said
from support.sizes import sized

SIDES = ("read", "write")


def job_file(chance):
    """The text, and for each section whether it runs alone."""
    lines = ["[global]", "filename=data", "size=2m", f"direct={chance.choice('1110')}", "log_offset=1"]
    lines += chance.sample(["group_reporting", "lat_percentiles=1", "ioengine=libaio"], chance.randint(0, 3))
    for number in range(chance.randint(1, 3)):
        rw = chance.choice(["read", "randread", "write", "randwrite", "randrw", "rw"])
        lines += [f"[j{number}]", f"rw={rw}", f"write_lat_log=j{number}", *["stonewall"] * (chance.random() < 0.7)]
        sizes = ["bs=4k", "bs=16Ki", "blocksize=64k", "bs=4k,16k", "bssplit=4k/50:32k/50", "bsrange=4k-16k"]
        lines += [chance.choice(sizes), f"numjobs={chance.choice([1, 1, 2])}", f"iodepth={chance.choice([1, 4])}"]
        extras = ["rwmixread=80", "rate_iops=3000,3000", "fdatasync=8", "loops=2"]
        lines += chance.sample(extras, chance.randint(0, 2))
    return "\n".join(lines)


def logged(folder):
    """Each I/O's total latency, direction and size."""
    lines = (line for path in folder.glob("j*_lat.*.log") for line in path.read_text().splitlines())
    return [tuple(map(int, line.split(",")[1:4])) for line in lines]


def forms(text):
    start, end = text.index("\n{") + 1, text.rindex("\n}") + 3
    others = (text[:start] + text[end:]).splitlines()
    return {
        "json+": text[start:end],
        "json": re.sub(r',\s*"bins" : \{[^}]*\}', "", text[start:end]),
        "terse": "\n".join(line for line in others if line.startswith("3;")),
        "text": "\n".join(line for line in others if not line.startswith("3;")),
    }


@pytest.mark.parametrize("seed", range(sized(12, 150)))
def test_a_reading_is_right_or_says_what_it_cannot_know(tmp_path, read, seed):
    text = job_file(random.Random(seed))
    (tmp_path / "my.fio").write_text(text)
    output = sh("fio", "--output-format=normal,terse,json+", "--clocksource=clock_gettime", "my.fio", cwd=tmp_path)
    ios = logged(tmp_path)
    for form, own in forms(output).items():
        report = read(own)
        assert report["verdict"] == "pass"
        for number, side in enumerate(SIDES):
            rows = [row for row in report["points"] if row["direction"] == side]
            true = [(latency_ns, size) for latency_ns, direction, size in ios if direction == number]
            # Terse output has no count, but only a rate in whole I/Os a second, and a time.
            assert sum(row["ios"] for row in rows) == pytest.approx(len(true), abs=20 * (form == "terse"))
            for row in rows:
                check_name(row, true, [direction for _latency, direction, _size in ios] if "[j1]" not in text else [])
            if len(rows) == 1 and rows[0]["latency_kind"] == "total" and rows[0]["latency_ns"]["mean"]:
                check_latencies(rows[0], sorted(latency_ns for latency_ns, _size in true))
        has_syncs = any(row["direction"] == "sync" for row in report["points"])
        ran_syncs = '"bins"' in "".join(re.findall(r'"sync" : \{.*?"job_runtime"', output, re.DOTALL))
        assert has_syncs == ran_syncs or (form == "terse" and "no sync latency" in said(report))


def check_name(row, true, directions):
    """A block size in a name is that of the row's I/Os, and a mix is the one that ran."""
    if named := re.match(r"(?:rand)?(?:read|write|rw(\d+))-(\d+)k-", row["name"]):
        assert row["bytes_per_s"] / row["iops"] == pytest.approx(1024 * int(named[2]), rel=0.03)
        assert 1024 * int(named[2]) in {size for _latency, size in true}
        if named[1] and directions:
            reads = directions.count(0) / len(directions)
            assert int(named[1]) / 100 == pytest.approx(reads, abs=0.015 + 2 / math.sqrt(len(directions)))


def check_latencies(row, true_ns):
    assert row["latency_ns"]["mean"] == pytest.approx(sum(true_ns) / len(true_ns), rel=0.02, abs=1000)
    for name, share in (("p50", 0.5), ("p90", 0.9)):
        if row["exact"] or name in row["bounds_ns"]:
            low, high = row["bounds_ns"].get(name, [row["latency_ns"][name]] * 2)
            assert 0.99 * low - 1000 <= true_ns[math.ceil(share * len(true_ns)) - 1] <= 1.01 * high + 1000
