import json
import shutil
import subprocess

import pytest
import yaml
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import report_on
from support.histories import from_night, history_of, of_iops, read_history, save_nights
from support.paths import REPOSITORY

HISTORY = REPOSITORY / "playbooks/history.yml"
HOSTS = ("h0", "h1", "h2", "h3")


def test_real_runs_are_followed(play, tmp_path):
    assert [play(nvmefleet_run_id=name).code for name in ("z", "y")] == [0, 0]
    played, history = play(playbook=HISTORY), read_history(tmp_path / "results")
    assert (played.code, [run["run_id"] for run in history["runs"]], history["verdict"]) == (
        0,
        ["z", "y"],
        "incomplete",
    )
    assert [(each["host"], each["runs"]) for each in history["drives"]] == [("a", 2)]


def test_the_worse_drives_host_fails_until_the_change_is_accepted(play, tmp_path):
    save_nights(tmp_path / "results", 14, slower=from_night(10, 1.3))
    played = play(playbook=HISTORY, hosts=HOSTS)
    assert (played.code, played.failed_hosts) == (2, {"h1"})
    assert "h1 S1: randread-4k-qd1 " in played.words and "set fleet_history_since=n13" in played.words
    assert play("-e", "fleet_history_since=n13", playbook=HISTORY, hosts=HOSTS).code == 0
    assert play("-l", "h0", playbook=HISTORY, hosts=HOSTS).failed_hosts == {"h0"}


def test_the_archive_keeps_the_index_for_a_controller_that_keeps_nothing(play, tmp_path):
    archive = save_nights(tmp_path / "archive", 10, slower=from_night(7, 1.5))
    (archive / "n0/run.json").write_text("{")
    given = {"playbook": HISTORY, "fleet_report_archive_host": "a", "fleet_report_archive_dir": str(archive)}
    assert f"a:{archive}/n0/run.json is damaged" in play(**given).words
    first, record = read_history(archive), archive / "n9/hosts/h1.json"
    shutil.rmtree(tmp_path / "results")
    # The same size and time, so that only a new reading of the run would notice.
    shutil.copy2(record, tmp_path / "times")
    record.write_text(" " * record.stat().st_size)
    shutil.copystat(tmp_path / "times", record)
    assert play(**given).code == 2
    assert (read_history(archive)["runs"], of_iops(first, "drive", "since")) == (first["runs"], [("S1", "n7")])


@pytest.mark.parametrize(
    ("artifact", "code"),
    [
        ({"run_id": "n5", "verdict": "pass", "fail_on": "fail"}, 0),
        ({"run_id": "n5", "verdict": "incomplete", "fail_on": "incomplete"}, 2),
        ({"run_id": "n6", "verdict": "pass", "fail_on": "fail"}, 2),
        (None, 2),
    ],
    ids=["passed", "failed", "not archived", "no report"],
)
def test_as_a_workflows_last_node_it_passes_a_failure_on(play, tmp_path, artifact, code):
    save_nights(tmp_path / "results", 6)
    played = play(playbook=HISTORY, fleet_history_after_run=True, **{"nvmefleet": artifact} if artifact else {})
    assert (played.code, read_history(tmp_path / "results")["verdict"]) == (code, "pass")


def test_gathered_files_of_fio_count_in_the_order_of_their_own_times(tmp_path):
    job = f"fio --name=p --filename={tmp_path}/scratch --size=1M --rw=randread --output-format=json+"
    document = json.loads(subprocess.run(job.split(), check=True, capture_output=True).stdout)
    for night in (*range(9, -1, -1), 9):
        document.update(timestamp=1_700_000_000 + 86400 * night, timestamp_ms=1000 * (1_700_000_000 + 86400 * night))
        document["jobs"][0]["read"]["iops"] = 5000 if night >= 7 else 10_000
        (tmp_path / "server.json").write_text(json.dumps(document))
        name = f"n{night}" if not (tmp_path / f"results/n{night}").exists() else "twice"
        report_on(RunFolder(tmp_path / "results" / name), tmp_path / "server.json")
    history = history_of(tmp_path / "results")
    assert (len(history["runs"]), of_iops(history, "host", "since", "worse")) == (10, [("server", "n7", True)])


def test_each_panel_of_the_dashboard_finds_samples_in_prometheus(tmp_path):
    def edit(night, records):
        records[0]["drives"][0]["smart_after"].update(used_percent=night, media_errors=night)

    history_of(save_nights(tmp_path, 14, slower=from_night(10, 1.3), edit=edit))
    text = (tmp_path / "history/history.prom").read_text()
    subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)
    samples = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    panels = json.loads((REPOSITORY / "roles/fleet_history/files/grafana_dashboard.json").read_text())["panels"]
    some = {"eval_time": "0m", "exp_samples": [{"labels": "{}", "value": 1}]}
    test = {
        "interval": "1m",
        "input_series": [{"series": series, "values": value} for series, value in samples],
        "promql_expr_test": [{"expr": f"count({panel['targets'][0]['expr']}) > bool 0", **some} for panel in panels],
    }
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"tests": [test]}))
    subprocess.run(["promtool", "test", "rules", tmp_path / "test.yml"], check=True)
