import os
import re
from datetime import datetime, timedelta, timezone

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import choose_run_id

from support.builders import inputs
from support.refusals import refused


def test_the_run_id():
    assert choose_run_id(inputs(), {"awx_job_id": 7}) == "awx-7"
    assert choose_run_id(inputs(), {"awx_job_id": 7, "awx_workflow_job_id": 5}) == "awx-5"
    assert re.fullmatch(r"\d{8}T\d{6}Z", choose_run_id(inputs(nvmefleet_run_id=""), {}))
    for bad in ("..", "a/b", "a b"):
        with refused("nvmefleet_run_id"):
            choose_run_id(inputs(nvmefleet_run_id=bad), {})


def test_jobs_that_start_in_the_same_second_get_a_folder_each(tmp_path):
    own, began = inputs(nvmefleet_results_dir=str(tmp_path)), datetime.now(timezone.utc)
    ids = [choose_run_id(own, {}, reserve=True) for _job in range(3)]
    assert sorted(set(ids)) == ids == sorted(os.listdir(tmp_path))
    assert datetime.strptime(ids[0], "%Y%m%dT%H%M%S%z") > began - timedelta(seconds=1)
