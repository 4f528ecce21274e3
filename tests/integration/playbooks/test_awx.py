"""What AWX does around a job, as AWX 24.6.1 was seen to do it. These tests need no AWX."""

import importlib
import json
import os
import re
import shutil
import subprocess
from typing import NamedTuple
from unittest import mock

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.inputs import VARIABLES
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results import slices
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import ONE_POINT, READ_1, drive, fleet, host, store
from support.paths import REPOSITORY
from support.playing import BIN, CLEAN, LOCAL, REPORT, checkout


class Job(NamedTuple):
    succeeded: bool
    output: str
    artifacts: dict
    failed_hosts: set


@pytest.fixture
def awx_job(tmp_path, caches):
    """Through transmit, worker and process, in a folder of its own. Gives its status, output and artifacts.

    AWX would cut an event at 1,024 characters, so none may be longer. It spares the recap and the headings.
    """

    def run(number, playbook, hosts, inventory=None, **variables):
        sent, received = tmp_path / f"sent{number}", tmp_path / f"received{number}"
        checkout(sent / "project")
        own = {"nvmefleet_state_dir": f"{tmp_path}/state/{{{{ inventory_hostname }}}}", "nvmefleet_run_id": None}
        own["nvmefleet_results_dir"] = f"{tmp_path}/container{number}"
        files = {
            "inventory/hosts.json": {"optane_hosts": {"hosts": hosts, "vars": LOCAL | own | (inventory or {})}},
            "env/extravars": {"awx_job_id": number, **variables},
            "env/envvars": {
                **caches,
                "ANSIBLE_CALLBACKS_ENABLED": "ansible.posix.timer",
                "ANSIBLE_COLLECTIONS_PATH": "/runner/requirements_collections:collections:~/.ansible/collections",
            },
        }
        for name, content in files.items():
            (sent / name).parent.mkdir(exist_ok=True)
            (sent / name).write_text(json.dumps(content))
        received.mkdir()
        stream = None
        for stage in (
            ["transmit", sent, "-p", playbook],
            ["worker", "--private-data-dir", tmp_path / f"worker{number}"],
            ["process", received],
        ):
            stream = subprocess.run(
                [BIN / "ansible-runner", *stage], input=stream, capture_output=True, env=CLEAN, check=False
            ).stdout
        events = sorted(
            (json.loads(path.read_text()) for path in received.rglob("job_events/*.json")),
            key=lambda each: each["counter"],
        )
        output = " ".join(re.sub(r"\x1b\[[\d;]*m", "", " ".join(event.get("stdout", "") for event in events)).split())
        print(output)
        assert max(len(event.get("stdout", "")) for event in events if "playbook_on" not in event["event"]) <= 1024
        (stats,) = (event["event_data"] for event in events if event["event"] == "playbook_on_stats")
        failed = {*stats["failures"], *stats["dark"]}
        return Job(not failed, output, stats["artifact_data"], failed)

    return run


def test_a_job_has_the_table_in_its_output_and_a_summary_in_its_artifacts(awx_job):
    # An empty answer arrives as null on ansible-core 2.19.
    survey = {"fio_matrix_suites": "", "fio_matrix_runtime": None, "fio_matrix_ramp": "0.1", "nvmefleet_run_id": ""}
    inventory = {"fio_matrix_suites": ["quick"], "fio_matrix_runtime": 0.2}
    succeeded, output, artifacts, _failed = awx_job(7, "site.yml", {"a": None}, inventory, **survey)
    assert ("Verdict: pass" in output, "container7" in output, "deleted with its container" in output) == (
        True,
        False,
        True,
    )
    assert (succeeded, output.count("worst drive"), "Playbook run took" in output) == (True, 1, True)
    summary = artifacts["nvmefleet"]
    assert (summary["run_id"], summary["verdict"], len(summary["points"])) == ("awx-7", "pass", 4)
    assert len(json.dumps(artifacts)) < 2000


