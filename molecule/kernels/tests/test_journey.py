"""A guest's way from stock through tuning and back. The tests build on each other, in this order."""

from pathlib import Path

import pytest
from guest_tools import BOOT_ID, GUESTS, RESULTS, STATE, by_id, on, only, record

TASKS = Path(__file__).resolve().parents[1] / "tasks"
KERNELS = {"bullseye": "5.10.", "cloud": "6.1.", "nvmeroot": "6.1.", "trixie": "6.12."}
# Binding the controllers in reverse gives each the other's name, until the next boot.
SWAP_NAMES = """
cd /sys/bus/pci/drivers/nvme && drives=$(ls -dr 0000*)
for drive in $drives; do echo $drive >unbind; done
for drive in $drives; do echo $drive >bind; sleep 3; done
"""
stock = {}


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
    assert "Differences from the rest of the fleet kernel:" in output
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


def test_restore_puts_everything_back_and_leaves_an_administrators_change(play):
    for guest in GUESTS:
        on(guest, "echo '# ours' >/etc/modprobe.d/admin.conf")
    assert play("restore")[0] == 0
    for guest in GUESTS:
        on(guest, "rm /etc/modprobe.d/admin.conf")
        assert set(on(guest, STATE).splitlines()) == set(stock[guest].splitlines())
    code, _output, changed = play("restore")
    assert (code, set(changed.values())) == (0, {0})
