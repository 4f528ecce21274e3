"""--tags and --skip-tags on the shipped playbooks. The tuning profile is none, so this machine is never tuned."""

import json
import os
import re

import pytest

from support.paths import REPOSITORY

CHECK, BOOT, CPUS, SHOW = "Check the variables", "Set boot arguments", "Set the governor", "Show the settings"
INTERRUPTS, PLAN, MEASURE, REPORT = "Set irqbalance", "Make each host's plan", "Start each", "Write the report"
REBOOT, VERDICT, SWAP = "kernel_tuning : Reboot", "Fail the hosts that", "Remove the swap"
STEPS = (CHECK, PLAN, BOOT, REBOOT, CPUS, INTERRUPTS, SWAP, SHOW, MEASURE, REPORT, VERDICT)


def steps_in(output):
    return {step for step in STEPS if step in output}


@pytest.mark.parametrize(
    ("playbook", "option", "expected"),
    [
        ("site", "--tags=kernel_tuning", {CHECK, BOOT, REBOOT, SHOW}),
        ("site", "--tags=fio_matrix", {CHECK, PLAN, MEASURE, REPORT, VERDICT}),
        ("site", "--tags=fleet_report", {REPORT, VERDICT}),
        ("site", "--tags=something_else", set()),
        ("site", "--skip-tags=cpu_tuning,precondition", set(STEPS) - {CPUS}),
        (
            "site",
            "--skip-tags=kernel_tuning,windows_tuning,precondition,fio_matrix",
            {CHECK, CPUS, INTERRUPTS, SWAP, SHOW},
        ),
        ("restore", "--tags=irq_tuning,swap_tuning", {CHECK, INTERRUPTS, SWAP, SHOW}),
    ],
)
def test_a_tag_selects_its_roles_tasks_and_those_that_the_role_shares(play, playbook, option, expected):
    played = play("--list-tasks", option, playbook=REPOSITORY / f"playbooks/{playbook}.yml")
    assert (played.code, steps_in(played.output)) == (0, expected)


@pytest.mark.parametrize("option", ["--skip-tags=kernel_tuning", "--tags=cpu_tuning", "--skip-tags=fleet_report"])
def test_a_ladder_refuses_to_run_in_part(play, option):
    played = play(option, playbook=REPOSITORY / "playbooks/ladder.yml", ladder_steps="turbo")
    assert (played.code, "cannot be split by the tag" in played.words, steps_in(played.output)) == (2, True, set())


def test_tuning_the_cpus_and_listing_the_drives_begins_no_run(play, tmp_path):
    played = play("--tags", "cpu_tuning,drives")
    assert (played.code, steps_in(played.output)) == (0, {CHECK, CPUS, SHOW})
    assert ("a.scratch" in played.words, os.listdir(tmp_path)) == (True, ["hosts.json"])


def test_preconditioning_and_measuring_share_a_plan_and_each_can_run_without_the_other(play, loop):
    def kinds(played):
        return {step["kind"] for step in json.loads((played.folder / "hosts/a.json").read_text())["drives"][0]["steps"]}

    drive, before = {"drives_select": [{"path": loop.path}], "drives_erase": [loop.path]}, loop.checksum()
    limits = [{"point": "*", "metric": "iops", "min": "900M"}]
    measured = play("--skip-tags", "precondition", **drive, fleet_report_limits=limits)
    assert (measured.code, measured.report["verdict"]) == (2, "fail")
    assert (kinds(measured), loop.checksum()) == ({"point"}, before)
    attached = play(**drive)
    assert (attached.code, "was started without preconditioning" in attached.words) == (2, True)
    assert loop.checksum() == before
    filled = play("--tags", "precondition", **drive, nvmefleet_run_id="r2")
    assert (filled.code, kinds(filled), "FLEET LATENCY" in filled.output) == (0, {"discard", "fill"}, False)


def test_a_tag_of_the_users_own_on_the_import_selects_all_of_the_playbook(play, tmp_path):
    (tmp_path / "own.yml").write_text(json.dumps([{"import_playbook": "nvmefleet.bench.site", "tags": ["bench"]}]))
    played = play("--check", "--tags", "bench,fio_matrix,windows_tuning", playbook=tmp_path / "own.yml")
    assert (played.code, steps_in(played.output) >= {CHECK, PLAN, BOOT, CPUS, INTERRUPTS}) == (0, True)
    assert re.search("1 point on 1 drive.* Preconditioning: sequential", played.words)
