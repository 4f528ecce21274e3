import json

import pytest
import yaml
from ansible_collections.nvmefleet.bench.plugins.module_utils._backends.host_audit import findings
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import blank_drive, list_disks
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.setting_state import outcome
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet_audit import build_audit
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.audit_outputs import consent_file, render_audit
from conftest import REPOSITORY, sh
from trees import CPUS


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


def host(number, kernel="6.1", **more):
    drive = {**blank_drive("nvme", "/dev/nvme0n1", 375 * 10**9), "id": f"0{number}", "serial": f"0{number}"}
    drive |= {"model": "P4800X", "firmware": "E2010435", "wwid": f"eui.{number}", "transport": "pcie"}
    return {
        "system": {"kernel": kernel, "uptime_s": number},
        "settings": [outcome("governor", "performance", "active")],
        "findings": [{"name": "aspm", "drive": drive["id"], "text": "ASPM is on"}],
        "drives": [{**drive, "selected": True, "users": [], "contents": [], **more}],
    }


def test_500_hosts_fit_on_a_screen_and_the_odd_ones_are_named():
    hosts = {f"h{number}": host(number) for number in range(500)}
    hosts |= {"h7": host(7, kernel="5.10"), "h8": host(8, firmware="E2010325"), "h9": host(9, users=["mounted"])}
    lines = render_audit(build_audit(hosts, ["down"], "production")).splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 120
    assert "  kernel: 5.10 on h7; 6.1 on 499 hosts" in lines
    assert "  firmware of P4800X: E2010325 on h8; E2010435 on 499 hosts" in lines
    assert any(line.split()[:2] == ["h9", "1"] and line.endswith("in use") for line in lines)


def test_the_consent_file_has_only_idle_empty_local_selected_drives_and_keeps_serials_text():
    unfit = [
        {"users": ["swap"]},
        {"contents": ["ext4"]},
        {"selected": False},
        {"transport": "tcp"},
        {"id": "/dev/nvme0n1"},
    ]
    unfit += [{"wwid": "shared"}] * 2
    hosts = {"good": host(123), **{f"h{number}": host(number, **more) for number, more in enumerate(unfit)}}
    consent = yaml.safe_load(consent_file(build_audit(hosts, [], "production")))
    assert consent == {"optane_hosts": {"hosts": {"good": {"drives_erase": ["0123"]}}}}


def test_the_playbook_changes_nothing_and_tells_the_drives_apart(play, make_loop, down, tmp_path):
    blank, formatted, unsigned = loops = [make_loop() for _ in range(3)]
    sh("mkfs.ext4", "-q", formatted.path)
    with open(unsigned.path, "r+b") as disk:
        disk.write(b"a database's raw pages")
    before = [loop.checksum() for loop in loops]
    selectors = [{"path": loop.path} for loop in loops]
    played = play(playbook=REPOSITORY / "playbooks/audit.yml", hosts={"down": down, "a": None}, drives_select=selectors)
    audit = json.loads((played.folder / "audit.json").read_text())
    assert audit["missing"] == ["down"]
    contents = {drive["path"]: drive["contents"] for drive in audit["hosts"]["a"]["drives"] if drive["selected"]}
    assert contents == {blank.path: [], formatted.path: ["ext4"], unsigned.path: ["data without a signature"]}
    assert {each["name"] for each in audit["settings"]} == {"rcu_nocbs", "poll_queues", "governor", "irqbalance"}
    consent = yaml.safe_load((played.folder / "consent.yml").read_text())
    assert consent["optane_hosts"]["hosts"] == {"a": {"drives_erase": [blank.path]}}
    assert "holds ext4" in played.words
    assert [loop.checksum() for loop in loops] == before
    assert not (tmp_path / "state").exists()
