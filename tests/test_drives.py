import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.admin import COMMAND
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.guard import check_writable
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.ledger import Ledger
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.selection import is_named, select
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.smart import parse_health_log
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import (
    find_again,
    has_poll_queues,
    list_disks,
)
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import check_same_consent
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.drive_inputs import resolve_queries
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.fleet_checks import refuse_shared, shared_drives
from builders import inputs, plan, target
from trees import Tree


def serials(tree, selectors):
    disks = list_disks(tree)
    return [disk["serial"] for disk in select(tree, disks, resolve_queries(selectors, lambda: disks))]


def test_a_drive_is_described(tree):
    tree.add_nvme(0, "PHKS1")
    assert list_disks(tree) == [
        {
            "id": "PHKS1",
            "kind": "nvme",
            "path": "/dev/nvme0n1",
            "serial": "PHKS1",
            "wwid": "eui.PHKS11",
            "model": "INTEL SSDPED1K375GA",
            "firmware": "E2010435",
            "size_bytes": 375083606016,
            "sector_bytes": 512,
            "anchor": "",
            "controllers": ["nvme0"],
            "queues": ["nvme0n1"],
            "transport": "pcie",
            "pci_address": "0000:3b:00.0",
            "pci_id": "8086:2701",
            "link": {"speed_gt_per_s": 5, "width": 2, "max_speed_gt_per_s": 8, "max_width": 4},
            "numa_node": 1,
            "behind": "root port",
        }
    ]


def test_under_multipath_the_controller_is_not_taken_from_the_name(tree):
    tree.add_nvme(1, "A", name="nvme0n1", multipath=True, node=1)
    tree.add_nvme(0, "B", name="nvme1n1", multipath=True, node=0, io_poll=1)
    first, second = list_disks(tree)
    assert (first["serial"], first["controllers"], first["queues"], first["numa_node"]) == (
        "A",
        ["nvme1"],
        ["nvme0c1n1"],
        1,
    )
    assert (has_poll_queues(tree, first), has_poll_queues(tree, second)) == (False, True)


@pytest.mark.parametrize(
    ("under", "behind"),
    [
        ("pci0000:17/0000:17:00.0/0000:18:00.0/0000:19:04.0", "switch"),
        ("pci0000:00/0000:00:1d.0", "chipset"),
        ("pci0000:5d/0000:5d:05.5/pci10000:00/10000:00:02.0", "vmd"),
        ("pci0000:00", "root complex"),
    ],
)
def test_what_a_drive_sits_behind(tree, under, behind):
    tree.add_nvme(0, "A", under=under)
    assert list_disks(tree)[0]["behind"] == behind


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


def test_a_drive_is_found_again_after_the_names_swap(tree, tmp_path):
    tree.add_nvme(0, "A")
    tree.add_nvme(1, "B")
    rebooted = Tree(tmp_path / "rebooted")
    rebooted.add_nvme(0, "B")
    with pytest.raises(BenchError, match="no longer on this host"):
        find_again(rebooted, list_disks(tree)[0])
    rebooted.add_nvme(1, "A")
    assert find_again(rebooted, list_disks(tree)[0])["path"] == "/dev/nvme1n1"


def test_a_fabric_namespace_is_not_written(tree):
    tree.add_nvme(0, "A", transport="tcp")
    with pytest.raises(BenchError, match=r"on a fabric \(tcp\)"):
        check_writable(tree, Ledger(tree.root), list_disks(tree)[0], erase_signatures=True)


def add_disk(tree, name, under="virtual/block", **attributes):
    tree.put_all(f"/sys/devices/{under}/{name}", size=2048, **attributes)
    tree.link(f"/sys/block/{name}", f"/sys/devices/{under}/{name}")


def test_a_device_without_a_serial_is_not_confused_with_the_next_to_get_its_name(tree, tmp_path):
    rebooted = Tree(tmp_path / "rebooted")
    for number, (system, volumes) in enumerate([(tree, ["bench", "vm"]), (rebooted, ["vm", "bench"])]):
        system.put("/proc/sys/kernel/random/boot_id", number)
        add_disk(system, "vdb")
        for minor, volume in enumerate(volumes):
            add_disk(system, f"dm-{minor}", **{"dm/uuid": f"LVM-{volume}"})
    bench, _vm, nameless = list_disks(tree)
    assert find_again(rebooted, bench)["path"] == "/dev/dm-1"
    with pytest.raises(BenchError, match="no longer on this host"):
        find_again(rebooted, nameless)


def test_a_san_disk_is_on_a_fabric_and_so_is_what_is_built_on_it(tree):
    add_disk(tree, "sdb", under="platform/host3/session1/target3:0:0/3:0:0:1/block")
    add_disk(tree, "dm-0")
    tree.link("/sys/block/dm-0/slaves/sdb", "/sys/block/sdb")
    assert [disk["transport"] for disk in list_disks(tree)] == ["iscsi", "iscsi"]


def test_consent_cannot_change_under_a_working_runner(tree):
    tree.add_nvme(0, "A")
    (drive,) = list_disks(tree)
    running = plan([target(drive)], [])
    check_same_consent(running, [target(drive)])
    with pytest.raises(BenchError, match=r"end it with playbooks/stop\.yml"):
        check_same_consent(running, [target(drive, erase=False)])


def test_a_wwid_seen_on_two_hosts_is_not_written(tree):
    tree.add_nvme(0, "A")
    tree.add_nvme(1, "B")
    both, own = map(target, list_disks(tree))
    shared = shared_drives({"x": list_disks(tree), "y": [both["drive"]]})
    refuse_shared([own, {**both, "erase": False}], shared)
    with pytest.raises(BenchError, match="seen on x, y"):
        refuse_shared([both], shared)


def test_the_health_log():
    page = bytearray(512)
    page[1:3] = (310).to_bytes(2, "little")
    page[48:64] = (2**70).to_bytes(16, "little")
    page[160] = 3
    health = parse_health_log(bytes(page))
    assert (health["temperature_c"], health["bytes_written"], health["media_errors"]) == (37, 2**70 * 512_000, 3)
    assert COMMAND.size == 72
