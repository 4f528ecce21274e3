"""A pass needs evidence: what is gone, unhealthy, unmeasured or uncompared is a finding, with a code."""

import csv
from xml.etree import ElementTree

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import check_matches, limits_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.artifact import artifact
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.builders import inputs, matrix, plan, points, target
from support.fleets import (
    MIX_16,
    ONE_POINT,
    P3700,
    P4800X,
    READ_1,
    READ_16,
    TWO_POINTS,
    drive,
    finish,
    fleet,
    host,
    report_of,
    report_on,
    store,
)


def test_a_selected_drive_that_another_slice_has_is_no_gap(folder):
    store(folder, *fleet(1, figures=ONE_POINT)).note(
        not_found={"PHKS0000": ["node0000"], "IDLE": ["node0000"]}, unselected=["IDLE"]
    )
    assert finish(folder)["verdict"] == "pass"


FLASH = "SAMSUNG MZQL27T6HBLA"


def found(report, *severities):
    wanted = severities or ("fail", "incomplete")
    return {(each["code"], each["host"], each["drive"]) for each in report["findings"] if each["severity"] in wanted}


def verdicts(report):
    return {each["id"]: each["verdict"] for each in report["drives"]}


def optane(serial, **options):
    return drive(serial, TWO_POINTS, **options)


def flash(serial, **options):
    result = drive(serial, {name: P3700[name] for name in TWO_POINTS}, **options)
    result["drive"]["model"] = FLASH
    return result


def with_smart(serial, before=None, after=None):
    result = optane(serial)
    result["smart_before"].update(before or {})
    result["smart_after"].update({**(before or {}), **(after or {})})
    return result


@pytest.fixture
def against(folder):
    def run(before, now, excluded=(), lost_before=None):
        earlier = store(RunFolder(folder.path.with_name("r0")), *before, lost=lost_before)
        store(folder, *now).note(excluded=list(excluded))
        return finish(folder, fleet_report_baseline=str(earlier.path))

    return run


@pytest.mark.parametrize(
    ("now", "excluded", "expected"),
    [
        ({"a": "AB", "b": "C"}, "", set()),
        ({"a": "A", "b": "C"}, "", {("drive_gone", "a", "B")}),
        ({"a": "AB"}, "", {("host_gone", "b", "C")}),
        ({"a": "AB"}, "b", set()),
        ({"a": "AN", "b": "C"}, "", set()),
        ({"a": "AB", "new": "N"}, "", set()),
        ({"a": "A", "b": "CB"}, "", set()),
        ({"a": "A", "b": "CN"}, "", {("drive_gone", "a", "B")}),
        ({"a": "A", "b": "C", "new": "N"}, "", {("drive_gone", "a", "B")}),
        ({"a": "A", "b": "B"}, "", {("drive_gone", "b", "C")}),
    ],
)
def test_a_drive_or_host_of_the_baseline_is_gone_unless_it_moved_was_replaced_or_was_left_out(
    against, now, excluded, expected
):
    def records(layout):
        return [host(name, *map(optane, serials)) for name, serials in layout.items()]

    report = against(records({"a": "AB", "b": "C"}), records(now), excluded)
    assert (found(report), report["verdict"]) == (expected, "incomplete" if expected else "pass")
    assert all(f"{name} {serial}" in " ".join(report["reasons"]) for _code, name, serial in expected)


@pytest.mark.parametrize("hosts", [1, 3, 20])
@pytest.mark.parametrize("replaces", [False, True])
def test_a_drive_that_the_baseline_lacks_is_held_to_the_median_of_its_model(against, hosts, replaces):
    now = fleet(hosts, 2, TWO_POINTS)
    now[0]["drives"][0 if replaces else 1 :] = [optane("SLOW", slower=1.8), optane("FINE", slower=1.03)]
    report = against(fleet(hosts, 1, TWO_POINTS), now)
    assert found(report) == {("regression", "node0000", "SLOW")}
    assert (verdicts(report)["SLOW"], verdicts(report)["FINE"]) == ("fail", "pass")


