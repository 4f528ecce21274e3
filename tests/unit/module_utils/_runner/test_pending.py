import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.files import write_json
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.smart import parse_health_log, with_worst_of
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.store import Store
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.record import new_result
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.pending import pending_steps
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import verify_step

from support.builders import plan, points, target
from support.fleets import OPTANE


@pytest.mark.parametrize(
    ("accepting", "code", "goes_on"),
    [(True, "io_error", False), (True, "wrong_data", False), (True, "failed", True), (False, "io_error", True)],
)
def test_a_rejected_drive_gets_no_second_try(tmp_path, accepting, code, goes_on):
    own = target(OPTANE)
    the_plan = plan([own], points({"rw": "randwrite"}), "sequential")
    if accepting:
        the_plan["steps"].insert(0, {**verify_step(), "drives": [OPTANE["id"]]})
    run, first = Store(tmp_path).run(the_plan["run_id"]), the_plan["steps"][0]
    write_json(run.result_file(the_plan, own, first), new_result(first, "failed", "", None, code))
    assert pending_steps(run, the_plan, own) == (the_plan["steps"] if goes_on else [])


def test_a_later_reading_does_not_hide_a_worse_one():
    later = parse_health_log(bytes(512)) | {"temperature_c": 40, "bytes_written": 9}
    worse = {"temperature_c": 80, "critical_warning": 2}
    assert with_worst_of(later | worse | {"bytes_written": 1}, later) == later | worse