def test_three_slices_merged_from_their_artifacts_equal_their_records_merged_directly(awx_job, play, down, tmp_path):
    limits = [
        {"point": "*", "metric": "iops", "min": 10**8, "scope": "fleet"},
        {"point": "*", "metric": "iops", "min": 1},
    ]
    given = {"fleet_report_slices": "3", "fleet_report_limits": limits, "fleet_report_max_missing": 1}
    artifacts, members = {}, [{"a": None, "d": down}, {"b": None}, {"c": None}]
    for number, hosts in enumerate(members):
        artifacts |= awx_job(number, "site.yml", hosts, awx_workflow_job_id=40, **given)[2]
    everyone = {name: own for hosts in members for name, own in hosts.items()}
    succeeded, output, merged, failed = awx_job(
        3, "playbooks/report.yml", everyone, awx_workflow_job_id=39, fleet_report_slices=3, **artifacts
    )
    assert (succeeded, "3 of 4 hosts reported" in output, merged["nvmefleet"]["run_id"]) == (False, True, "awx-40")
    assert failed == {"localhost"}  # The fleet's limit is no host's fault.
    ours = json.loads((tmp_path / "container3/awx-40/report.json").read_text())
    direct = play(playbook=REPORT, hosts=everyone, fleet_report_sources="container[012]/*", **given).report
    for part in ("verdict", "reasons", "hosts", "points", "checks", "drives"):
        assert ours[part] == direct[part]
    assert [check["result"] for check in ours["checks"]] == ["fail", "pass", "pass", "pass"]

    artifacts.popitem()
    lacking = play(playbook=REPORT, nvmefleet_run_id="lacking", fleet_report_slices=3, **artifacts)
    assert "1 of 3 slices published nothing, so those hosts are missing" in lacking.report["reasons"]


def test_the_merged_report_has_the_names_and_causes_of_slices_that_lost_every_host(awx_job, down, fio_wrapper):
    members = [
        {"down1": down, "down2": down},
        {"broken": {"nvmefleet_fio": fio_wrapper(f"echo {'engine not loadable ' * 40} >&2; exit 1")}},
        {"misspelt": {"fio_matrix_suite": "quick"}},
        {"good": None},
    ]
    artifacts = {}
    for number, hosts in enumerate(members):
        job = awx_job(number, "site.yml", hosts, awx_workflow_job_id=40, fleet_report_slices=4)
        assert job.failed_hosts == hosts.keys() - {"good"}
        artifacts |= job.artifacts
    # The template has more slices than the variable says, and one of them published nothing.
    everyone = dict.fromkeys([*(name for hosts in members for name in hosts), "silent"])
    job = awx_job(9, "playbooks/report.yml", everyone, fleet_report_slices=3, **artifacts)
    assert job.failed_hosts == set(job.artifacts["nvmefleet"]["failed_hosts"]) == everyone.keys() - {"good"}
    missing = job.output.partition("Missing hosts")[2].partition("Notes")[0]
    for cause in ("down1, down2: unreachable:", "Connection refused", "engine not loadable", "Did you mean", "silent:"):
        assert cause in missing


def test_a_slice_that_a_limit_left_without_a_host_is_not_missed(play, tmp_path):
    folder = store(RunFolder(tmp_path / slices.folder_name("r1", ["node0000"])), *fleet(1, figures=ONE_POINT))
    folder.note(run_id="r1", is_slice=True)
    given = {"fleet_report_slices": 2, **slices.publish(folder)}
    played = play("-l", "node0000", playbook=REPORT, hosts=["node0000", "node0001"], **given)
    assert (played.code, played.report["verdict"]) == (0, "pass")


def test_a_job_that_awx_sliced_without_saying_so_is_refused(play, tmp_path):
    played = play(awx_workflow_job_id=40, awx_workflow_job_name="NVMe: measure", awx_job_template_name="NVMe: measure")
    assert (played.code, "but fleet_report_slices is 1" in played.words) == (2, True)
    assert os.listdir(tmp_path) == ["hosts.json"]


