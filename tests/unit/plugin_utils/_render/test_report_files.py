import csv
from xml.etree import ElementTree

import pytest

from support.fleets import (
    READ_1,
)
from support.odd_names import ODD, TEXT


def test_file_names_and_the_terminal(odd):
    assert len(list((odd.path / "hosts").iterdir())) == len(ODD)
    assert sorted(path.name for path in odd.path.parent.iterdir()) == ["r0", "r1"]
    assert odd.table_file.read_text().replace("\n", "").isprintable()


def test_the_csv_has_each_drive_and_no_formula(odd):
    with (odd.path / "drives.csv").open(newline="", encoding="utf-8") as stream:
        lines = [line for line in csv.DictReader(stream) if line["point"] == READ_1]
    assert {line["host"] for line in lines} == {"'" * name.startswith("=") + name for name in TEXT}
    row = odd.report["points"][0]
    assert sum(int(line["ios"]) for line in lines) == row["ios"]
    assert [sum(float(line[name]) for line in lines) for name in ("io_share", "tail_share")] == pytest.approx([1, 1])
    (worst,) = (line for line in lines if line["drive"] == TEXT[-1])
    assert int(worst["p99_interval_low_ns"]) < int(worst["p99_ns"]) == row["worst"]["p99_ns"]
    assert worst["outlier"].startswith("IOPS")


def test_junit_fails_what_failed_and_skips_what_is_undecided(odd):
    root = ElementTree.parse(odd.path / "junit.xml").getroot()
    spec = root.find("testsuite[@name='p4800x']")
    results = [check["result"] for check in odd.report["checks"]]
    counted = [len(spec.findall(path)) for path in ("testcase", "testcase/failure", "testcase/skipped")]
    assert counted == [len(results), results.count("fail"), results.count("undecided")]
    assert counted == [int(spec.get(name)) for name in ("tests", "failures", "skipped")]
    assert min(counted) > 0
    assert {case.get("classname") for case in spec} == {f"{name} {name}" for name in TEXT}
    assert root.find("testsuite[@name='baseline']/testcase/failure") is not None