def test_a_model_or_a_point_that_the_baseline_lacks_is_not_compared(against):
    report = against(
        [host("a", optane("A"))], [host("a", drive("A", {**TWO_POINTS, MIX_16: P4800X[MIX_16]}), flash("F"))]
    )
    assert {(each["drive"], each["point"]) for each in report["findings"] if each["code"] == "not_compared"} == {
        ("A", MIX_16),
        ("F", READ_1),
        ("F", READ_16),
    }
    assert report["verdict"] == "incomplete"


def test_a_host_that_was_down_in_the_baseline_is_no_damage(against):
    down = {"b": {"reason": "unreachable: no route", "code": "unreachable"}}
    report = against([host("a", optane("A"))], [host("a", optane("A")), host("b", optane("B"))], lost_before=down)
    assert (report["verdict"], found(report, "warning")) == ("pass", {("baseline_gap", "b", None)})


@pytest.mark.parametrize(
    ("now", "gone"),
    [
        ({"a": "AL", "b": "B", "down": "D"}, set()),
        ({"a": "AL", "b": "B"}, {("host_gone", "down", None)}),
        ({"a": "AL", "down": "D"}, {("host_gone", "b", "B")}),
        ({"a": "A", "b": "B", "down": "D"}, {("drive_gone", "a", "L")}),
        ({"a": "L", "b": "B", "down": "D"}, {("drive_gone", "a", "A")}),
    ],
)
def test_what_the_baseline_expected_and_did_not_measure_is_neither_new_nor_forgotten(against, now, gone):
    before = [{**host("a", optane("A")), "left_out": [{"drive": "L", "reason": "in use"}]}, host("b", optane("B"))]
    down = {"down": {"reason": "unreachable: no route", "code": "unreachable"}}
    assert found(against(before, [host(name, *map(optane, each)) for name, each in now.items()], (), down)) == gone


def test_drives_do_not_pass_if_their_baseline_could_not_be_fetched(folder):
    store(folder, host("a", optane("A"))).note(errors=["nothing could be fetched from the archive"])
    assert verdicts(finish(folder, fleet_report_baseline="previous")) == {"A": "incomplete"}


@pytest.mark.parametrize("stored", [{"code": "controller_reset"}, {"note": "counts, as after a controller reset: see"}])
def test_a_controller_reset_is_no_pass(folder, stored):
    reset = optane("A")
    del reset["steps"][0]["code"]
    reset["steps"][0].update(stored)
    assert found(report_of(folder, host("a", reset))) == {("controller_reset", "a", "A")}


@pytest.mark.parametrize(
    ("excluded", "least", "result"), [("", "400k", "fail"), ("bcd", "400k", "undecided"), ("bcd", "1M", "fail")]
)
def test_a_sum_over_part_of_the_fleet_misses_only_if_the_rest_could_not_make_up_for_it(folder, excluded, least, result):
    store(folder, host("a", optane("A"))).note(excluded=list(excluded), is_partial=bool(excluded))
    report = finish(folder, fleet_report_limits=[{"point": READ_1, "metric": "iops", "min": least, "scope": "fleet"}])
    assert [check["result"] for check in report["checks"]] == [result]


@pytest.mark.parametrize("scope", ["drive", "fleet"])
def test_a_drive_that_a_limit_passes_by_is_named_with_the_verdict(folder, scope):
    limits = [{"point": READ_16, "metric": "iops", "min": 1, "model": "intel *", "scope": scope}]
    records = host("a", optane("A"), flash("F")), host("b", drive("B", {READ_1: P4800X[READ_1]}))
    assert report_of(folder, *records, fleet_report_limits=limits)["verdict"] == "pass"
    under_the_verdict = folder.table_file.read_text().partition("Verdict: pass")[2]
    assert f"a F: not judged: no spec or limit applies to {FLASH}" in under_the_verdict
    assert (
        f"b B: not judged by fleet_report_limits[0]: the drive ran no point that matches {READ_16}" in under_the_verdict
    )


