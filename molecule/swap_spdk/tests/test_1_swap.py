"""Swap on emulated drives, and paging to it. In this order."""

import pytest
from guest_tools import GUESTS, RESULTS, ansible, by_id, install, on, record

EVERYTHING = {"swap_tuning_memory": True, "swap_tuning_queues": True, "swap_tuning_disable_other_swap": True}
PAGING = {"fio_matrix_suites": ["paging"], "fio_matrix_points": [], "fio_matrix_runtime": 8}
FILES = "find /etc /usr/local -printf '%p %y %l\\n' | sort; md5sum /etc/fstab"
SWAPS = "swapon --noheadings --raw --show=TYPE,PRIO,LABEL | sort"
SETTINGS = """cd /proc/sys; cat vm/page-cluster vm/watermark_scale_factor kernel/numa_balancing
grep -ho '\\[.*]' /sys/kernel/mm/transparent_hugepage/enabled /sys/kernel/mm/transparent_hugepage/defrag"""
TUNED = "0 400 0 [never] [never] [mq-deadline] 64 32"


def settings(guest):
    queue = f"""cd $(dirname $(grep -l {guest.upper()}-BENCH /sys/class/nvme/*/serial))/nvme*/queue
grep -o '\\[.*]' scheduler; cat nr_requests max_sectors_kb"""
    return " ".join(on(guest, f"{SETTINGS}\n{queue}").split())


@pytest.fixture(scope="module")
def before():
    for guest in GUESTS:
        on(guest, "fallocate -l 32M /swap; chmod 600 /swap; mkswap /swap; echo /swap none swap pri=3 >>/etc/fstab")
        on(guest, "swapon -a")
    return {guest: (on(guest, FILES), on(guest, SWAPS), settings(guest)) for guest in GUESTS}


def test_check_changes_nothing_and_a_drive_with_data_is_refused(play, before):
    data = {"drives_select": [{"serial": "UIO-DATA"}], "drives_erase": ["UIO-DATA"]}
    code, output, _changed = play("swap", "-l", "uio", **data)
    assert (code, "it holds data (ext4)" in output) == (2, True)
    code, output, changed = play("swap", "--check", **EVERYTHING)
    assert (code, changed, "swap=priority 10: would change" in output) == (0, {"uio": 1, "vfio": 1}, True)
    assert {guest: (on(guest, FILES), on(guest, SWAPS), settings(guest)) for guest in GUESTS} == before


def test_swap_is_made_once_and_lasts_with_its_settings(play, before):
    two = {"drives_select": [{"model": "QEMU*"}], "drives_erase": ["UIO-BENCH", "UIO-SPARE", "VFIO-BENCH"]}
    assert play("swap", **two)[0] == 0
    assert on("uio", SWAPS).split("\n")[0] == "file 3 "
    assert play("swap", **EVERYTHING)[0] == 0
    ansible("all", "reboot")
    for guest, drives in zip(GUESTS, (2, 1), strict=True):
        on(guest, "systemctl is-system-running --wait")
        assert (on(guest, SWAPS).split("\n"), settings(guest)) == (["partition 10 nvmefleet"] * drives, TUNED)
    assert play("swap", **EVERYTHING)[::2] == (0, {"uio": 0, "vfio": 0})


def test_paging_shows_swap_ins_and_fio_stays_off_the_swap(play, report):
    on("uio", f"swapoff {by_id('uio', 'BENCH')}")
    both = PAGING | {"fio_matrix_points": [{"rw": "randwrite"}], "drives_erase_signatures": ["UIO-BENCH"]}
    code, output, _changed = play("benchmark", nvmefleet_run_id="paging", **both)
    (row,) = report("paging")["points"]
    assert (code, row["model"], row["drives"], row["exact"]) == (0, "swap on QEMU NVMe Ctrl", 2, True)
    assert 0.3 * row["ios"] < row["swap_ins"]
    assert "uio UIO-BENCH, vfio VFIO-BENCH: left out: it is swap that swap.yml made" in output
    assert "nvmefleet" in on("uio", f"blkid -p {by_id('uio', 'BENCH')}")
    assert "Killed process" not in on("uio", "dmesg")


