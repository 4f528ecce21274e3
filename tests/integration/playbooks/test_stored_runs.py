"""Runs that were stored earlier, and report.yml."""

import json

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.commands import sh
from support.fleets import ONE_POINT, P3700, P4800X, READ_1, as_plain_fio, drive, finish, fleet, host, store
from support.paths import REPOSITORY
from support.playing import REPORT


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_report_yml_needs_no_host_and_templates_no_name(play, tmp_path):
    name = "{{ lookup('pipe', 'touch ran') }}"
    (tmp_path / "old").mkdir()
    options = ("--size=1M", f"--filename={tmp_path}/scratch", "--bssplit=4k/50:8k/50", "--output-format=json+")
    (tmp_path / "old" / f"{name}.json").write_text(sh("fio", f"--name={name}", *options))
    (tmp_path / "old" / f"{name}-empty.json").touch()
    store(RunFolder(tmp_path / "earlier"), *fleet(2, figures=ONE_POINT))
    limit = {"point": "{*", "metric": "iops", "max": 1}
    sources = json.dumps({"fleet_report_sources": ["old/*.json", "earlier"], "fleet_report_limits": [limit]})
    played = play("-e", sources, "-e", "nvmefleet_run_id=r1", playbook=REPORT, hosts=())
    assert (played.code, played.report["hosts"]["reported"]) == (2, 3)
    assert sorted(row["name"] for row in played.report["points"]) == [READ_1, name]
    assert f"{name}-empty: unreadable" in played.words.partition("FLEET LATENCY")[2]
    assert not list(tmp_path.rglob("ran"))


def test_report_yml_takes_groups_and_specs_from_the_inventory_and_contacts_nobody(play, tmp_path, down):
    store(RunFolder(tmp_path / "earlier"), *(host(f"node000{n}", drive(f"S{n}")) for n in range(2)))
    hosts = {
        "node0000": {**down, "rack": "{{ 'r' ~ 1 }}"},
        "node0001": {**down, "rack": "r2", "fleet_report_spec": "p4800x"},
    }
    played = play(playbook=REPORT, hosts=hosts, fleet_report_sources="earlier", fleet_report_group_by="rack")
    assert (played.code, played.report["groups"]) == (0, {"rack": {"node0000": "r1", "node0001": "r2"}})
    assert {check["host"] for check in played.report["checks"]} == {"node0001"}
    assert "rack r2 1" in played.words


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"fleet_report_sources": ["other"]}, "holds a measured run, which would be lost"),
        ({"fleet_report_sources": ["other", "results/r1"]}, "is among the sources"),
        ({"fleet_report_baseline": "results/r1"}, "this run's own folder"),
        ({"fleet_report_baseline": "nowhere"}, "is not a run's folder"),
        ({"fleet_report_group_by": ["rcak"]}, "none of these hosts has a variable 'rcak'"),
        ({"nvmefleet_run_id": "r2"}, "has no run r2. It has r1."),
        ({"nvmefleet_run_id": None}, "There is nothing to report"),
    ],
)
def test_report_yml_refuses_before_it_changes_a_run(play, tmp_path, variables, message):
    for name in ("results/r1", "other"):
        finish(store(RunFolder(tmp_path / name), *fleet(1, figures=ONE_POINT)))
    before = files(tmp_path / "results")
    played = play(playbook=REPORT, **variables)
    assert (played.code, files(tmp_path / "results")) == (2, before)
    assert message in played.words


def test_a_run_is_judged_as_it_ends_and_when_it_is_stopped_and_can_be_judged_again(play, tmp_path):
    limit = {"point": "randread-*", "metric": "mean_ns", "max": 1}
    played = play(fleet_report_limits=[{**limit, "point": "randwrite-*"}])
    assert "matches nothing in this run" in played.words
    assert not (tmp_path / "state").exists()
    played = play(fleet_report_limits=[limit])
    assert (played.code, [check["result"] for check in played.report["checks"]]) == (2, ["fail"])

    stop = REPOSITORY / "playbooks/stop.yml"
    assert "nvmefleet_run_id=<its id>. Runs on these hosts: r1." in play(playbook=stop, nvmefleet_run_id=None).words
    stopped = play(playbook=stop)
    assert (stopped.code, [check["result"] for check in stopped.report["checks"]]) == (2, ["fail"])

    records = files(played.folder / "hosts")
    again = play(playbook=REPORT, fleet_report_limits=[{**limit, "max": 10**10}])
    assert (again.code, again.report["verdict"], files(played.folder / "hosts")) == (0, "pass", records)


def test_writing_a_report_again_keeps_what_the_run_was_judged_by(play, folder):
    limits = [{"point": READ_1, "metric": "iops", "min": 10**7}]
    finish(store(RunFolder(folder.path.parent / "results/r1"), *fleet(1)), fleet_report_limits=limits)
    played = play(playbook=REPORT)
    assert (played.code, played.report["verdict"], len(played.report["checks"])) == (2, "fail", 1)


def test_each_criterion_is_replaced_or_taken_away_by_itself(play, folder):
    limit = {"point": READ_1, "metric": "iops", "min": 10**7}
    stored = store(RunFolder(folder.path.parent / "results/r1"), *fleet(1))
    finish(stored, fleet_report_spec="p4800x", fleet_report_limits=[limit])
    stored.note(max_missing=3)

    def judged_by(extra):
        play("-e", extra, playbook=REPORT)
        manifest = stored.manifest()
        lines = manifest["criteria"]["lines"]
        own = [line["min"] for line in lines if not line["of_spec"]]
        return len(lines) > len(own), own, manifest["max_missing"]

    assert judged_by(json.dumps({"fleet_report_limits": [limit | {"min": 1}]})) == (True, [1], 3)
    assert judged_by("fleet_report_spec= fleet_report_max_missing=0") == (False, [1], 0)
    assert judged_by("fleet_report_limits=") == (False, [], 0)


def test_a_file_gets_the_limits_of_the_host_in_its_path_and_never_another_hosts(play, tmp_path):
    hosts = {
        name: {"fleet_report_limits": [{"point": READ_1, "metric": "iops", "min": least}]}
        for name, least in (("a", 1), ("b", 10**7))
    }
    for name, figures in (("a", P4800X), ("b", P3700), ("stranger", ONE_POINT)):
        (tmp_path / name).mkdir()
        as_plain_fio(tmp_path / name / "fio.json", figures)
    checks = play(playbook=REPORT, hosts=hosts, fleet_report_sources="a, b").report["checks"]
    assert [(check["host"], check["result"]) for check in checks] == [("a/fio", "pass"), ("b/fio", "fail")]
    assert (
        "stranger/fio is not in the inventory"
        in play(playbook=REPORT, hosts=hosts, fleet_report_sources="a, stranger").words
    )
