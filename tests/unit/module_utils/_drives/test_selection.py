import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.selection import is_named, select
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import find_again, list_disks
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.drive_inputs import resolve_queries

from support.builders import inputs


def serials(tree, selectors):
    disks = list_disks(tree)
    return [disk["serial"] for disk in select(tree, disks, resolve_queries(selectors, lambda: disks))]


def test_selectors(tree):
    tree.add_nvme(0, "OPTANE")
    tree.add_nvme(1, "FLASH", model="INTEL SSDPE2KX010T8", device="0x0a54", node=0)
    assert serials(tree, inputs()["drives_select"]) == ["OPTANE"]
    assert serials(tree, [{"model": "INTEL *"}, {"serial": "FLASH"}]) == ["OPTANE", "FLASH"]
    assert serials(tree, [{"wwid": "eui.FLASH1"}, {"serial": "ELSEWHERE"}]) == ["FLASH"]
    assert resolve_queries([{"query": "[?numa_node == `0`]"}], lambda: list_disks(tree)) == [{"path": "/dev/nvme1n1"}]
    with pytest.raises(BenchError, match="must give whole drives"):
        serials(tree, [{"query": "[].serial"}])


def test_a_serial_with_several_namespaces_is_never_guessed_at(tree):
    tree.add_nvme(0, "ONE", name="nvme0n1")
    tree.add_nvme(0, "ONE", name="nvme0n2")
    disks = list_disks(tree)
    assert [disk["id"] for disk in disks] == ["eui.ONE1", "eui.ONE2"]
    with pytest.raises(BenchError, match=r"ONE fits several drives.*eui\.ONE1.*eui\.ONE2"):
        select(tree, disks, [{"serial": "ONE"}])
    with pytest.raises(BenchError, match="WWID"):
        is_named(tree, disks, disks[0], ["ONE"], "drives_erase")
    assert [is_named(tree, disks, disk, ["eui.ONE2"], "drives_erase") for disk in disks] == [False, True]


def test_twins_cannot_be_consented_to_or_found_again(tree):
    for number in (0, 1):
        tree.add_nvme(number, "", wwid="eui.0")
    disks = list_disks(tree)
    assert not is_named(tree, disks, disks[0], [""], "drives_erase")
    with pytest.raises(BenchError, match="fits several drives"):
        is_named(tree, disks, disks[0], ["eui.0"], "drives_erase")
    with pytest.raises(BenchError, match="the same serial and WWID"):
        find_again(tree, disks[0])


def test_a_path_is_no_consent_for_a_drive_with_a_serial(tree):
    tree.add_nvme(0, "A")
    disks = list_disks(tree)
    with pytest.raises(BenchError, match="by its serial or WWID: A or"):
        is_named(tree, disks, disks[0], ["/dev/nvme0n1"], "drives_erase")