def test_two_jobs_of_a_workflow_do_not_displace_each_others_hosts_in_the_archive(play, tmp_path):
    store(RunFolder(tmp_path / "archive/r1"), *fleet(1, figures=ONE_POINT))
    archive = {"fleet_report_archive_host": "a", "fleet_report_archive_dir": f"{tmp_path}/archive"}
    played = play(awx_workflow_job_id=40, **archive)
    assert (played.code, played.failed_hosts, "no job has judged the whole fleet" in played.words) == (
        2,
        {"localhost"},
        True,
    )
    kept = {path.name: os.listdir(path / "hosts") for path in (tmp_path / "archive").iterdir()}
    assert kept == {"r1": ["node0000.json"], "r1.part-2": ["a.json"]}


def test_a_scheduled_job_with_a_fixed_run_id_is_not_green_for_ever(play):
    scheduled = {"awx_job_id": 1, "awx_job_launch_type": "scheduled"}
    first, second = play(**scheduled), play(**scheduled)
    assert (first.code, second.code, "this scheduled job measured nothing" in second.words) == (0, 2, True)


def test_the_audits_consent_list_is_in_the_output_and_the_artifacts(awx_job, loop):
    job = awx_job(1, "playbooks/audit.yml", {"a": {"drives_select": [{"path": loop.path}]}})
    assert job.artifacts["nvmefleet_audit"]["drives_erase"] == {"a": [loop.path]}
    assert (f'drives_erase: - "{loop.path}"' in job.output, "consent.yml" in job.output) == (True, False)


def test_a_relaunch_on_the_failed_hosts_is_held_to_the_baseline_that_they_failed_against(play, tmp_path):
    def night(run_id, *arguments, slower):
        records = [host(name, drive(name.upper(), ONE_POINT, slower=each)) for name, each in slower.items()]
        store(RunFolder(tmp_path / "results" / run_id), *records).note(started=f"2026-01-0{run_id[1]}T00:00:00Z")
        archive = {"fleet_report_archive_host": "a", "fleet_report_archive_dir": f"{tmp_path}/archive"}
        given = {"nvmefleet_run_id": run_id, "fleet_report_baseline": "previous", **archive}
        played = play(*arguments, playbook=REPORT, hosts="ab", **given)
        return (played.report["baseline"] or {}).get("run_id"), played.failed_hosts

    assert night("r1", slower={"a": 1, "b": 1}) == (None, set())
    assert night("r2", slower={"a": 1, "b": 3}) == ("r1", {"b"})
    assert night("r3", "-l", "b", slower={"b": 3}) == ("r1", {"b"})


def test_a_slice_that_is_too_large_goes_through_the_archive_host(play, tmp_path, monkeypatch):
    monkeypatch.setattr(slices, "LARGEST_CHARACTERS", 100)
    artifacts = {}
    for record in fleet(2, figures=ONE_POINT):
        folder = store(RunFolder(tmp_path / "archive" / slices.folder_name("r1", [record["host"]])), record)
        folder.note(run_id="r1", is_slice=True)
        artifacts |= slices.publish(folder)
    assert (
        "too large for an artifact" in play(playbook=REPORT, fleet_report_slices=2, **artifacts).report["reasons"][-1]
    )
    archive = {"fleet_report_archive_host": "a", "fleet_report_archive_dir": f"{tmp_path}/archive"}
    played = play(playbook=REPORT, fleet_report_slices=2, **archive, **artifacts)
    assert (played.code, played.report["hosts"]["reported"]) == (0, 2)
    assert (tmp_path / "archive/r1/report.html").read_bytes() == (played.folder / "report.html").read_bytes()


def test_another_run_id_is_measured_anew_and_its_baseline_can_be_the_previous_run_on_the_archive_host(play, tmp_path):
    archive = {
        "fleet_report_archive_host": "a",
        "fleet_report_archive_dir": f"{tmp_path}/archive",
        "fleet_report_baseline": "previous",
    }
    assert "Verdict: incomplete No earlier run came from the archive" in play(**archive).words
    shutil.rmtree(tmp_path / "results")
    second = play(nvmefleet_run_id="r2", **archive)
    assert second.report["baseline"]["run_id"] == "r1"
    assert "Nothing was measured this time" not in second.words
    then, now = (path.read_text() for path in tmp_path.glob(f"state/a/runs/*/drive0/steps/{READ_1}/result.json"))
    assert then != now
    assert sorted(os.listdir(tmp_path / "archive")) == ["r1", "r2"]


