"""The playbooks and roles as a user runs them, with real fio."""

import json
import os

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.meminfo import swap_areas
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System

from support.commands import sh
from support.paths import REPOSITORY


def own_playbook(tmp_path, *roles, **keywords):
    path = tmp_path / "own.yml"
    names = [f"nvmefleet.bench.{role}" for role in roles]
    path.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "roles": names, **keywords}]))
    return path


def missing(played):
    return {each["host"]: each["reason"] for each in played.report["hosts"]["missing"]}


def test_with_the_first_host_down_and_one_whose_fio_fails_the_others_are_reported(play, down, fio_wrapper):
    broken = {"nvmefleet_fio": fio_wrapper("echo 'engine not loadable' >&2; exit 1")}
    played = play("-l", "optane_hosts", hosts={"a": down, "b": None, "c": broken, "d": None})
    assert played.code != 0
    assert played.report["verdict"] == "fail"
    assert [row["drives"] for row in played.report["points"]] == [2]
    assert missing(played).keys() == {"a", "c"}
    table = played.words.partition("FLEET LATENCY")[2]
    assert "a: unreachable:" in table
    assert "Connection refused" in table
    assert "c: failed:" in table
    assert "engine not loadable" in table


def test_the_points_that_a_host_finished_before_it_failed_count(play, fio_wrapper):
    fio = fio_wrapper('case "$PWD" in */randwrite*) exit 3;; esac')
    played = play(nvmefleet_fio=fio, fio_matrix_points=[{"rw": "randread"}, {"rw": "randwrite"}])
    assert played.code != 0
    assert [row["name"] for row in played.report["points"]] == ["randread-4k-qd1"]
    assert "randwrite-4k-qd1 failed: fio exited with 3" in played.report["reasons"][0]


def test_with_every_host_down_the_callback_writes_the_report(play, down):
    played = play(hosts={"a": down, "b": down})
    assert played.code != 0
    assert played.report["verdict"] == "fail"
    assert [reason.partition(":")[0] for reason in missing(played).values()] == ["unreachable"] * 2
    assert "0 of 2 hosts reported" in played.output


def test_hosts_that_may_be_missing_do_not_fail_the_job(play, down):
    hosts = {"a": down, "b": {"drives_select": [{"serial": "NO-SUCH-DRIVE"}]}, "c": None}
    played = play(hosts=hosts, fleet_report_max_missing="2")
    assert (played.code, played.report["verdict"]) == (0, "incomplete")
    assert missing(played)["b"].startswith("No drive matches drives_select")


@pytest.mark.long
def test_the_number_of_tasks_is_the_same_for_1_point_and_for_50(play, fio_wrapper):
    """fio measures the first point of each run, and the others get a copy of its result."""
    fio = fio_wrapper('case "$PWD" in */randread-*-j1) exec cp ../randread-4k-qd1/fio.json .;; esac')

    def tasks(count):
        many = [{"rw": "randread", "iodepth": depth + 1} for depth in range(count)]
        played = play(nvmefleet_run_id=f"n{count}", fio_matrix_points=many, nvmefleet_fio=fio)
        assert (played.code, len(played.report["points"])) == (0, count)
        return [
            line for line in played.output.splitlines() if line.startswith(("TASK", "ok:", "changed:", "skipping:"))
        ]

    assert tasks(1) == tasks(50)


def test_check_shows_the_plan_and_creates_nothing(play, tmp_path):
    played = play("--check", fio_matrix_suites=["spec"], fio_matrix_runtime=None)
    assert played.code == 0
    for expected in (
        "5 points on 1 drive",
        "a.scratch",
        "Length: about 25 min",
        "Writes: about",
        "a: no reboot is needed",
    ):
        assert expected in played.words
    assert [path.name for path in tmp_path.iterdir()] == ["hosts.json"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"fio_matrix_suites": ["qick"]}, "'qick' is unknown. Did you mean quick?"),
        ({"fio_matrix_suite": ["quick"]}, "Did you mean fio_matrix_suites?"),
        ({"irq_tuning_cpus": "all"}, "irq_tuning_cpus: 'all' is neither"),
        ({"nvmefleet_fio": "/nonexistent/fio"}, "this host has no program /nonexistent/fio"),
        ({"fio_matrix_points": []}, "Nothing to measure"),
    ],
)
def test_bad_input_stops_before_the_host_is_changed(play, tmp_path, variables, message):
    played = play(**variables)
    assert played.code != 0
    assert message in played.words
    assert not (tmp_path / "state").exists()