@pytest.mark.parametrize(("slower", "named"), [([1.6, 1.06], "0"), ([1.1] * 3, "012"), ([1.3, 1.3, 1], "01")])
def test_a_point_that_got_worse_names_the_hosts_that_made_it_so(against, slower, named):
    before, now = ([host(str(n), optane(f"S{n}", slower=each**on)) for n, each in enumerate(slower)] for on in (0, 1))
    assert {name for _code, name, _drive in found(against(before, now))} == set(named)


@pytest.mark.parametrize(
    ("before", "after", "verdict", "code"),
    [
        ({}, {"critical_warning": 0x04}, "fail", "critical_warning"),
        ({"critical_warning": 0x02}, {"critical_warning": 0}, "fail", "critical_warning"),
        ({"media_errors": 2}, {"media_errors": 3}, "fail", "new_media_errors"),
        ({}, {"available_spare_percent": 9}, "fail", "spare_below_threshold"),
        ({"media_errors": 3}, {"media_errors": 2}, "incomplete", "smart_missing"),
        ({"used_percent": 100}, {}, "pass", "worn_out"),
        ({"media_errors": 2}, {}, "pass", "old_media_errors"),
        ({}, {"throttled_s": 40}, "pass", "overheated"),
        ({"used_percent": 99, "available_spare_percent": 10}, {}, "pass", None),
    ],
)
def test_smart_is_judged(folder, before, after, verdict, code):
    report = report_of(folder, host("a", optane("A")), host("b", with_smart("B", before, after)))
    assert (report["verdict"], verdicts(report)) == (verdict, {"A": "pass", "B": verdict})
    assert report["failed_hosts"] == ["b"] * (verdict == "fail")
    of_drives = [each["code"] for each in report["findings"] if each["drive"]]
    assert of_drives[:1] == [code] * bool(code)


def test_media_errors_that_came_since_the_baseline_are_new(against):
    report = against([host("a", optane("A"))], [host("a", with_smart("A", {"media_errors": 4}))])
    assert found(report) == {("new_media_errors", "a", "A")}


def test_merging_runs_does_not_hide_the_bad_health_of_an_earlier_one(folder, tmp_path):
    store(RunFolder(tmp_path / "runs/1"), host("a", with_smart("A", after={"media_errors": 1})))
    store(RunFolder(tmp_path / "runs/2"), host("a", with_smart("A", {"media_errors": 1})))
    assert found(report_on(folder, tmp_path / "runs")) == {("new_media_errors", "a", "A")}


def test_one_finding_reaches_every_output_and_comes_before_milder_ones(folder):
    sick = optane("B", slower=3)
    sick["smart_after"].update(media_errors=2, used_percent=41)
    records = [host("a", optane("A")), host("b", sick), host("c", optane("C"))]
    report = report_of(folder, *records, fleet_report_limits=[{"point": READ_1, "metric": "p99_ns", "max": "20us"}])
    message = "b B: new media errors during the run: 0 -> 2"
    first = {"code": "new_media_errors", "severity": "fail", "host": "b", "drive": "B", "point": None}
    assert report["findings"][0] == artifact(report)["findings"][0] == {**first, "message": message}
    assert [each["kind"] for each in report["attention"][0]["findings"]] == [
        "failed",
        "out of limits",
        *["outlier"] * 2,
    ]
    text = folder.table_file.read_text()
    assert f"Drives to look at\n  {message}, and 3 more" in text
    assert f"Verdict: fail\n  {message}\n" in text and "Failed hosts: b\n" in text
    cases = ElementTree.parse(folder.path / "junit.xml").findall("testsuite[@name='drives']/testcase")
    assert [(case.get("classname"), [each.tag for each in case]) for case in cases] == [
        ("a A", []),
        ("b B", ["failure"]),
        ("c C", []),
    ]
    with (folder.path / "drives.csv").open(newline="") as table:
        row = next(row for row in csv.DictReader(table) if row["drive"] == "B")
    columns = ("verdict", "firmware", "new_media_errors", "used_percent")
    assert [row[name] for name in columns] == ["fail", "E2010475", "2", "41"]
    assert list(row).index("verdict") == list(row).index("outlier") + 1
    metrics = (folder.path / "report.prom").read_text().splitlines()
    assert {
        'nvmefleet_drive_verdict{host="b",drive="B",verdict="fail"} 1',
        'nvmefleet_drive_endurance_used_ratio{host="b",drive="B"} 0.41',
        'nvmefleet_drive_new_media_errors{host="b",drive="B"} 2',
        'nvmefleet_drive_info{host="b",drive="B",model="INTEL SSDPED1K375GA",firmware="E2010475",serial="B"} 1',
    } <= set(metrics)


