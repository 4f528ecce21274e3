import json

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.host_status import UPTIME, read_status


@pytest.mark.parametrize(("reason", "state"), [("", "ended"), ("the deadline came", "cut short: the deadline came")])
def test_a_run_that_was_cut_short_says_why(reason, state):
    progress = {"run_id": "r1", "has_ended": True, "cut_short": reason, "uptime_s": 1, "failures": []}
    output = f"==> progress.json <==\n{json.dumps(progress)}\n==> {UPTIME} <==\n2 2\n"
    assert read_status("a", output)[0]["state"] == state
