"""The shape of a record does not cover the keys of every dict in it. One that is absent must not stop the report."""

from support.builders import drive_record, record
from support.fleets import report_of


def findings_on(folder, partial):
    report = report_of(folder, record("a", drive_record("A", [9000])), partial)
    return [each["code"] for each in report["findings"] if each["host"] == "b"]


def test_a_first_smart_reading_without_its_critical_warning_is_incomplete(folder):
    drive = drive_record("B", [9000])
    del drive["smart_before"]["critical_warning"]
    assert findings_on(folder, record("b", drive)) == ["smart_missing"]


def test_a_drive_that_is_left_out_without_a_reason_makes_its_record_unreadable(folder):
    partial = {**record("b", drive_record("B", [9000])), "left_out": [{"drive": "X"}]}
    assert findings_on(folder, partial) == ["unreadable"]
