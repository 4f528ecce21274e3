import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.targets import own_target
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.needs import read_needs

from support.builders import inputs, plan, points, scratch_target, target
from support.fleets import FLASH_DRIVE, OPTANE
from support.placements import drive_on_node
from support.swapping import PAGING

READ = {"rw": "randread", "runtime": 0.2}


def test_auto_chooses_by_the_drive_and_leaves_out_a_state_that_still_holds():
    the_plan = plan(
        [target(OPTANE), target(FLASH_DRIVE), target({**FLASH_DRIVE, "id": "C"}, state="steady")], points(READ), "auto"
    )
    assert (the_plan["methods"], the_plan["kept"]) == ({"A": "sequential", "B": "steady", "C": "steady"}, ["C"])
    assert [step["drives"] for step in the_plan["steps"]] == [["A", "B"]] * 3 + [["B"]] * (10 + 25) + [["A", "B", "C"]]
    assert plan([target(FLASH_DRIVE, state="steady")], points(READ), "steady")["kept"] == []


def test_a_block_must_fit_the_sectors():
    with pytest.raises(BenchError, match="4096-byte sectors"):
        plan([target(drive_on_node("a", sector_bytes=4096))], points({"rw": "read", "bs": 512}))


def test_paging_alone_leaves_the_drives_out_of_the_plan(tmp_path):
    targets = [scratch_target(tmp_path / "f"), own_target({"id": "memory", "kind": "memory"})]
    steps = plan(targets, points(PAGING), "sequential")["steps"]
    assert [(step["name"], step["drives"]) for step in steps] == [("paging-randwrite-j2", ["memory"])]
    assert not read_needs(inputs(), steps)["drives"]
