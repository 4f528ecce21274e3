"""Faults during a run and during a reboot. The last test leaves a guest down."""

import time
from datetime import UTC, datetime
from pathlib import Path

from guest_tools import BOOT_ID, GUESTS, RESULTS, on, only, record

TASKS = Path(__file__).resolve().parents[1] / "tasks"
LONG_SECOND = {
    "fio_matrix_points": [
        {"rw": "read", "name": "first", "runtime": 1},
        {"rw": "write", "name": "second", "runtime": 15},
    ],
    "fio_matrix_runtime": None,
}


def meanwhile(guest, run_id, point, command):
    """Have the guest run a command once this point is under way."""
    job = f"/var/lib/nvmefleet/runs/{run_id}/drive0/steps/{point}/job.fio"
    on(guest, f"systemd-run sh -c 'until test -e {job}; do sleep 1; done; sleep 2; {command}'")


@only("bullseye")
def test_a_failing_drive_is_named_and_its_neighbour_is_measured(play, report):
    both = ["BULLSEYE-BENCH", "BULLSEYE-SPARE"]
    drives = {"drives_select": [{"serial": serial} for serial in both], "drives_erase": both}
    assert play("benchmark", "-l", "bullseye", nvmefleet_run_id="failing", **drives)[0] != 0
    (reason,) = report("failing")["reasons"]
    assert reason.startswith("bullseye BULLSEYE-SPARE:")
    assert "write offset=33554432" in reason
    assert [row["worst"]["drive"] for row in report("failing")["points"]] == ["BULLSEYE-BENCH"] * 3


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
def test_the_tag_cpu_tuning_sets_the_governor_and_nothing_else(play):
    others = f"{BOOT_ID}; systemctl is-active irqbalance; md5sum /boot/grub/grub.cfg; ls /etc/modprobe.d"
    before = on("cloud", others)
    code, _output, changed = play("site", "-l", "cloud", "--tags", "cpu_tuning", nvmefleet_run_id="tagged")
    assert (code, changed, on("cloud", others), (RESULTS / "tagged").exists()) == (0, {"cloud": 1}, before, False)
    assert on("cloud", "cat /sys/devices/system/cpu/cpufreq/policy*/scaling_governor").split() == ["performance"] * 2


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
