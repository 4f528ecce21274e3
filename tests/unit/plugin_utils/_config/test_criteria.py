import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import check_matches, limits_of

from support.builders import inputs, plan, points, target
from support.fleets import OPTANE, READ_1


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"fleet_report_spec": "p4800"}, "Did you mean p4800x?"),
        ({"fleet_report_spec": __file__}, "cannot be read"),
        ({"fleet_report_limits": ["fast"]}, "is not a limit"),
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


def test_a_forgotten_dash_in_a_spec_is_an_error(tmp_path):
    (tmp_path / "spec.yml").write_text("- point: a\n  metric: iops\n  min: 1\n  point: b\n")
    with pytest.raises(BenchError, match="line 1 has a key twice"):
        limits_of({"a": inputs(fleet_report_spec=str(tmp_path / "spec.yml"))})
