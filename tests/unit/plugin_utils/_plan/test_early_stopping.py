import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import limits_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.early_stopping import add_limits
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.builders import inputs, matrix, plan, target
from support.fleets import ONE_POINT, OPTANE, drive, host, report_of

LIMIT = {"point": "*", "metric": "p99_ns", "max": "1ms"}


@pytest.mark.parametrize(
    ("point", "limits", "rows"),
    [
        ({"rw": "randread"}, [LIMIT], [["read"]]),
        ({"rw": "randrw"}, [LIMIT, LIMIT | {"direction": "write"}], [["read", "write"], ["write"]]),
        ({"rw": "randwrite", "fsync": 1}, [LIMIT], [["write"], ["sync"]]),
        ({"rw": "randread"}, [], []),
        ({"rw": "randread"}, [LIMIT, LIMIT | {"scope": "fleet"}], []),
        ({"rw": "randread"}, [LIMIT | {"model": "other"}], []),
        ({"rw": "randread"}, [LIMIT, LIMIT | {"metric": "max_ns"}], []),
        ({"rw": "randread"}, [LIMIT, LIMIT | {"metric": "max_ns", "direction": "write"}], [["read"]]),
        ({"rw": "read"}, [LIMIT], []),
        ({"rw": "randwrite", "verify": "md5"}, [LIMIT], []),
    ],
)
def test_only_a_random_point_with_limits_on_the_drive_alone_may_end_early(point, limits, rows):
    the_plan = plan([target(OPTANE)], matrix(point))
    add_limits(the_plan, limits_of({"a": inputs(fleet_report_limits=limits)}))
    assert [limit["directions"] for limit in the_plan["steps"][0].get("limits", ())] == rows


def test_a_drive_that_ended_early_weighs_as_if_it_had_run_in_full(tmp_path):
    def row(name, **timing):
        records = host("a", drive("A", ONE_POINT)), host("b", drive("B", ONE_POINT, stalls=0.003, **timing))
        return report_of(RunFolder(tmp_path / name), *records)["points"][0]

    full, early = row("full"), row("early", runtime_s=30, planned_s=300)
    assert [early["latency_ns"][name] for name in ("p99", "p99.9")] == [
        full["latency_ns"][name] for name in ("p99", "p99.9")
    ]
    assert (full["latency_ns"]["p99.9"] > 4e6, early["ended_early_drives"]) == (True, 1)
    assert early["ios"] == pytest.approx(0.55 * full["ios"], rel=0.01)


def test_a_point_with_repeats_runs_in_full():
    the_plan = plan([target(OPTANE)], matrix({"rw": "randread"}), repeats=2)
    add_limits(the_plan, limits_of({"a": inputs(fleet_report_limits=[LIMIT])}))
    assert ["limits" in step for step in the_plan["steps"]] == [False, False]


def merged(folder, limit, **early):
    """The report on a drive with one full run, and one that ended after a tenth."""
    both = drive("A", ONE_POINT)
    both["steps"] += drive("A", ONE_POINT, runtime_s=30, planned_s=300, **early)["steps"]
    return report_of(folder, host("a", both), fleet_report_limits=[limit])


def test_a_merged_run_that_ended_early_has_its_full_weight_in_the_rate(folder):
    ((iops, *_latencies),) = ONE_POINT.values()
    (check,) = merged(folder, {"point": "*", "metric": "iops", "min": round(0.97 * iops)}, slower=1.1)["checks"]
    assert (check["result"], check["bounds"][0]) == ("fail", pytest.approx((iops + iops / 1.1) / 2))


@pytest.mark.parametrize(
    ("scope", "stalls", "result"), [("drive", 0.03, "undecided"), ("fleet", 0.03, "undecided"), ("drive", 0, "pass")]
)
def test_a_merged_run_that_ended_early_as_a_miss_is_not_outweighed_in_latency(folder, scope, stalls, result):
    (check,) = merged(folder, LIMIT | {"scope": scope}, stalls=stalls)["checks"]
    assert (check["result"], "ended early" in check["reason"]) == (result, result == "undecided")