def short_of_cores(serial, slower=1, tail=1):
    return optane(serial, slower=slower, tail=tail, cpu_limited=True, cpus=[1, 0, 1, 0])


def narrow(serial, slower):
    result = optane(serial, slower=slower)
    result["drive"]["link"]["width"] = 2.0
    return result


IOPS = {"point": READ_16, "metric": "iops", "min": "550k"}
TAIL = {"point": READ_16, "metric": "p99.999_ns", "max": "150us"}


@pytest.mark.parametrize(
    ("limit", "drives", "result"),
    [
        (IOPS, [short_of_cores("X", 29), short_of_cores("A"), short_of_cores("B")], "fail"),
        (IOPS, [short_of_cores("X", 29)], "fail"),
        (IOPS, [short_of_cores("X", 2)], "undecided"),
        (IOPS, [short_of_cores("X", 2), optane("A"), optane("B")], "undecided"),
        (IOPS, [short_of_cores("X", 2), short_of_cores("A")], "fail"),
        (IOPS, [short_of_cores("X", 2), short_of_cores("A", 1.9)], "undecided"),
        (IOPS, [short_of_cores("X", 1.1), short_of_cores("A")], "undecided"),
        (IOPS, [narrow("X", 2)], "undecided"),
        (IOPS, [narrow("X", 3)], "fail"),
        ({**IOPS, "scope": "fleet"}, [short_of_cores("X", 29)], "fail"),
        ({**IOPS, "min": 1, "max": "500k"}, [short_of_cores("X")], "fail"),
        (TAIL, [short_of_cores("X", tail=50)], "undecided"),
        (TAIL, [short_of_cores("X", tail=50), short_of_cores("A")], "fail"),
    ],
)
def test_an_excuse_holds_only_if_it_could_explain_the_miss(folder, limit, drives, result):
    report = report_of(folder, host("a", *drives), fleet_report_limits=[limit])
    assert [check["result"] for check in report["checks"] if check["drive"] in ("X", None)] == [result]


BY_MODEL = [
    {"point": READ_1, "metric": "p99_ns", "max": "30us", "model": "INTEL *"},
    {"point": READ_1, "metric": "p99_ns", "max": "0.2ms", "model": "SAMSUNG*"},
]


def test_each_model_of_one_host_has_its_own_limits(folder):
    report = report_of(folder, host("a", optane("A"), optane("B", slower=4), flash("F")), fleet_report_limits=BY_MODEL)
    assert verdicts(report) == {"A": "pass", "B": "fail", "F": "pass"}
    assert [(check["drive"], check["max"]) for check in report["checks"]] == [("A", 3e4), ("B", 3e4), ("F", 2e5)]


@pytest.mark.parametrize(
    ("limits", "is_partial", "codes"),
    [(BY_MODEL, False, ["limit_unmatched"]), (BY_MODEL, True, []), (BY_MODEL[1:], True, ["no_limit_applies"])],
)
def test_a_model_that_no_drive_has_is_an_error_unless_the_run_is_of_part_of_the_fleet(
    folder, limits, is_partial, codes
):
    store(folder, host("a", optane("A"))).note(is_partial=is_partial)
    report = finish(folder, fleet_report_limits=limits)
    assert ([code for code, *_where in found(report)], verdicts(report)["A"] == "pass") == (codes, not codes)


