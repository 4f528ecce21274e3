import re

import pytest

from support.fleets import (
    ONE_POINT,
    P4800X,
    READ_1,
    READ_16,
    TWO_POINTS,
    WRITE_16,
    drive,
    finish,
    host,
    report_of,
    store,
)
from support.refusals import refused

LIMITS = [{"point": READ_1, "metric": "iops", "min": 1}]


ACCEPTING = {"fleet_report_accept": True, "fleet_report_limits": LIMITS}


def lines_of(folder):
    return [" ".join(line.split()) for line in folder.table_file.read_text().partition("Accepted: ")[2].splitlines()]


def sheet_of(folder, name):
    page = (folder.path / f"drives/{name}.html").read_text()
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL).split())


def verdicts(folder, *records, **variables):
    return [each["verdict"] for each in report_of(folder, *records, **ACCEPTING | variables)["drives"]]


def verified(serial, figures=ONE_POINT, preconditioned=True, **smart_after):
    made = drive(serial, figures, preconditioned=preconditioned)
    step = {**made["steps"][0], "name": "accept:verify", "kind": "verify", "measurement": None}
    made["steps"].insert(0, step)
    made["smart_after"].update(smart_after)
    return made


@pytest.mark.parametrize(
    ("smart", "rules", "verdict"),
    [
        ({}, {}, "pass"),
        ({"temperature_c": 75}, {}, "fail"),
        ({"temperature_c": 75}, {"temperature_c": {"max": "80"}}, "pass"),
        ({"available_spare_percent": 80}, {}, "fail"),
        ({"available_spare_percent": 80}, "{available_spare_percent: null}", "pass"),
        ({"temperature_c": 75}, {"temperature_c": {"min": 10}}, "fail"),
        ({"temperature_c": 75}, {"temperature_c": {"min": 10, "max": None}}, "pass"),
        ({"used_percent": 100}, {}, "fail"),
        ({"over_temperature_minutes": 1}, {}, "fail"),
        ({}, {"bad_user_blocks": {"max": 0}}, "incomplete"),
        ({}, {"bad_user_blocks": None}, "pass"),
        ({"unsafe_shutdowns": 1}, {"unsafe_shutdowns": {"rise": 0}}, "fail"),
    ],
)
def test_the_health_rules_can_be_adjusted(folder, smart, rules, verdict):
    variables = {"fleet_report_accept": True, "fleet_report_limits": LIMITS, "fleet_report_health": rules}
    assert report_of(folder, host("a", verified("A", **smart)), **variables)["drives"][0]["verdict"] == verdict


def test_an_ordinary_run_does_not_hold_a_drive_to_the_rules_for_new_ones(folder):
    assert report_of(folder, host("a", verified("A", available_spare_percent=80)))["verdict"] == "pass"


def test_a_drive_that_was_not_verified_is_not_accepted_and_each_has_a_sheet_of_its_own(folder):
    records = host("a", verified("S/1")), host("b", drive("S/1", ONE_POINT))
    report = report_of(folder, *records, fleet_report_accept=True, fleet_report_limits=LIMITS)
    assert ([each["verdict"] for each in report["drives"]], report["failed_hosts"]) == (["pass", "incomplete"], ["b"])
    assert sorted(path.name for path in folder.path.glob("drives/*")) == ["a_S_1.html", "b_S_1.html"]
    assert "not fully written and read back" in (folder.path / "drives/b_S_1.html").read_text()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"temperature": {"max": 1}}, "Did you mean temperature_c?"),
        ({"used_percent": 0}, "is not a rule, such as {max: 0}"),
        ({"media_errors": {"rise": 5}}, "would have no effect"),
    ],
)
def test_a_bad_health_rule_is_refused(folder, rules, message):
    with refused(message):
        report_of(folder, host("a", verified("A")), fleet_report_health=rules)


def test_old_media_errors_reject_a_drive_and_are_on_its_line_if_they_are_allowed(folder):
    made = verified("A", media_errors=5)
    made["smart_before"] = made["smart_after"]
    made["drive"]["link"]["width"] = 1.0
    assert verdicts(folder, host("a", made)) == ["fail"]
    assert verdicts(folder, host("a", made), fleet_report_health={"media_errors": {"max": 5}}) == ["pass"]
    assert lines_of(folder)[1] == (
        "ACCEPTED A a its PCIe link is slower than the drive supports: 8 GT/s x1, not 8 GT/s x4; "
        "had media errors before this run: 5 errors"
    )


