import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import list_disks
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.fleet_checks import (
    check_point_names,
    refuse_shared,
    shared_drives,
)

from support.builders import plan, points, target
from support.placements import drive_on_node


def test_a_wwid_seen_on_two_hosts_is_not_written(tree):
    tree.add_nvme(0, "A")
    tree.add_nvme(1, "B")
    both, own = map(target, list_disks(tree))
    shared = shared_drives({"x": list_disks(tree), "y": [both["drive"]]})
    refuse_shared([own, {**both, "erase": False}], shared)
    with pytest.raises(BenchError, match="seen on x, y"):
        refuse_shared([both], shared)


def test_a_name_must_mean_one_workload_across_hosts():
    plans = {rw: plan([target(drive_on_node("a"))], points({"rw": rw, "name": "mine"})) for rw in ("read", "write")}
    with pytest.raises(BenchError, match="mine is one workload on read and another on write"):
        check_point_names(plans)
