"""What a whole job comes to: its exit code, the hosts that its recap marks, and the input that stops it."""

import json
import os
import shutil

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.commands import until
from support.fleets import P4800X, READ_1, drive, host, store
from support.playing import REPORT

MET, MISSED = ({"fleet_report_limits": [{"point": "*", "metric": "iops", "min": least}]} for least in (1, "900M"))


def codes(played):
    return {(each["code"], each["host"]) for each in played.report["findings"] if each["severity"] != "warning"}


def own_playbook(tmp_path, *plays):
    (tmp_path / "own.yml").write_text(json.dumps(plays))
    return tmp_path / "own.yml"


def test_only_the_host_with_the_bad_drive_fails_and_a_relaunch_on_it_measures_that_drive(play, tmp_path):
    hosts = {"a": MET, "b": MISSED, "c": MET}
    later = {"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"msg": "INTO PRODUCTION"}}]}
    played = play(hosts=hosts, playbook=own_playbook(tmp_path, {"import_playbook": "nvmefleet.bench.site"}, later))
    assert (played.code, played.failed_hosts, played.report["failed_hosts"]) == (2, {"b"}, ["b"])
    assert "INTO PRODUCTION" not in played.output
    again = play("-l", "b", hosts=hosts, nvmefleet_run_id="r2", fleet_report_baseline="results/r1")
    assert (again.code, again.failed_hosts, ("limit_missed", "b") in codes(again)) == (2, {"b"}, True)
    assert {name for _code, name in codes(again)} == {"b"}  # What -l leaves out is not gone.


def stored_run(tmp_path, name, *hosts):
    records = (host(each, drive(each.upper(), {READ_1: P4800X[READ_1]})) for each in hosts)
    return store(RunFolder(tmp_path / "results" / name), *records)


@pytest.mark.parametrize(
    ("arguments", "fail_on", "code", "failed"),
    [((), "fail", 0, set()), ((), "incomplete", 2, {"localhost"}), (("-l", "optane_hosts"), "incomplete", 2, set())],
)
def test_a_host_that_is_gone_fails_the_job_on_request_and_no_healthy_host(
    play, tmp_path, arguments, fail_on, code, failed
):
    stored_run(tmp_path, "r0", *"abc")
    stored_run(tmp_path, "r1", *"ab")
    given = {"fleet_report_baseline": "results/r0", "fleet_report_fail_on": fail_on}
    played = play(*arguments, hosts="ab", playbook=REPORT, **given)
    assert (played.code, played.failed_hosts, codes(played)) == (code, failed, {("host_gone", "c")})


def test_a_point_that_was_asked_for_must_run_and_a_suites_mode_need_not(play):
    strict = {"rw": "randread", "hipri": True, "strict": True}
    hosts = {
        "a": {"fio_matrix_suites": ["engines"], "fio_matrix_points": [], "fio_matrix_runtime": 0.1},
        "b": {"fio_matrix_points": [strict, {"rw": "randwrite"}]},
        "c": {"drives_erase": ["DEAD"], "fleet_report_fail_on": "incomplete"},  # The strictest host's holds.
    }
    played = play(hosts=hosts, fio_matrix_ramp=0)
    assert codes(played) == {("point_unsupported", "b"), ("drive_not_found", "c")}
    assert (played.report["verdict"], played.code, played.failed_hosts) == ("incomplete", 2, {"b", "c"})
    assert {each["host"] for each in played.report["findings"] if each["code"] == "mode_unsupported"} == {"a"}
    assert [row["drives"] for row in played.report["points"] if row["name"] == READ_1] == [1]  # Not b's, by interrupts.


def test_a_serial_of_a_shared_list_may_be_in_a_host_that_the_limit_leaves_out(play):
    hosts = {"a": {"drives_erase": ["SHARED", "DEAD"]}, "b": {"drives_erase": ["SHARED"]}}
    findings = play("-l", "a", hosts=hosts).report["findings"]
    assert [(each["host"], each["drive"]) for each in findings if each["code"] == "drive_not_found"] == [("a", "DEAD")]


def test_a_baseline_for_only_some_hosts_is_refused(play, tmp_path):
    stored_run(tmp_path, "r1", *"ab")
    played = play(playbook=REPORT, hosts={"a": None, "b": {"fleet_report_baseline": "results/r0"}})
    assert (played.code, "fleet_report_baseline differs by host" in played.words) == (2, True)


def test_a_failing_verdict_fails_the_job_though_its_host_left_the_play_without_an_error(play, tmp_path):
    leave = {"meta": "end_host", "when": "inventory_hostname == 'b'"}
    roles = ["nvmefleet.bench.fio_matrix", "nvmefleet.bench.fleet_report"]
    own = own_playbook(tmp_path, {"hosts": "all", "gather_facts": False, "pre_tasks": [leave], "roles": roles})
    played = play(playbook=own, hosts="ab")
    assert (played.report["verdict"], played.code) == ("fail", 2)


def test_attaching_keeps_the_limits_with_or_without_the_runs_folder(play):
    first = play("-e", json.dumps({**MISSED, "fleet_report_fail_on": "incomplete"}), **MET)
    for _with_and_without in range(2):
        again = play(**MET)  # The inventory's limits, which -e had overridden.
        assert (again.code, codes(again), again.report["fail_on"]) == (2, {("limit_missed", "a")}, "incomplete")
        shutil.rmtree(first.folder)


def test_a_second_controller_cannot_mix_its_hosts_into_a_folder_that_is_in_use(play, fio_wrapper, tmp_path):
    fio = fio_wrapper(f'case "$PWD" in */randread*) while ! [ -e {tmp_path}/go ]; do sleep 0.1; done;; esac')
    second = []

    def meanwhile(_process):
        try:
            until((tmp_path / "state/a/runs/r1/plan.json").exists)
            second.append(play(hosts="b"))
        finally:
            (tmp_path / "go").touch()

    first = play(nvmefleet_fio=fio, meanwhile=meanwhile)
    assert (second[0].code, "is using" in second[0].words, (tmp_path / "state/b").exists()) == (2, True, False)
    assert (first.code, first.report["hosts"]["expected"], (first.folder / "controller").exists()) == (0, 1, False)


def test_one_machine_under_two_names_is_refused(play, tmp_path):
    twin = {"nvmefleet_state_dir": "state/one"}
    played = play(hosts={"a": twin, "a.example.com": twin, "b": None})
    assert (played.failed_hosts, "a, a.example.com are one machine" in played.words) == ({"a", "a.example.com"}, True)
    assert (played.report["hosts"]["reported"], os.listdir(tmp_path / "state")) == (1, ["b"])


@pytest.mark.parametrize(
    ("inventory", "environment", "message"),
    [
        ("[optane_hosts]\nb nvmefleet_tuning=None", {}, "nvmefleet_tuning is null. Choose from: production,"),
        ("[optane_hosts:vars]\nfeet_report_baseline=x", {}, "Did you mean fleet_report_baseline?"),
        ("", {"NVMEFLEET_TUNING": "benchmark"}, "NVMEFLEET_TUNING has no effect"),
        ("[optane_hosts\nb", {}, "could not parse the inventory"),
        ("", {"ANSIBLE_STRATEGY": "free"}, "The strategy free is not supported"),
    ],
)
def test_bad_input_stops_every_host_before_anything_changes(play, tmp_path, inventory, environment, message):
    (tmp_path / "more/group_vars").mkdir(parents=True)
    (tmp_path / "more/README.md").write_text("Ansible ignores this, and so must we.")
    (tmp_path / "more/hosts").write_text(f"[optane_hosts]\n{inventory}\n")
    played = play("-i", "more", environment=environment)
    assert (played.code != 0, message in played.words) == (True, True)
    assert sorted(os.listdir(tmp_path)) == ["hosts.json", "more"]


@pytest.mark.parametrize("callback", ["nvmefleet.bench.fleet_latency", "ansible.builtin.junit"])
def test_the_findings_are_the_same_with_and_without_the_callback(play, tmp_path, down, callback):
    def fail_on(name):
        return {"fail": {"msg": "the site's own task"}, "when": f"inventory_hostname == '{name}'"}

    rescued = {"block": [fail_on("rescued")], "rescue": [{"debug": {"msg": "never mind"}}]}
    first = {"hosts": "all", "gather_facts": False, "tasks": [{"ping": {}}, rescued, fail_on("failed")]}
    roles = {
        "hosts": "all",
        "gather_facts": False,
        "roles": ["nvmefleet.bench.fio_matrix", "nvmefleet.bench.fleet_report"],
    }
    hosts = {"down": down, "rescued": None, "failed": None, "refused": {"nvmefleet_fio": "/nonexistent"}}
    hosts["empty"] = {"drives_select": [{"serial": "NONE"}]}
    environment = {"ANSIBLE_CALLBACKS_ENABLED": callback, "JUNIT_OUTPUT_DIR": str(tmp_path)}
    played = play(
        playbook=own_playbook(tmp_path, first, roles), hosts=hosts, environment=environment, fleet_report_max_missing=4
    )
    assert ("FLEET LATENCY" in played.output) == callback.startswith("nvmefleet")
    assert codes(played) == {
        *(("host_absent", name) for name in ("down", "empty")),
        *(("host_failed", name) for name in ("failed", "refused")),
    }
    assert "rescued" not in played.failed_hosts


@pytest.mark.parametrize(("least", "code"), [(1, 0), ("900M", 2)])
def test_in_a_playbook_of_ones_own_the_verdict_can_decide_the_exit_code(play, tmp_path, down, least, code):
    measure = {
        "hosts": "all",
        "gather_facts": False,
        "pre_tasks": [{"ping": {}}],
        "roles": ["nvmefleet.bench.fio_matrix"],
    }
    tasks = [{"import_role": {"name": "nvmefleet.bench.fleet_report", "tasks_from": "whole_fleet"}}, {"debug": {}}]
    limits = [{"point": "*", "metric": "iops", "min": least, "scope": "fleet"}]
    played = play(
        playbook=own_playbook(tmp_path, measure, {"hosts": "all", "gather_facts": False, "tasks": tasks}),
        hosts={"a": down, "b": None},
        fleet_report_max_missing=1,
        fleet_report_limits=limits,
    )
    assert (bool(played.code), played.output.count("Verdict:"), "Hello world" in played.output) == (
        bool(code),
        1,
        not code,
    )


def test_check_shows_the_plan_that_is_over_the_wear_limit(play, loop):
    drives = {"drives_select": [{"path": loop.path}], "drives_erase": [loop.path]}
    played = play("--check", **drives, nvmefleet_max_drive_writes=1)
    assert played.code == 2
    assert 0 < played.words.index("Writes: about") < played.words.index("Raise that, or choose fewer or shorter points")
