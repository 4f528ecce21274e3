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
