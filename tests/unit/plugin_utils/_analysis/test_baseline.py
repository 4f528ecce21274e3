import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.baseline import describe_change
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import (
    P4800X,
    READ_1,
    READ_16,
    TWO_POINTS,
    WRITE_1,
    drive,
    fleet,
    host,
    report_of,
    store,
    varied,
)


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


def test_drives_that_got_worse_by_very_different_amounts_are_not_their_own_noise(against):
    before, now = ([host(f"h{n}", drive(f"S{n}", TWO_POINTS, slower=base**n)) for n in range(5)] for base in (1, 2.1))
    report = against(before, now)
    assert {name for name, _metric, _result in changed(report, "drives")} == {"h1", "h2", "h3", "h4"}
    assert (report["verdict"], {each["result"] for each in report["baseline"]["points"]}) == ("fail", {"undecided"})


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


def test_a_points_change_says_that_it_is_taken_drive_by_drive():
    change = {"metric": "iops", "before": 3481, "now": 7576, "ratio": 1.61}
    assert describe_change({**change, "drives": 4}) == "IOPS 3,481 -> 7,576 (+61% on the median drive)"
    assert describe_change({**change, "drives": 1, "ratio": 7576 / 3481}) == "IOPS 3,481 -> 7,576 (+118%)"
