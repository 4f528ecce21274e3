"""A ladder on Linux 5.10 and 6.1."""

import os
import signal
import subprocess

from guest_tools import BOOT_ID, GUESTS, STATE, on, playbook_command, record, until

ONE_READ = {"fio_matrix_points": [{"rw": "randread"}]}
RUNNING_SYSTEM_ONLY = {
    "nvmefleet_tuning": "production",
    "kernel_tuning_rcu_nocbs": False,
    "kernel_tuning_poll_queues": 0,
}


def test_a_ladder_with_a_reboot_leaves_the_guests_as_they_were(play, report):
    assert play("tune", **RUNNING_SYSTEM_ONLY)[0] == 0
    before = {guest: (on(guest, STATE), on(guest, BOOT_ID)) for guest in GUESTS}
    ladder = {"ladder_steps": ["governor", "poll_queues"], "fio_matrix_repeats": 2, **ONE_READ}
    code, output, _changed = play("ladder", nvmefleet_run_id="ladder", **ladder)
    assert (code, report("ladder")["verdict"], "poll_queues polled" in output) == (0, "pass", True)
    for guest, (state, boot) in before.items():
        assert (on(guest, STATE), on(guest, BOOT_ID) != boot) == (state, True)
        points = [step["measurement"] for step in record("ladder", guest)["drives"][0]["steps"] if step["measurement"]]
        assert [(point["governor"][0] == "performance", point["completion"]) for point in points[::2]] == [
            (False, "interrupt"),
            (True, "interrupt"),
            (True, "polled"),
            (False, "interrupt"),
        ]
    # Not the tail: a slow guest's run may lack the samples for it.
    compared = [each["drives"] for each in report("ladder")["ladder"]["effects"] if each["metric"] == "mean_ns"]
    assert compared == [2, 2, 2]


def test_stop_returns_the_guests_from_a_step_whose_controller_has_died(play):
    before = {guest: on(guest, STATE) for guest in GUESTS}
    ladder = {"ladder_steps": ["governor"], "fio_matrix_repeats": 2, "nvmefleet_run_id": "killed", **ONE_READ}
    with subprocess.Popen(
        playbook_command("ladder", **ladder), stdin=subprocess.DEVNULL, start_new_session=True
    ) as first:
        for guest in GUESTS:
            until(guest, "ls /var/lib/nvmefleet/runs/killed/drive0/steps/*@stock/result.json")
        os.killpg(first.pid, signal.SIGKILL)
    assert [on(guest, STATE) for guest in GUESTS] != list(before.values())
    _code, output, _changed = play("stop", nvmefleet_run_id="killed")
    assert ("Stopped killed on" in output, {guest: on(guest, STATE) for guest in GUESTS}) == (True, before)
