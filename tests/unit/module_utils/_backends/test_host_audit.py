import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._backends.host_audit import findings
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import list_disks

from support.trees import CPUS


def found(tree):
    return {each["name"]: each["text"] for each in findings(tree, list_disks(tree))}


def pci_config(tree, link_control):
    config = bytearray(256)
    config[0x34], config[0x40:0x42], config[0x60], config[0x70] = 0x40, (0x01, 0x60), 0x10, link_control
    tree.put("/sys/bus/pci/devices/0000:3b:00.0/config", "")
    tree.path("/sys/bus/pci/devices/0000:3b:00.0/config").write_bytes(config)


@pytest.fixture
def two_sockets(tree):
    tree.add_cpus(cores=4, threads=1, nodes=2)
    for cpu in range(4):
        tree.put(f"{CPUS}/cpu{cpu}/topology/physical_package_id", cpu // 2)
    return tree


def test_a_badly_built_host(two_sockets):
    tree = two_sockets
    tree.add_nvme(0, "A", under="pci0000:17/0000:17:00.0/0000:18:00.0/0000:19:04.0")
    tree.add_nvme(1, "B")
    pci_config(tree, link_control=0x42)
    tree.put_all(f"{CPUS}/cpufreq/policy0", base_frequency=2300000, cpuinfo_min_freq=1000000, cpuinfo_max_freq=3700000)
    texts = found(tree)
    assert texts.keys() == {"slot", "link", "aspm", "clock", "speed_stepping", "sockets"}
    assert "5 GT/s x2, below the drive's 8 GT/s x4" in texts["link"]
    assert "2.3 GHz, under" in texts["clock"]
    assert "0 and 2 drives" in texts["sockets"]


def test_a_well_built_host(two_sockets):
    tree = two_sockets
    tree.add_nvme(0, "A")
    tree.put_all("/sys/block/nvme0n1/device/device", current_link_speed="8.0 GT/s PCIe", current_link_width=4)
    pci_config(tree, link_control=0x40)
    tree.put("/proc/cpuinfo", "model name\t: Intel(R) Xeon(R) Gold 6154 CPU @ 3.00GHz")
    assert found(tree) == {}