def test_pmbench_is_merged(play, report):
    install("LAB_PMBENCH", "/opt/pmbench", "pmbench")
    two_jobs = {"fio_matrix_suites": [], "fio_matrix_points": [{"paging": True, "rw": "randwrite", "numjobs": 2}]}
    pmbench = {"fio_matrix_pmbench": "/opt/pmbench/pmbench", "fio_matrix_paging_memory": "64M"}
    assert play("benchmark", nvmefleet_run_id="pmbench", **PAGING | two_jobs | pmbench)[0] == 0
    (row,) = report("pmbench")["points"]
    counts = [record("pmbench", guest)["drives"][0]["steps"][0]["measurement"] for guest in GUESTS]
    assert row["ios"] == sum(each["directions"]["write"]["summaries"][0]["count"] for each in counts)
    assert (row["name"], 0.3 < row["swap_ins"] / row["ios"] < 2) == ("paging-randwrite-j2-pmbench", True)


def test_a_point_that_does_not_page_fails(play):
    on("uio", "echo Y >/sys/module/zswap/parameters/enabled")
    on("uio", """printf '#!/bin/sh\\nsed -i s/refill_buffers/zero_buffers/ job.fio\\nexec fio "$@"' >/opt/zeros""")
    on("uio", "chmod +x /opt/zeros")
    code, output, _changed = play("benchmark", "-l", "uio", nvmefleet_fio="/opt/zeros", **PAGING)
    on("uio", "echo N >/sys/module/zswap/parameters/enabled")
    assert (code, "it did not page" in output) == (2, True)


def test_the_boot_leaves_swap_off_on_a_drive_that_was_partitioned_since(play):
    spare = by_id("uio", "SPARE")
    on("uio", f"swapoff {spare}; printf 'label: dos\\n,' | sfdisk --wipe=never {spare}")
    ansible("uio", "reboot")
    assert on("uio", "systemctl is-system-running --wait || true") == "degraded"
    assert on("uio", SWAPS) == "partition 10 nvmefleet"
    assert "It holds swap dos" in on("uio", "journalctl --boot --unit 'nvmefleet-swap-*'")
    code, output, _changed = play("swap", "-l", "uio", **EVERYTHING)
    assert (code, "UIO-SPARE was nvmefleet's swap drive, but is no longer that swap" in output) == (0, True)
    assert on("uio", "systemctl is-system-running") == "running"
    assert on("uio", f"wipefs --noheadings --output TYPE {spare}").split() == ["swap", "dos"]
    on("uio", f"dd if=/dev/zero of={spare} bs=4k count=1 conv=fsync; udevadm settle; blockdev --rereadpt {spare}")


def test_restore_removes_it_all(play, before):
    assert play("restore")[0] == 0
    assert {guest: (on(guest, FILES), on(guest, SWAPS), settings(guest)) for guest in GUESTS} == before
    assert (
        on("uio", f"wipefs {by_id('uio', 'BENCH')} {by_id('uio', 'SPARE')}; sha256sum -c --quiet /root/data.sha256")
        == ""
    )


def test_memory_drive_technology_makes_no_swap_and_compares_with_swap(play, report, before):
    option = {"swap_tuning_memory_drive_technology": True, "fio_matrix_paging_memory": "64M"}
    on("uio", "echo never >/sys/kernel/mm/transparent_hugepage/enabled")
    assert play("swap", "-l", "uio", **option, **EVERYTHING)[0] == 0
    assert (on("uio", SWAPS), settings("uio")) == before["uio"][1:]
    baseline = {"fleet_report_baseline": str(RESULTS / "paging"), "nvmefleet_run_id": "imdt"}
    output = play("benchmark", "-l", "uio", **option, **PAGING, **baseline)[1]
    assert {each["metric"]: each["result"] for each in report("imdt")["baseline"]["points"]}["mean_ns"] == "better"
    assert "model swap on QEMU NVMe Ctrl -> Memory Drive Technology" in output
    assert play("restore", "-l", "uio")[0] == 0