def test_a_drive_without_smart_is_accepted_with_a_caveat_unless_the_user_gave_a_rule(folder):
    made = verified("A") | {"smart_before": None, "smart_after": None}
    made["drive"]["kind"] = "block"
    assert verdicts(folder, host("a", made)) == ["pass"]
    header = sheet_of(folder, "A").partition("Model")[0]
    assert ("health was not judged" in header, "health rule" in header) == (True, False)
    assert lines_of(folder)[1].startswith("ACCEPTED A a health was not judged")
    assert verdicts(folder, host("a", made), fleet_report_health={"temperature_c": {"max": 60}}) == ["incomplete"]


def test_drives_without_a_record_have_a_line_and_are_counted(folder):
    store(folder, host("a", verified("A")), lost={"b": {"code": "unreachable", "reason": "no route"}})
    planned = [{"steps": {}, "own_points": [], "drives": {"a": ["A", "GONE"], "b": ["B"]}}]
    folder.note(planned=planned, not_found={"DEAD": ["a"], "ANY": ["a", "b"], "ELSEWHERE": ["a", "left_out"]})
    finish(folder, **ACCEPTING)
    heading, *lines = lines_of(folder)
    assert heading.startswith("1 of 5 drives. 1 host did not report")
    assert {line.split()[2] for line in lines if line.startswith("NOT ACCEPTED")} == {"GONE", "B", "DEAD", "ANY"}


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ({"point": READ_1, "metric": "p99_ns", "max": "1us", "scope": "fleet"}, ["incomplete", "incomplete"]),
        ({"point": READ_1, "metric": "p99_ns", "max": "1ms", "scope": "fleet"}, ["pass", "pass"]),
        ({"point": READ_16, "metric": "iops", "min": 1}, ["pass", "incomplete"]),
        ({"point": READ_16, "metric": "iops", "min": 1, "scope": "fleet"}, ["pass", "incomplete"]),
    ],
)
def test_a_drive_is_accepted_only_if_every_limit_about_it_was_met(folder, limit, expected):
    records = host("a", verified("A", TWO_POINTS)), host("b", verified("B"))
    assert verdicts(folder, *records, fleet_report_limits=[*LIMITS, limit]) == expected


@pytest.mark.parametrize(
    ("pci_id", "point", "verdict"),
    [("144d:a80a", WRITE_16, "incomplete"), ("144d:a80a", READ_1, "pass"), ("8086:2701", WRITE_16, "pass")],
)
def test_fresh_flash_is_not_accepted_on_its_writes(folder, pci_id, point, verdict):
    made = verified("A", P4800X, preconditioned=False)
    made["drive"]["pci_id"] = pci_id
    assert verdicts(folder, host("a", made), fleet_report_limits=[LIMITS[0] | {"point": point}]) == [verdict]
    assert all("it was not preconditioned" in text for text in (lines_of(folder)[1], sheet_of(folder, "A")))


@pytest.mark.parametrize(
    ("code", "verdict"), [("wrong_data", "fail"), ("io_error", "fail"), ("no_answer", "fail"), ("failed", "incomplete")]
)
def test_only_a_fault_of_the_drive_rejects_it(folder, code, verdict):
    made = verified("A")
    made["steps"][0].update(status="failed", code=code, note="trouble on file /proc/self/fd/8")
    made["steps"][1].update(status="skipped", code="after_failure", measurement=None)
    report = report_of(folder, host("a", made, verified("B")), **ACCEPTING)
    assert ([each["verdict"] for each in report["drives"]], report["failed_hosts"]) == ([verdict, "pass"], ["a"])
    sheet = sheet_of(folder, "A")
    assert re.search(r"Verification One .* 131,072 bytes with crc32c .* Failed: trouble on the drive", sheet)
    assert re.findall(r"accept:verify|/proc|fleet_report|temperature c", sheet) == []
    assert ("undecided against" in sheet) == (verdict == "incomplete")
    assert re.search(r", ended 20.* nvmefleet.bench \d+\.\d+", sheet)


def test_a_serial_on_two_hosts_has_a_remark_on_both_lines(folder):
    assert verdicts(folder, host("a", verified("S")), host("b", verified("S", temperature_c=99))) == ["pass", "fail"]
    assert sum(line.endswith("the same serial is on several hosts: a, b") for line in lines_of(folder)) == 2
