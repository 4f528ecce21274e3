"""The pass that verifies a whole drive, with real fio."""

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio import pass_layouts
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import Preconditioning

from support.builders import loop_target, plan
from support.running import run_last_step


@pytest.mark.parametrize("choose", [min, max, lambda low, _high: low + 1], ids=["first", "last", "odd"])
def test_a_good_drive_passes_wherever_the_header_is_put(store, make_loop, monkeypatch, choose):
    monkeypatch.setattr(pass_layouts.random, "randint", choose)
    the_plan = plan([loop_target(make_loop(4 * 2**20 + 512))], [], Preconditioning(verifies=True))
    result = run_last_step(System(), store, the_plan)
    assert (result["name"], result["status"], result["note"]) == ("accept:verify", "done", "")
