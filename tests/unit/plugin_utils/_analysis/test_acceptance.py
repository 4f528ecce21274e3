import pytest

from support.fleets import ONE_POINT, READ_1, drive, host, report_of
from support.refusals import refused

LIMITS = [{"point": READ_1, "metric": "iops", "min": 1}]


def verified(serial, **smart_after):
    made = drive(serial, ONE_POINT)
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
        ({"available_spare_percent": 80}, "{available_spare_percent: {}}", "pass"),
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
    assert "not written whole and read back" in (folder.path / "drives/b_S_1.html").read_text()


@pytest.mark.parametrize(
    ("rules", "message"),
    [({"temperature": {"max": 1}}, "Did you mean temperature_c?"), ({"temperature_c": 70}, "is not a rule")],
)
def test_a_bad_health_rule_is_refused(folder, rules, message):
    with refused(message):
        report_of(folder, host("a", verified("A")), fleet_report_health=rules)
