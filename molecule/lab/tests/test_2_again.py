"""More runs on the tuned guests."""

import os
import re
import time

import pytest

testinfra_hosts = ["ansible://guest2"]
BOOT_ID = "cat /proc/sys/kernel/random/boot_id"
SPARE = "/dev/disk/by-id/nvme-QEMU_NVMe_Ctrl_GUEST2-SPARE"
slow = pytest.mark.skipif(not os.environ.get("LAB_FULL"), reason="too slow for CI; set LAB_FULL=1")


def test_tuning_again_changes_nothing_and_does_not_reboot(play, root):
    boot = root(BOOT_ID)
    code, output, changed = play("tune")
    assert (code, changed) == (0, {"guest1": 0, "guest2": 0})
    assert "guest1, guest2: no reboot is needed" in output
    assert root(BOOT_ID) == boot


def test_an_engine_that_only_pretends_to_poll_is_found_out(play, report):
    point = {"rw": "randread", "ioengine": "pvsync2", "hipri": True}
    strict = {**point, "name": "strict", "strict": True}
    more = {"fio_matrix_suites": [], "fio_matrix_points": [point, strict], "precondition_method": "none"}
    assert play("benchmark", "-l", "guest1", nvmefleet_run_id="pvsync2", **more)[0] == 0
    (row,) = report("pvsync2")["points"]
    assert (row["completion"], row["engine"]) == ("interrupt", "pvsync2")
    assert row["max_interrupts_per_io"] > 0.5
    assert "the kernel still raises interrupts" in " ".join(report("pvsync2")["warnings"])
    assert (report("pvsync2")["verdict"], report("pvsync2")["findings"][0]["point"]) == ("incomplete", "strict")


def test_a_critical_warning_fails_its_drive_and_its_host_alone(play, report):
    drives = {"drives_select": [{"serial": "{{ lab_serial }}-DATA"}], "drives_erase": []}
    more = {"fio_matrix_suites": [], "fio_matrix_points": [{"rw": "randread"}], "precondition_method": "none"}
    code, output, _changed = play("benchmark", nvmefleet_run_id="degraded", **drives, **more)
    assert (code, re.findall(r"(\w+) : ok=\d+ changed=\d+ unreachable=0 failed=1", output)) == (2, ["guest1"])
    assert [drive["verdict"] for drive in report("degraded")["drives"]] == ["fail", "pass"]
    assert "guest1 GUEST1-DATA: SMART shows a critical warning: 0x04, reliability is degraded" in output


def test_nvme_info_gives_each_drives_health_and_use_without_any_argument(host, root):
    root(f"wipefs -a {SPARE} && mkswap {SPARE} && swapon {SPARE}")
    try:
        result = host.ansible("nvmefleet.bench.nvme_info", become=True)
    finally:
        root(f"swapoff {SPARE} && wipefs -a {SPARE}")
    drives = {drive["serial"].removeprefix("GUEST2-"): drive for drive in result["drives"]}
    assert (result["changed"], drives.keys()) == (False, {"BENCH", "DATA", "SPARE"})
    assert [(each["smart"]["temperature_c"], each["unknown"]) for each in drives.values()] == [(50, {})] * 3
    assert (drives["BENCH"]["users"], drives["DATA"]["contents"], drives["DATA"]["link"]["width"] >= 1) == (
        [],
        ["ext4"],
        True,
    )
    assert "is swap" in " ".join(drives["SPARE"]["users"])


def test_a_throttled_drive_is_found(play, report):
    drives = [{"serial": "{{ lab_serial }}-" + name} for name in ("BENCH", "SPARE")]
    more = {"fio_matrix_suites": [], "fio_matrix_points": [{"rw": "randread"}], "precondition_method": "none"}
    assert play("benchmark", nvmefleet_run_id="throttled", drives_select=drives, drives_erase=[], **more)[0] == 0
    worst = report("throttled")["attention"][0]
    (row,) = report("throttled")["points"]
    assert (worst["drive"], row["worst"]["drive"]) == ("GUEST1-SPARE", "GUEST1-SPARE")
    assert row["drives"] + len(report("throttled")["left_out"]) == 4  # An earlier test's array may be back on a spare.
    assert "IOPS" in row["outliers"][0]["reason"]


@pytest.mark.parametrize(
    ("use", "release", "user"),
    [
        ("mkswap {0} && swapon {0}", "swapoff {0}", "is swap"),
        pytest.param(
            "vgcreate -y vg {0} && lvcreate -y -L 8M -n lv vg", "vgremove -f vg", "is part of vg-lv", marks=slow
        ),
        pytest.param(
            "mdadm --create /dev/md7 --run --force -l 1 -n 1 {0}", "mdadm --stop /dev/md7", "is part of md7", marks=slow
        ),
    ],
    ids=["swap", "lvm", "md"],
)
def test_a_drive_in_use_is_refused_with_every_consent(play, root, use, release, user):
    root(f"wipefs -a {SPARE} && {use.format(SPARE)}")
    try:
        consent = {name: ["GUEST2-SPARE"] for name in ("drives_erase", "drives_erase_signatures")}
        code, output, changed = play(
            "site", "-l", "guest2", nvmefleet_run_id="used", drives_select=[{"path": SPARE}], **consent
        )
    finally:
        root(release.format(SPARE))
    assert (code, changed) == (2, {"guest2": 0})
    assert "Refusing to write to GUEST2-SPARE" in output
    assert user in output


@slow
def test_a_fio_that_cannot_be_installed_stops_the_host_before_tuning(play, root):
    root("mv /usr/bin/fio /root/fio && dpkg --remove fio")  # The guests reach no mirror.
    try:
        code, output, changed = play("site", "-l", "guest2", nvmefleet_run_id="no-fio", cpu_tuning_governor="schedutil")
    finally:
        root("mv /root/fio /usr/bin/fio")
    assert (code, changed) == (2, {"guest2": 0})
    assert "fio is missing and could not be installed" in output


@slow
def test_the_settings_hold_after_a_reboot_that_is_not_ours(host, root):
    boot = root(BOOT_ID)
    root("systemd-run --on-active=1 systemctl reboot")
    deadline = time.monotonic() + 600
    while time.monotonic() < deadline:
        time.sleep(5)
        try:
            if host.run(BOOT_ID).stdout.strip() not in ("", boot):
                break
        except RuntimeError:  # How testinfra says that SSH failed.
            continue
    assert root(BOOT_ID) != boot
    assert root("systemctl is-system-running --wait") == "running"
    assert root("cat /sys/devices/system/cpu/cpufreq/policy*/scaling_governor").split() == ["performance"] * 2
    assert root("cat /proc/irq/*/ttyS0/../smp_affinity_list") == "0"
    assert not host.service("irqbalance").is_running
