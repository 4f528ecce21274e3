"""The roles' steps, called with the options that they document."""

import json

from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import launch, stop

from support.builders import KEEP, plan, points, scratch_target


def results_of(play, tmp_path, *tasks):
    """Run the tasks on one host, and give each one's result."""
    registering = [{**task, "register": f"r{index}", "ignore_errors": True} for index, task in enumerate(tasks)]
    names = ", ".join(task["register"] for task in registering)
    save = {"copy": {"content": f"{{{{ [{names}] | to_json }}}}", "dest": "saved.json"}}
    (tmp_path / "own.yml").write_text(
        json.dumps([{"hosts": "all", "gather_facts": False, "tasks": [*registering, save]}])
    )
    assert play(playbook=tmp_path / "own.yml", nvmefleet_run_id=None).code == 0
    return json.loads((tmp_path / "saved.json").read_text())


def test_stop_run_stops_only_the_run_that_it_names_and_only_real_changes_are_reported(play, tmp_path, store):
    long_point = points({"rw": "randread", "runtime": 600})
    launch(System(), store, plan([scratch_target(tmp_path / "scratch")], long_point), KEEP)
    there = {"state_dir": str(store.folder)}
    try:
        results = results_of(
            play,
            tmp_path,
            *({"nvmefleet.bench.stop_run": {**there, "run_id": run_id}} for run_id in ("other", "r1", "r1")),
            *[{"nvmefleet.bench.collect_run": {**there, "run_id": "r1"}}] * 2,
        )
    finally:
        stop(store, None, check=False)
    assert [(each["run_id"], each["changed"]) for each in results[:3]] == [(None, False), ("r1", True), (None, False)]
    assert [(each["cut_short"], each["changed"]) for each in results[3:]] == [(True, True), (True, False)]


def test_a_run_id_and_a_folder_stay_as_they_were_typed(play, tmp_path):
    environment = {"ANSIBLE_JINJA2_NATIVE": "1", "ANSIBLE_DEPRECATION_WARNINGS": "0"}
    played = play("-e", "nvmefleet_run_id=2026.10", environment=environment, nvmefleet_results_dir="$HOME")
    assert (played.code, (tmp_path / "$HOME/2026.10/report.json").is_file()) == (0, True)


def test_find_drives_takes_its_selectors_and_consent_from_its_options(play, tmp_path, loop):
    select = {"select": [{"path": loop.path}]}
    default, selected, consented, number, misspelt = results_of(
        play,
        tmp_path,
        *(
            {"nvmefleet.bench.find_drives": options}
            for options in (None, select, {**select, "erase": [loop.path]}, {"erase": [83]}, {"selct": []})
        ),
    )
    found = [
        [(each["drive"]["path"], each["erase"]) for each in result["targets"]]
        for result in (default, selected, consented)
    ]
    assert found == [[(f"{tmp_path}/a.scratch", True)], [(loop.path, False)], [(loop.path, True)]]
    assert ("Put it in quotes" in number["msg"], "has no option selct" in misspelt["msg"]) == (True, True)
    assert not any(each["changed"] for each in (default, selected, consented))