def test_an_archive_host_that_is_down_fails_the_job_but_not_a_host_or_the_report(play, down):
    hosts = {"a": None, "vault": down}
    played = play("-l", "a", hosts=hosts, fleet_report_archive_host="vault", fleet_report_baseline="previous")
    (reason,) = played.report["reasons"]
    assert (played.code != 0, reason.startswith("nothing could be fetched from the archive")) == (True, True)
    assert ("worst drive" in played.words, (played.folder / "lost").exists()) == (True, False)


def awx_argument_spec(name):
    module = importlib.import_module(f"ansible_collections.awx.awx.plugins.modules.{name}")
    with (
        mock.patch.object(module, "ControllerAPIModule", side_effect=StopIteration) as made,
        pytest.raises(StopIteration),
    ):
        module.main()
    return made.call_args.kwargs["argument_spec"]


@pytest.mark.parametrize(("count", "more"), [(1, ""), (4, "awx_setup_enabled=true awx_setup_history=true")])
def test_the_set_up_playbook_fits_the_argument_specs_of_awx_awx(play, tmp_path, count, more):
    """Ansible templates each task's arguments, and they are saved in place of being sent."""
    (own,) = yaml.safe_load((REPOSITORY / "playbooks/awx_setup.yml").read_text())
    for task in own["tasks"]:
        for name in [name for name in task if name.startswith("awx.awx.")]:
            task["ansible.builtin.debug"] = {
                "msg": {"module": name.removeprefix("awx.awx."), "arguments": task.pop(name)}
            }
    (tmp_path / "own.yml").write_text(json.dumps([own]))
    given = f"awx_setup_project=p awx_setup_inventory=i awx_setup_credential=c awx_setup_slices={count} {more}"
    played = play(
        "-e", given, playbook=tmp_path / "own.yml", environment={"ANSIBLE_STDOUT_CALLBACK": "ansible.posix.json"}
    )
    results = [task["hosts"]["localhost"] for task in json.loads(played.output)["plays"][0]["tasks"][2:]]
    calls = [each["msg"] for result in results for each in result.get("results", [result]) if "msg" in each]
    checked = [ArgumentSpecValidator(awx_argument_spec(call["module"])).validate(call["arguments"]) for call in calls]
    assert [each.error_messages for each in checked] == [[]] * (14 + bool(more))
    arguments = [each.validated_parameters for each in checked]
    templates, (workflow, last, merging, first, schedule, *changes) = arguments[:9], arguments[9:]
    assert [each["name"].partition(": ")[2] for each in templates] == [
        "measure",
        "report",
        "audit",
        "tune",
        "stop",
        "status",
        "restore",
        "accept",
        "history",
    ]
    assert [each["job_slice_count"] for each in templates] == [count] + [1] * 8
    assert [each["extra_vars"] for each in templates] == [{"fleet_report_slices": count}] * 2 + [{}] * 7
    assert (first["always_nodes"], merging["always_nodes"]) == (["report"] * (count > 1), ["history"] * bool(more))
    assert (last["state"], last["extra_data"]) == ("present" if more else "absent", {"fleet_history_after_run": True})
    assert all((REPOSITORY / template["playbook"]).is_file() for template in templates)
    assert all(each[f"ask_{what}_on_launch"] for each in templates for what in ("limit", "job_type", "variables"))
    assert workflow["ask_limit_on_launch"] and workflow["ask_variables_on_launch"]
    # AWX makes no schedule for a survey with a required question, and a default would override the inventory.
    questions = workflow["survey_spec"]["spec"]
    assert {question["variable"] for question in questions} < VARIABLES.keys()
    assert [each for each in questions if each["required"] or "default" in each] == []
    # `exists` leaves a schedule as it is, and only what the user gives is changed.
    assert (schedule["state"], schedule["enabled"]) == ("exists", bool(more))
    assert [(each["enabled"], each["rrule"]) for each in changes] == [(True, None)] * bool(more)
