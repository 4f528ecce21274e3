"""Specs, limits and baselines."""

import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.against_baseline import findings_against
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.baseline import compare, describe_change
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.findings import verdict_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import check_matches, limits_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from builders import inputs, plan, points, target
from fleets import (
    MIX_16,
    OPTANE,
    P3700,
    P4800X,
    READ_1,
    READ_16,
    WRITE_1,
    as_plain_fio,
    drive,
    finish,
    fleet,
    host,
    report_of,
    report_on,
    store,
)

TWO_POINTS = {name: P4800X[name] for name in (READ_1, READ_16)}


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
        (narrow(drive("A", slower=1.2)), (READ_16, "iops"), "the link is slower"),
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


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"fleet_report_spec": "p4800"}, "Did you mean p4800x?"),
        ({"fleet_report_spec": __file__}, "cannot be read"),
        ({"fleet_report_limits": ["fast"]}, "is not a line"),
        ({"fleet_report_limits": [{"point": "*", "metric": "p99", "max": 1}]}, "'p99' is unknown"),
        ({"fleet_report_limits": [{"point": "*", "metric": "iops"}]}, "needs a min, a max"),
        ({"fleet_report_limits": [{"point": "*", "metric": "iops", "min": 2, "max": 1}]}, "min below max"),
        ({"fleet_report_limits": [{"metric": "iops", "min": 1}]}, "needs a point"),
        ({"fleet_report_limits": [{"point": "*", "metric": "iops", "mni": 1}]}, "mni is not a key"),
        ({"fleet_report_limits": "[{point: '*', metric: p99_ns, max: 60k}]"}, "is not a latency, such as 30us"),
        ({"fleet_report_limits": [{"point": "*", "metric": "iops", "min": "nan"}]}, "not a number of I/Os a second"),
        ({"fleet_report_limits": [{"point": "randread-4k-qd2", "metric": "iops", "min": 1}]}, "matches nothing"),
        ({"fleet_report_limits": [{"point": READ_1, "metric": "iops", "min": 1, "direction": "write"}]}, "has a write"),
    ],
)
def test_a_bad_line_is_refused_before_the_run(variables, message):
    with pytest.raises(BenchError) as refusal:
        for line in limits_of({"a": inputs(**variables)}):
            check_matches(line, [plan([target(OPTANE)], points(fio_matrix_suites=["spec"]))], is_whole_fleet=True)
    assert message in str(refusal.value)


@pytest.fixture
def against(folder):
    def run(before, now):
        earlier = store(RunFolder(folder.path.with_name("r0")), *before)
        return report_of(folder, *now, fleet_report_baseline=str(earlier.path))

    return run


def changed(report, scope="points"):
    return {(each.get("host"), each["metric"], each["result"]) for each in report["baseline"][scope]} - {
        (None, each["metric"], "no change") for each in report["baseline"]["points"]
    }


@pytest.mark.parametrize(
    ("hosts", "slower", "body", "verdict", "result"),
    [
        (12, 1.03, 0.001, "pass", "no change"),
        (12, 1.1, 0.005, "fail", "worse"),
        (3, 1.1, 0.005, "fail", "worse"),
        (2, 2, 0.02, "fail", "worse"),
        (12, 1.1, 0.15, "pass", "no change"),
        (12, 0.8, 0.005, "pass", "better"),
        (1, 1.02, 0, "pass", "no change"),
        (1, 1.1, 0, "incomplete", "undecided"),
        (1, 1.3, 0, "fail", "worse"),
    ],
)
def test_a_change_must_exceed_both_the_noise_and_the_tolerance(against, hosts, slower, body, verdict, result):
    options = {"figures": TWO_POINTS, "body": body, "tails": 0.01}
    report = against(fleet(hosts, 1, **options), fleet(hosts, 2, slower=slower, **options))
    assert {each["result"] for each in report["baseline"]["points"] if each["metric"] == "iops"} == {result}
    assert report["verdict"] == verdict


@pytest.mark.parametrize("hosts", [2, 3, 12])
def test_one_drive_that_got_worse_is_named_with_what_changed(against, hosts):
    now = fleet(hosts, 2, TWO_POINTS)
    now[1] = host(
        "node0001", drive("PHKS0001", TWO_POINTS, slower=1.6, completion="interrupt"), cmdline="ro mitigations=auto"
    )
    now[1]["drives"][0]["drive"]["firmware"] = "E2010600"
    report = against(fleet(hosts, 1, TWO_POINTS), now)
    assert report["verdict"] == "fail"
    assert {name for name, _metric, _result in changed(report, "drives")} == {"node0001"}
    assert report["baseline"]["host_changes"][0]["changes"] == [
        "firmware E2010475 -> E2010600",
        "boot argument mitigations=auto added",
        "boot argument quiet removed",
        "completion polled -> interrupt",
    ]


