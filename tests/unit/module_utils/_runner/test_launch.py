import os

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import list_disks
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.store import Store
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import check_same_consent, rung_to_undo
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.editor import editing
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.ladder_state import to_apply

from support.builders import plan, target


def test_consent_cannot_change_under_a_working_runner(tree):
    tree.add_nvme(0, "A")
    (drive,) = list_disks(tree)
    running = plan([target(drive)], [])
    check_same_consent(running, [target(drive)])
    with pytest.raises(BenchError, match=r"end it with playbooks/stop\.yml"):
        check_same_consent(running, [target(drive, erase=False)])


def test_a_stop_that_names_another_run_leaves_a_ladders_tuning(tree):
    store, ladder = Store(tree.path("/state")), [{"name": "turbo", "settings": []}]
    for at, (run_id, rungs) in enumerate({"old-ladder": ladder, "ladder": ladder, "plain": []}.items()):
        store.run(run_id).save_plan(plan([], []) | {"run_id": run_id, "ladder": rungs})
        os.utime(store.run(run_id).folder / "plan.json", (at, at))
    with editing(tree, store.folder, check=False) as editor:
        to_apply(editor, {"turbo": "off"}, "turbo")
    asked = (None, "ladder", "old-ladder", "plain", "unknown")
    assert [rung_to_undo(tree, store, run_id) for run_id in asked] == ["turbo", "turbo", "", "", ""]
