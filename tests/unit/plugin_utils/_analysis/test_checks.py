import pytest

from support.fleets import (
    MIX_16,
    P3700,
    P4800X,
    READ_1,
    READ_16,
    TWO_POINTS,
    WRITE_1,
    as_plain_fio,
    drive,
    finish,
    host,
    report_of,
    report_on,
    store,
    varied,
)


def results(report, result):
    return [(check["point"], check["metric"]) for check in report["checks"] if check["result"] == result]


@pytest.fixture(params=["histograms", "plain fio"])
def against_the_spec(request, folder, tmp_path):
    if request.param == "histograms":
        return lambda figures: report_of(folder, host("a", drive("A", figures)), fleet_report_spec="p4800x")
    return lambda figures: report_on(folder, as_plain_fio(tmp_path / "a.json", figures), fleet_report_spec="p4800x")


def test_the_reviews_p4800x_passes_every_line(against_the_spec):
    report = against_the_spec(P4800X)
    assert (report["verdict"], len(results(report, "pass")), len(report["checks"])) == ("pass", 9, 9)


def test_the_reviews_p3700_passes_only_the_writes_at_depth_1(against_the_spec):
    report = against_the_spec(P3700)
    assert (report["verdict"], results(report, "pass")) == ("fail", [(WRITE_1, "mean_ns"), (WRITE_1, "p99.999_ns")])
    assert len(results(report, "fail")) >= 6


def narrow(each):
    each["drive"]["link"]["width"] = 2.0
    return each


@pytest.mark.parametrize(
    ("measured", "line", "reason"),
    [
        (drive("A", runtime_s=5), (READ_1, "p99.999_ns"), "too few samples"),
        (drive("A", runtime_s=20), (READ_16, "p99.999_ns"), "too few samples"),
        (drive("A", TWO_POINTS), (MIX_16, "iops"), "the point was not run"),
        (drive("A", slower=1.2, cpu_limited=True), (READ_16, "iops"), "too few free cores"),
        (narrow(drive("A", slower=1.2)), (READ_16, "iops"), "the PCIe link is slower"),
        (drive("A", {READ_16: P3700[READ_16]}, cpu_percent=99), (READ_16, "iops"), "fully busy"),
        (drive("A", {READ_1: (86_000, 11, 11, 12, 40)}, completion="interrupt"), (READ_1, "mean_ns"), "interrupts"),
        ({**drive("A", slower=2), "in_use": ["mounted"]}, (READ_1, "mean_ns"), "in use"),
    ],
)
def test_undecided_is_shown_and_is_no_pass(folder, measured, line, reason):
    report = report_of(folder, host("a", measured), fleet_report_spec="p4800x")
    (check,) = (each for each in report["checks"] if (each["point"], each["metric"]) == line)
    assert (report["verdict"], check["result"]) == ("incomplete", "undecided")
    assert reason in check["reason"]


def test_few_samples_still_fail_a_line_that_they_miss_by_far(folder):
    report = report_of(folder, host("a", drive("A", runtime_s=1, stalls=0.01)), fleet_report_spec="p4800x")
    assert (READ_1, "p99.999_ns") in results(report, "fail")


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ({"point": "randread-*", "metric": "p99_ns", "max": 50_000}, ["pass", "pass", "pass", "fail"]),
        ({"point": READ_1, "metric": "iops", "min": "1e5"}, ["pass", "fail"]),
        ({"point": READ_1, "metric": "iops", "min": 150_000, "scope": "fleet"}, ["pass"]),
        ({"point": MIX_16, "metric": "iops", "min": 300_000, "direction": "write"}, ["fail", "fail"]),
        ({"point": MIX_16, "metric": "iops", "min": 300_000, "max": 600_000}, ["pass", "fail"]),
    ],
)
def test_limits(folder, limit, expected):
    report = report_of(folder, host("a", drive("A")), host("b", drive("B", slower=2)), fleet_report_limits=[limit])
    assert [check["result"] for check in report["checks"]] == expected
    assert report["verdict"] == ("fail" if "fail" in expected else "pass")


def test_a_limit_on_a_skipped_point_is_undecided_and_one_on_no_point_fails(folder):
    skipped = drive("A")
    skipped["steps"][1].update(status="skipped", code="no_consent", measurement=None)
    limit = {"point": WRITE_1, "metric": "iops", "min": 1}
    report = report_of(folder, host("a", skipped), fleet_report_limits=[limit])
    assert (report["verdict"], results(report, "undecided")) == ("incomplete", [(WRITE_1, "iops")])
    report = finish(folder, fleet_report_limits=[{**limit, "point": "seq*"}])
    assert report["verdict"] == "fail"
    assert "fleet_report_limits[0]: 'seq*' matches nothing" in report["reasons"][0]


def test_each_host_has_its_own_spec_and_one_may_be_a_file(folder, tmp_path):
    (tmp_path / "p3700.yml").write_text("- {point: randread-4k-qd1, metric: mean_ns, max: 90000}\n")
    store(folder, host("a", drive("A")), host("b", drive("B", P3700)), host("c", drive("C", P3700)))
    specs = {"a": {"fleet_report_spec": "P4800X"}, "b": {"fleet_report_spec": str(tmp_path / "p3700.yml")}}
    report = finish(folder, specs)
    assert report["verdict"] == "pass"
    assert [check["host"] for check in report["checks"]] == ["a"] * 9 + ["b"]


def test_a_fleets_limit_is_about_the_hosts_that_have_it_whatever_rows_they_are_in(folder):
    records = varied(4, 1, lambda n: 3 if n < 2 else 1)
    records[0]["drives"][0]["steps"][0]["measurement"]["completion"] = "unknown"
    limit = {"fleet_report_limits": [{"point": READ_1, "metric": "iops", "min": 100_000, "scope": "fleet"}]}
    report = finish(store(folder, *records), {"h0": limit, "h1": limit})
    (check,) = report["checks"]
    assert (check["result"], check["bounds"][0]) == ("fail", pytest.approx(2 * 108_300 / 3, rel=0.02))
    assert any(text.startswith(f"h0 S0: {READ_1} not tested as an outlier") for text in report["warnings"])


@pytest.mark.parametrize(("slow", "result"), [(1, "undecided"), (4, "fail")])
def test_one_narrow_link_excuses_a_fleet_only_if_the_others_meet_the_line(folder, slow, result):
    records = varied(4, 1, lambda n: 3 if n < slow else 1)
    records[0]["drives"][0]["drive"]["link"]["width"] = 2.0
    limits = [{"point": READ_1, "metric": "iops", "min": 420_000, "scope": "fleet"}]
    assert [check["result"] for check in report_of(folder, *records, fleet_report_limits=limits)["checks"]] == [result]


def test_a_long_good_run_does_not_cover_a_short_bad_one(folder):
    both = drive("A", TWO_POINTS)
    both["steps"] += drive("A", TWO_POINTS, slower=2, runtime_s=30)["steps"]
    report = report_of(
        folder, host("a", both), fleet_report_limits=[{"point": READ_16, "metric": "iops", "min": 550_000}]
    )
    assert [(check["result"], check["reason"][:17]) for check in report["checks"]] == [
        ("undecided", "its runs disagree")
    ]