def test_attaching_repeats_nothing_and_refuses_other_inputs_and_hosts_that_forgot_the_run(play, tmp_path):
    first = play(hosts="ab").report
    again = play("-l", "a", hosts="ab")
    assert (again.code, again.report["points"]) == (0, first["points"])
    assert "Nothing was measured this time" in again.words
    stored = again.report
    other = play(hosts="ab", fio_matrix_runtime=1)
    assert other.code != 0
    assert "Run r1 was started with other values for fio_matrix" in other.words
    assert '"fio_matrix_runtime": 0.1' in other.words
    assert other.report == stored

    (tmp_path / "state").rename(tmp_path / "reinstalled")
    forgotten = play(hosts="ab")
    assert forgotten.code != 0
    assert "no longer has run r1" in forgotten.words
    assert forgotten.report == stored


def test_a_drive_with_data_is_read_without_consent_and_stops_its_host_with_half_of_it(play, loop):
    sh("mkfs.ext4", "-q", loop.path)
    before = loop.checksum()
    drive = {"drives_select": [{"path": loop.path}], "fio_matrix_points": [{"rw": "randread"}, {"rw": "randwrite"}]}
    played = play(**drive)
    assert (played.code, played.report["verdict"]) == (0, "incomplete")
    assert [row["name"] for row in played.report["points"]] == ["randread-4k-qd1"]
    assert "drives_erase" in played.words.partition("FLEET LATENCY")[2]
    played = play(**drive, nvmefleet_run_id="r2", drives_erase=[loop.path])
    assert played.code != 0
    assert "holds data (ext4)" in missing(played)["a"]
    assert "kernel_tuning" not in played.output
    assert loop.checksum() == before


@pytest.mark.parametrize("enabled", ["nvmefleet.bench.fleet_latency", "ansible.builtin.oneline"])
def test_the_table_comes_once_whatever_callbacks_are_enabled(play, enabled):
    environment = {"ANSIBLE_CALLBACKS_ENABLED": enabled, "ANSIBLE_CONFIG": os.devnull + ".cfg"}
    played = play(environment=environment)
    assert played.code == 0
    assert played.output.count("worst drive") == played.output.count("FLEET LATENCY") == 1


def test_the_roles_work_in_a_playbook_of_ones_own(play, tmp_path):
    played = play(playbook=own_playbook(tmp_path, "precondition", "fio_matrix", "fleet_report"))
    assert (played.code, played.report["points"][0]["preconditioned"]) == (0, True)
    assert played.output.count("Start each host's runner") == played.output.count("worst drive") == 1


def test_fio_matrix_alone_does_not_precondition(play, tmp_path):
    environment = {"ANSIBLE_CALLBACKS_ENABLED": "nvmefleet.bench.fleet_latency"}
    played = play(playbook=own_playbook(tmp_path, "fio_matrix"), environment=environment)
    assert (played.code, played.report["points"][0]["preconditioned"]) == (0, False)


def test_precondition_alone_fills_and_a_later_call_can_add_the_points(play, tmp_path, loop):
    drive = {"drives_select": [{"path": loop.path}], "drives_erase": [loop.path]}
    played = play(playbook=own_playbook(tmp_path, "precondition"), **drive)
    assert (played.code, "FLEET LATENCY" in played.output) == (0, False)
    filled = json.loads((played.folder / "hosts/a.json").read_text())["drives"][0]["steps"]
    assert [step["status"] for step in filled] == ["done"] * 3
    played = play(playbook=REPOSITORY / "playbooks/benchmark.yml", **drive)
    assert played.report["points"][0]["preconditioned"]
    assert [step["finished"] for step in played.report["drives"][0]["steps"][:3]] == [
        step["finished"] for step in filled
    ]


