"""A guest's way from stock through tuning and back. The tests build on each other, in this order."""

import json
import os
import re
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from guest_tools import BOOT_ID, RESULTS, STATE, by_id, on, record

GUESTS = os.environ["LAB_GUESTS"].split()
TASKS = Path(__file__).parents[1] / "tasks"
KERNELS = {"bullseye": "5.10.", "cloud": "6.1.", "nvmeroot": "6.1.", "trixie": "6.12."}
# Binding the controllers in reverse gives each the other's name, until the next boot.
SWAP_NAMES = """
cd /sys/bus/pci/drivers/nvme && drives=$(ls -dr 0000*)
for drive in $drives; do echo $drive >unbind; done
for drive in $drives; do echo $drive >bind; sleep 3; done
"""
stock = {}


def only(guest):
    return pytest.mark.skipif(guest not in GUESTS, reason=f"needs the guest {guest}")


def modes(run_id, guest):
    points = {
        step["name"]: step["measurement"] for step in record(run_id, guest)["drives"][0]["steps"] if step["measurement"]
    }
    for point in points.values():
        assert (point["interrupts_per_io"] < 0.05) == (point["completion"] == "polled")
    return {name: point["completion"] for name, point in points.items()}


def test_check_changes_nothing_on_a_host_that_was_never_tuned(play):
    before = {guest: on(guest, STATE) for guest in GUESTS}
    code, output, _changed = play("site", "--check", "--diff", nvmefleet_run_id="check")
    assert (code, "would reboot" in output, (RESULTS / "check").exists()) == (0, True, False)
    assert {guest: on(guest, f"test ! -e /var/lib/nvmefleet && ({STATE})") for guest in GUESTS} == before


def test_the_audit_changes_nothing_and_offers_only_empty_drives(play):
    if "cloud" in GUESTS:
        on("cloud", "echo 'GRUB_CMDLINE_LINUX_DEFAULT=\"quiet net.ifnames=1\"' >/etc/default/grub.d/hetzner.cfg")
    stock.update({guest: on(guest, STATE) for guest in GUESTS})
    code, output, changed = play("audit", nvmefleet_run_id="audit", drives_select=[{"model": "QEMU*"}])
    assert (code, set(changed.values())) == (0, {0})
    assert "holds ext4" in output
    assert "Unlike the rest of the fleet kernel:" in output
    consent = (RESULTS / "audit/consent.yml").read_text()
    for guest in GUESTS:
        assert [f"{guest.upper()}-{drive}" in consent for drive in ("BENCH", "SPARE", "DATA", "ROOT")] == [
            True,
            True,
            False,
            False,
        ]
        assert on(guest, f"test ! -e /var/lib/nvmefleet && ({STATE})") == stock[guest]


def test_without_poll_queues_every_engine_uses_interrupts(play):
    assert play("benchmark", nvmefleet_run_id="stock", precondition_method="none")[0] == 0
    for guest in GUESTS:
        assert record("stock", guest)["system"]["kernel"].startswith(KERNELS[guest])
        assert modes("stock", guest) == dict.fromkeys(["libaio", "pvsync2", "io_uring"], "interrupt")


def test_the_whole_job(play):
    if "bullseye" in GUESTS:
        on("bullseye", SWAP_NAMES)
        stock["name"] = on("bullseye", f"realpath {by_id('bullseye', 'BENCH')}")
    hooks = {f"kernel_tuning_{hook}_tasks": str(TASKS / "note.yml") for hook in ("drain", "return")}
    assert play("site", nvmefleet_run_id="tuned", **hooks)[0] == 0


@pytest.mark.parametrize("guest", GUESTS)
def test_the_completion_mode_is_what_this_kernel_really_does(guest):
    pvsync2 = "polled" if guest == "bullseye" else "interrupt"
    assert modes("tuned", guest) == {"libaio": "interrupt", "pvsync2": pvsync2, "io_uring": "polled"}


@pytest.mark.parametrize("guest", GUESTS)
def test_64_poll_queues_on_two_cpus_leave_the_drives_present(guest):
    assert on(guest, "cat /sys/module/nvme/parameters/poll_queues") == "2"
    assert on(guest, "sha256sum --check /root/data.sha256").endswith("OK")
    assert ("nvme.poll_queues=2" in on(guest, "cat /proc/cmdline")) == (guest == "cloud")
    states = {each["name"]: each["state"] for each in record("tuned", guest)["settings"]}
    assert states["rcu_nocbs"] == ("unsupported" if guest == "bullseye" else "active")


@pytest.mark.parametrize("guest", GUESTS)
def test_the_host_was_drained_before_its_reboot_and_returned_after(guest):
    before, after = on(guest, "cat /root/drained-and-returned").split()
    assert before != after == on(guest, BOOT_ID)


