import json

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.setting_state import outcome
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.report import build_report

from support.builders import drive_record, record
from support.fleets import report_of
from support.small_records import DOWN, good


def with_step(status, note):
    result = good("b")
    step = {"name": "randwrite-4k-qd1", "kind": "point", "status": status, "note": note}
    result["drives"][0]["steps"].append({**step, "finished": None, "measurement": None})
    return result


@pytest.mark.parametrize(
    ("other", "lost", "max_missing", "verdict", "reason"),
    [
        (good("b"), {}, 0, "pass", ""),
        (good("b", settings=[outcome("turbo", "off", "unsupported", "no driver")]), {}, 0, "pass", ""),
        (good("b"), {"c": DOWN}, 0, "fail", "c: missing: unreachable"),
        (good("b"), {"c": DOWN}, 1, "incomplete", "c: missing: unreachable"),
        (good("b"), {"c": {"reason": "failed: guard", "absent": False}}, 1, "fail", "c: dropped out: failed: guard"),
        (with_step("failed", "fio hung"), {}, 9, "fail", "b b1: randwrite-4k-qd1 failed: fio hung"),
        (with_step("skipped", "no consent to write"), {}, 0, "incomplete", "drives_erase"),
        (
            good("b", settings=[outcome("rcu_nocbs", 1, "pending reboot")]),
            {},
            0,
            "incomplete",
            "b: boot settings wait for a reboot",
        ),
        ({**good("b"), "left_out": [{"drive": "X", "reason": "in use"}]}, {}, 0, "incomplete", "b X: left out: in use"),
    ],
)
def test_the_verdict(folder, other, lost, max_missing, verdict, reason):
    report = report_of(folder, good(), other, lost=lost, max_missing=max_missing)
    assert report["verdict"] == verdict
    assert reason in " ".join(report["reasons"])
    assert report["points"][0]["drives"] == 2


def test_no_measurement_fails_however_many_may_be_missing(folder):
    report = report_of(folder, lost={"a": DOWN}, max_missing=5)
    assert (report["verdict"], report["reasons"][0]) == ("fail", "nothing was measured")


def test_a_later_call_covers_every_host_ever_expected_and_says_that_it_measured_nothing(folder):
    report_of(folder, good("a"), good("b"), lost={"c": DOWN})
    folder.begin("later", ["a"])
    report = build_report(folder, Fleet()).summary
    assert report["hosts"] == {"expected": 3, "reported": 2, "missing": [{"host": "c", "reason": DOWN["reason"]}]}
    assert "Nothing was measured this time. The hosts had finished this run by 2026-01-02" in report["warnings"][1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace('"format": 2', '"format": 3'),
        lambda text: text.replace('"count": 2000', '"count": 2001'),
        lambda text: text.replace('"bins": "', '"bins": "AAAA'),
        lambda text: text.replace('"steps"', '"stops"'),
        lambda text: text.replace('"status": "done"', '"status": ""'),
        lambda text: text.replace('"kind": "nvme"', '"kind": "tape"'),
        lambda text: text.replace('"completion": "polled"', '"completion": "pulled"'),
        lambda text: text.replace('"latency_kind": "total"', '"latency_kind": "x"'),
        lambda text: text.replace('"read": {', '"reed": {'),
        lambda text: text.replace('"settings": []', f'"settings": [{json.dumps(outcome("turbo", "off", "x"))}]'),
        lambda text: "[]",
    ],
)
def test_a_damaged_record_is_named_and_the_others_count(folder, damage):
    report_of(folder, good("a"), good("b"))
    path = folder.path / "hosts/b.json"
    path.write_text(damage(path.read_text()))
    report = build_report(folder, Fleet()).summary
    assert (report["verdict"], report["points"][0]["drives"]) == ("fail", 1)
    assert report["hosts"]["missing"][0]["reason"].startswith("unreadable")


def test_a_governor_that_was_set_back_is_noticed(folder):
    drive = drive_record("A", [9000], governor=["powersave", "powersave"])
    report = report_of(folder, record("a", drive, settings=[outcome("governor", "performance", "active")]))
    assert report["warnings"][1:] == ["a: the governor changed during the run"]


@pytest.mark.parametrize(("noted", "where"), [("A", "a A"), ("ABC", "All 3 drives")])
def test_a_note_names_its_drives_unless_all_have_it(folder, noted, where):
    drives = {serial: drive_record(serial, [9000]) for serial in "ABC"}
    for serial in noted:
        drives[serial]["steps"][0]["note"] = "something happened"
    assert f"{where}: something happened" in report_of(folder, record("a", *drives.values()))["warnings"]


def test_odd_names_stay_text(folder):
    report = report_of(folder, record("../x", drive_record("\x1b[2J", [9000])))
    assert [path.name for path in (folder.path / "hosts").iterdir()] == ["..%2Fx.json"]
    assert "\x1b" not in folder.table_file.read_text()
    assert json.loads(json.dumps(report))["points"][0]["worst"]["host"] == "../x"


def test_one_name_for_two_workloads_is_not_pooled_and_fails(folder):
    other = good("b")
    other["drives"][0]["steps"][0]["measurement"]["workload"]["bs_bytes"] = 2**20
    report = report_of(folder, good(), other)
    assert [row["drives"] for row in report["points"]] == [1, 1]
    assert report["reasons"] == ["randread-4k-qd1 is not the same workload on every host"]