def test_a_misspelt_model_is_refused_before_the_run():
    (line,) = limits_of({"a": inputs(fleet_report_limits=[{**BY_MODEL[0], "model": "INTLE*"}])})
    plans = [plan([target(optane("A")["drive"])], points(fio_matrix_suites=["quick"]))]
    check_matches(line, plans, is_whole_fleet=False)
    with pytest.raises(BenchError, match=r"no drive has the model 'INTLE\*'. The models are INTEL SSDPED1K375GA"):
        check_matches(line, plans, is_whole_fleet=True)


def test_without_limits_the_verdict_is_pass_and_the_terminal_says_that_nothing_was_judged(folder):
    assert report_of(folder, host("a", optane("A")))["verdict"] == "pass"
    assert "Verdict: pass\n  Only completeness and drive health" in folder.table_file.read_text()
    finish(folder, fleet_report_limits=[IOPS])
    assert "Only completeness and drive health" not in folder.table_file.read_text()


def test_without_consent_deselecting_is_offered_before_erasing(folder):
    unconsented = optane("A")
    unconsented["steps"][1].update(status="skipped", code="no_consent", measurement=None)
    (reason,) = report_of(folder, host("a", unconsented))["reasons"]
    assert 0 < reason.index("out of drives_select") < reason.index("drives_erase")


@pytest.mark.parametrize(
    ("note", "code"),
    [
        ("no consent to write", "no_consent"),
        ("the deadline came", "deadline"),
        ("stopped by stop.yml", "stopped"),
        ("other playbooks of ours kept visiting the host", "disturbed"),
        ("the drive had taken the writes that nvmefleet_max_drive_writes allows", "wear_limit"),
        ("the ladder did not get this far", "rung_not_reached"),
        ("precondition:fill-1 had failed", "after_failure"),
        ("a reason that nobody has thought of", "skipped"),
    ],
)
def test_the_notes_of_format_1_become_codes_and_none_is_a_pass(folder, note, code):
    old = {**host("a", optane("A")), "format": 1}
    old["drives"][0]["steps"][1].update(status="skipped", note=note, measurement=None)
    for step in old["drives"][0]["steps"]:
        del step["code"]
    report = report_of(folder, old)
    assert ([step["code"] for step in report["drives"][0]["steps"]], report["verdict"]) == (
        ["done", code],
        "incomplete",
    )


@pytest.mark.parametrize("name", ["hosts/a.json", "run.json"])
def test_a_byte_that_is_not_utf_8_is_damage(folder, tmp_path, name):
    stored = store(RunFolder(tmp_path / "old"), host("a", optane("A")))
    path = stored.path / name
    path.write_bytes(path.read_bytes().replace(b"E2010475", b"E201\xff475").replace(b'"call",', b'"c\xffll",'))
    report = report_on(folder, stored.path)
    assert (report["verdict"], "is damaged (UnicodeDecodeError" in " ".join(report["reasons"])) == ("fail", True)


def test_a_drive_that_two_names_of_one_machine_measured_is_no_pass(folder):
    records = [{**host(name, optane(serial)), "machine": "m"} for name, serial in zip("abc", "AAC", strict=True)]
    assert found(report_of(folder, *records)) == {("counted_twice", "a", "A"), ("counted_twice", "b", "A")}


def test_a_search_must_have_every_point_up_to_its_end(folder):
    suite = matrix(fio_matrix_suites=["saturation"]).suites[0]
    suite["curves"] = suite["curves"][:1]
    flat = dict.fromkeys(suite["curves"][0]["points"][:4], P4800X[READ_16])
    record = {**host("a", drive("A", flat)), "suites": [suite]}
    assert report_of(folder, record)["verdict"] == "pass"
    record["drives"][0]["steps"].pop()
    assert found(report_of(folder, record)) == {("step_missing", "a", "A")}