@only("cloud")
def test_a_cloud_override_does_not_defeat_tuning():
    assert "quiet net.ifnames=1 rcu_nocbs=0-1" in on("cloud", "cat /proc/cmdline")


@only("bullseye")
def test_names_that_swap_at_the_reboot_still_lead_to_the_consented_drive():
    drive = record("tuned", "bullseye")["drives"][0]["drive"]
    assert drive["serial"] == "BULLSEYE-BENCH"
    assert on("bullseye", f"cat /sys/block/{Path(stock['name']).name}/device/serial").strip() == "BULLSEYE-SPARE"
    assert on("bullseye", f"tr -d '\\0' <{stock['name']} | wc -c") == "0"


@only("bullseye")
def test_a_failing_drive_is_named_and_its_neighbour_is_measured(play, report):
    both = ["BULLSEYE-BENCH", "BULLSEYE-SPARE"]
    drives = {"drives_select": [{"serial": serial} for serial in both], "drives_erase": both}
    assert play("benchmark", "-l", "bullseye", nvmefleet_run_id="failing", **drives)[0] != 0
    (reason,) = report("failing")["reasons"]
    assert reason.startswith("bullseye BULLSEYE-SPARE:")
    assert "write offset=33554432" in reason
    assert [row["worst"]["drive"] for row in report("failing")["points"]] == ["BULLSEYE-BENCH"] * 3


def meanwhile(guest, run_id, point, command):
    """Have the guest run a command once this point is under way."""
    job = f"/var/lib/nvmefleet/runs/{run_id}/drive0/steps/{point}/job.fio"
    on(guest, f"systemd-run sh -c 'until test -e {job}; do sleep 1; done; sleep 2; {command}'")


LONG_SECOND = {
    "fio_matrix_points": [
        {"rw": "read", "name": "first", "runtime": 1},
        {"rw": "write", "name": "second", "runtime": 15},
    ],
    "fio_matrix_runtime": None,
}


@only("trixie")
def test_after_a_reboot_in_the_middle_of_a_run_it_goes_on_from_the_unfinished_point(play, report):
    boot = on("trixie", BOOT_ID)
    meanwhile("trixie", "rebooted", "second", "echo b >/proc/sysrq-trigger")
    assert play("benchmark", "-l", "trixie", nvmefleet_run_id="rebooted", **LONG_SECOND)[0] != 0
    deadline = time.monotonic() + 600
    while play("benchmark", "-l", "trixie", nvmefleet_run_id="rebooted", **LONG_SECOND)[0]:
        assert time.monotonic() < deadline
    booted = datetime.fromtimestamp(int(on("trixie", "sed -n 's/^btime //p' /proc/stat")), UTC)
    steps = record("rebooted", "trixie")["drives"][0]["steps"]
    assert on("trixie", BOOT_ID) != boot
    assert [step["name"] for step in steps if datetime.fromisoformat(step["finished"]) > booted] == ["second"]
    assert report("rebooted")["verdict"] == "pass"


@only("cloud")
def test_the_run_outlives_ssh_and_a_governor_that_changes_under_it_is_reported(play, report):
    governors = "echo schedutil | tee /sys/devices/system/cpu/cpufreq/policy*/scaling_governor"
    meanwhile(
        "cloud",
        "dropped",
        "second",
        f"systemctl stop ssh; loginctl terminate-user lab; {governors}; sleep 60; systemctl start ssh",
    )
    assert play("benchmark", "-l", "cloud", nvmefleet_run_id="dropped", **LONG_SECOND)[0] != 0
    assert "unreachable" in report("dropped")["hosts"]["missing"][0]["reason"]
    deadline = time.monotonic() + 600
    while play("benchmark", "-l", "cloud", nvmefleet_run_id="dropped", **LONG_SECOND)[0]:
        assert time.monotonic() < deadline
    warnings = " ".join(report("dropped")["warnings"])
    assert (report("dropped")["verdict"], "Nothing was measured this time" in warnings) == ("pass", True)
    assert "cloud: the governor changed during the run" in warnings


USES = {
    "swap": ("mkswap $D && swapon $D", "swapoff $D", "is swap"),
    "lvm": ("vgcreate -y vg $D && lvcreate -y -L 8M -n lv vg", "vgchange -an vg", "is part of vg-lv"),
    "md": ("mdadm --create /dev/md7 --run --force -l 1 -n 1 $D && sleep 3", "mdadm --stop /dev/md7", "is part of md7"),
    "luks": (
        "echo key | cryptsetup luksFormat -q --type luks1 --pbkdf-force-iterations 1000 $D"
        " && echo key | cryptsetup open $D safe",
        "cryptsetup close safe",
        "is part of safe",
    ),
    "zfs": (
        "systemd-run -u zfs zfs-fuse -n && sleep 8 && zpool create -f -m none pool $D",
        "zpool export pool; systemctl stop zfs",
        "is open in zfs-fuse",
    ),
}