def test_measuring_in_batches_is_refused(play, tmp_path):
    played = play(playbook=own_playbook(tmp_path, "fio_matrix", serial=1), hosts="ab")
    assert played.code != 0
    assert "cannot have `serial`" in played.words


def test_an_inventory_without_the_group_is_an_error(play):
    played = play(hosts=())
    assert played.code != 0
    assert "no host in the group optane_hosts" in played.words


@pytest.mark.parametrize("playbook", ["site.yml", "playbooks/report.yml"])
def test_an_empty_inventory_is_an_error_with_a_limit_too(play, playbook):
    played = play("-l", "optane_hosts", hosts=(), playbook=REPOSITORY / playbook)
    assert (played.code != 0, "No host: check -i" in played.words) == (True, True)


def test_a_selected_serial_that_no_host_has_makes_the_run_incomplete(play):
    played = play(drives_select=[{"serial": "DROPPED-OFF"}, {"file": "scratch", "size": "8M"}])
    assert (played.code, played.report["verdict"]) == (0, "incomplete")
    assert "DROPPED-OFF" in played.report["reasons"][0]


def test_checking_before_attaching_guards_the_drives_that_are_still_to_be_written(play, loop):
    drive = {"drives_select": [{"path": loop.path}], "fio_matrix_points": [{"rw": "randread"}, {"rw": "randwrite"}]}
    assert play(**drive).report["verdict"] == "incomplete"
    sh("mkfs.ext4", "-q", loop.path)
    checked = play("--check", **drive, drives_erase=[loop.path])
    assert (checked.code, "holds data (ext4)" in checked.words) == (2, True)


def test_values_given_as_text_mean_the_same_and_a_failing_verdict_is_published(play, down):
    texts = "fio_matrix_runtime=0.2 fio_matrix_suites='quick, spec' drives_read_in_use=false fleet_report_max_missing=0"
    environment = {"ANSIBLE_SHOW_CUSTOM_STATS": "1", "ANSIBLE_CALLBACK_RESULT_FORMAT": "json"}
    played = play("-e", texts, hosts={"a": down, "b": None}, environment=environment)
    assert (played.code != 0, len({row["name"] for row in played.report["points"]})) == (True, 5)
    published = json.JSONDecoder().raw_decode(played.words.partition("RUN: ")[2])[0]["nvmefleet"]
    assert (published["verdict"], published["hosts"]) == ("fail", {"expected": 2, "reported": 1})
    assert published["points"][0]["latency_ns"]["p99"] == played.report["points"][0]["latency_ns"]["p99"]
    assert not (played.folder / "lost/b.json").exists()


def test_too_much_wear_stops_the_host_before_it_is_changed(play, loop, tmp_path):
    played = play(drives_select=[{"path": loop.path}], drives_erase=[loop.path], nvmefleet_max_drive_writes="1.5")
    assert (played.code, (tmp_path / "state").exists()) == (2, False)
    assert "about 2.0 times, and nvmefleet_max_drive_writes is 1.5" in played.words


def test_a_scratch_file_is_refused_before_anything_starts(play, tmp_path):
    (tmp_path / "build/bin").mkdir(parents=True)
    (tmp_path / "build/bin/spdk_nvme_perf").touch()
    played = play(playbook=REPOSITORY / "playbooks/spdk.yml", spdk_path=str(tmp_path))
    assert (played.code, "not a local NVMe drive" in played.words, (tmp_path / "state").exists()) == (2, True, False)


def test_a_host_without_swap_says_so_before_anything_starts(play, tmp_path):
    if swap_areas(System()):
        pytest.skip("this machine has swap")
    played = play(fio_matrix_suites="paging", fio_matrix_points=[])
    assert (played.code, "this host has no swap" in played.words, (tmp_path / "state").exists()) == (2, True, False)