def test_a_drive_is_followed_to_another_host_and_one_that_is_gone_is_named(against):
    report = against([host("a", drive("A"), drive("GONE"))], [host("b", drive("A"))])
    assert report["baseline"]["host_changes"] == [{"host": "b", "drive": "A", "changes": ["host a -> b"]}]
    assert report["reasons"] == ["a GONE: was in the baseline, and its host is not in this run"]


def test_other_drives_are_compared_by_their_median(against):
    report = against([host("a", drive("A", TWO_POINTS))], [host("b", drive("B", TWO_POINTS, slower=3))])
    assert (report["verdict"], {each["paired"] for each in report["baseline"]["points"]}) == ("fail", {False})


def test_a_baseline_with_nothing_in_common_is_no_pass(against):
    report = against([host("a", drive("A", {WRITE_1: P4800X[WRITE_1]}))], [host("a", drive("A", TWO_POINTS))])
    assert (report["verdict"], report["reasons"]) == (
        "incomplete",
        [f"a A: {READ_1}, {READ_16} not compared: the baseline has no such figure for INTEL SSDPED1K375GA"],
    )


@pytest.mark.parametrize("hosts", [1, 2, 3, 12])
def test_noise_alone_is_seldom_called_a_regression(hosts):
    """Each point of each drive varies from run to run by 2% in the body and 20% in the tail."""
    noise, pure = random.Random(hosts), [name for name in P4800X if name != MIX_16]
    shelf = {
        name: [
            drive("S", {name: P4800X[name]}, slower=noise.lognormvariate(0, 0.02), tail=noise.lognormvariate(0, 0.2))
            for _ in range(100)
        ]
        for name in pure
    }

    def run():
        result = Fleet()
        for number in range(hosts):
            steps = [noise.choice(shelf[name])["steps"][0] for name in pure]
            result.add(host(f"h{number}", {**shelf[READ_1][0], "steps": steps}))
        return result

    def fails():
        before, now = run(), run()
        manifest = {"expected": list(now.hosts), "excluded": []}
        return verdict_of(findings_against(compare(before, now), before, now, before.hosts, manifest)) == "fail"

    alarms = sum(fails() for _trial in range(300))
    print(alarms)
    assert alarms <= 3


def test_drives_that_got_worse_by_very_different_amounts_are_not_their_own_noise(against):
    before, now = ([host(f"h{n}", drive(f"S{n}", TWO_POINTS, slower=base**n)) for n in range(5)] for base in (1, 2.1))
    report = against(before, now)
    assert {name for name, _metric, _result in changed(report, "drives")} == {"h1", "h2", "h3", "h4"}
    assert (report["verdict"], {each["result"] for each in report["baseline"]["points"]}) == ("fail", {"undecided"})


def varied(count, seed, slower=lambda _n: 1, tail=lambda _n: 1, serial="S"):
    noise = random.Random(seed)
    return [
        host(
            f"h{n}",
            drive(
                f"{serial}{n}",
                TWO_POINTS,
                slower=slower(n) * noise.lognormvariate(0, 0.005),
                tail=tail(n) * noise.lognormvariate(0, 0.03),
            ),
        )
        for n in range(count)
    ]


@pytest.mark.parametrize("count", [4, 20])
@pytest.mark.parametrize("change", [{"slower": lambda n: 1.5 ** (n % 2)}, {"tail": lambda n: 3.5 ** (n % 2)}])
def test_half_a_fleet_that_got_worse_is_not_its_own_noise(against, count, change):
    report = against(varied(count, 1), varied(count, 2, **change))
    assert report["verdict"] == "fail"
    assert {name for name, _metric, _result in changed(report, "drives")} == {f"h{n}" for n in range(1, count, 2)}


def test_replaced_drives_and_dropped_points_do_not_fall_out_of_the_comparison(against):
    now = varied(1, 2) + varied(20, 2, lambda _n: 3, serial="NEW")[1:]
    for record in now:
        del record["drives"][0]["steps"][1]
    report = against(varied(20, 1), now)
    assert (report["verdict"], report["baseline"]["rows_only_before"]) == ("fail", [READ_16])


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


def test_a_forgotten_dash_in_a_spec_is_an_error(tmp_path):
    (tmp_path / "spec.yml").write_text("- point: a\n  metric: iops\n  min: 1\n  point: b\n")
    with pytest.raises(BenchError, match="line 1 has a key twice"):
        limits_of({"a": inputs(fleet_report_spec=str(tmp_path / "spec.yml"))})


def test_a_points_change_says_that_it_is_taken_drive_by_drive():
    change = {"metric": "iops", "before": 3481, "now": 7576, "ratio": 1.61}
    assert describe_change({**change, "drives": 4}) == "IOPS 3,481 -> 7,576 (+61% drive by drive)"
    assert describe_change({**change, "drives": 1, "ratio": 7576 / 3481}) == "IOPS 3,481 -> 7,576 (+118%)"