def try_every_name(play, tmp_path, drive, user):
    """In one run: the guest as several hosts, each selecting the drive by another name, with and without consent."""
    device, serial = by_id("nvmeroot", drive), f"NVMEROOT-{drive}"
    wwid, *paths = on(
        "nvmeroot",
        f"""
        cat /sys/block/$(basename $(realpath {device}))/wwid; realpath {device}
        udevadm info --root --query=symlink {device} | tr ' ' '\\n' | grep -E 'by-path|Ctrl_{serial}$'
    """,
    ).split()
    selectors = [{"serial": serial}, {"wwid": wwid}, *({"path": path} for path in paths)]
    guests = json.loads((RESULTS.parent / "inventory/guests.json").read_text())["optane_hosts"]["hosts"]
    consents = [[wwid if index % 2 else serial] for index in range(len(selectors))]
    hosts = {
        f"name{index}": {"drives_select": [selector], "drives_erase": consent, "drives_erase_signatures": consent}
        for index, (selector, consent) in enumerate([*zip(selectors, consents, strict=True), (selectors[0], [])])
    }
    inventory = {"optane_hosts": {"hosts": {name: {**guests["nvmeroot"], **own} for name, own in hosts.items()}}}
    (tmp_path / "names.json").write_text(json.dumps(inventory))
    code, _output, changed = play(
        "benchmark", "-i", tmp_path / "names.json", "-l", "name*", "-f", "2", nvmefleet_run_id=f"used-{tmp_path.name}"
    )
    assert len(selectors) >= 5
    assert (code, changed) == (2, dict.fromkeys(hosts, 0))
    missing = json.loads((RESULTS / f"used-{tmp_path.name}/report.json").read_text())["hosts"]["missing"]
    assert [user in each["reason"] for each in missing] == [True] * len(hosts)
    assert ["Refusing to write" in each["reason"] for each in missing] == [True] * len(selectors) + [False]


@only("nvmeroot")
@pytest.mark.parametrize("use", USES)
def test_a_disk_in_use_is_not_written_by_any_name(play, tmp_path, use):
    begin, end, user = USES[use]
    spare = f"D=$(realpath {by_id('nvmeroot', 'SPARE')}); "
    checksum = spare + "sync; sleep 2; dd if=$D iflag=direct bs=4k count=16385 status=none | md5sum"
    on("nvmeroot", f"{spare} blkdiscard -f $D && {begin}")
    try:
        before = on("nvmeroot", checksum)
        try_every_name(play, tmp_path, "SPARE", user)
        assert on("nvmeroot", checksum) == before
    finally:
        on("nvmeroot", spare + end)


@only("nvmeroot")
def test_the_root_disk_is_refused(play, tmp_path):
    try_every_name(play, tmp_path, "ROOT", "is mounted on /")


def test_restore_puts_everything_back_and_leaves_an_administrators_change(play):
    for guest in GUESTS:
        on(guest, "echo '# ours' >/etc/modprobe.d/admin.conf")
    assert play("restore")[0] == 0
    for guest in GUESTS:
        on(guest, "rm /etc/modprobe.d/admin.conf")
        # What the tools of the tests above keep there.
        now, before = (
            {line for line in text.splitlines() if not re.search(r"\./(lvm/|zfs)", line)}
            for text in (on(guest, STATE), stock[guest])
        )
        assert now == before
    code, _output, changed = play("restore")
    assert (code, set(changed.values())) == (0, {0})


def test_a_canary_that_is_lost_or_loses_a_drive_stops_the_others(play, report):
    canary, other = sorted(GUESTS)  # Hosts reboot in the order of their names.
    mishap, said = ("never_return", "imed out") if canary == "bullseye" else ("lose_a_drive", "Lost at the reboot")
    boot = on(other, BOOT_ID)
    variables = {
        "kernel_tuning_boot_args": ["loglevel=3"],
        "kernel_tuning_poll_queues": 0,
        "kernel_tuning_drain_tasks": str(TASKS / f"{mishap}.yml"),
        "kernel_tuning_reboot_timeout": 60 if mishap == "never_return" else 600,
    }
    assert play("site", nvmefleet_run_id="canary", **variables)[0] != 0
    missing = {each["host"]: each["reason"] for each in report("canary")["hosts"]["missing"]}
    assert said in missing[canary]
    assert "the run stopped" in missing[other]
    assert on(other, BOOT_ID) == boot
    code, output, _changed = play("tune", **variables)
    assert (code != 0, on(other, BOOT_ID)) == (True, boot)
    assert f"Reboots are held while {canary} cannot" in output
