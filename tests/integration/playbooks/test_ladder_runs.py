import json
import os
import signal

import pytest

from support.commands import until
from support.paths import REPOSITORY

LADDER = REPOSITORY / "playbooks/ladder.yml"


def test_repeats_are_pooled_in_one_row_with_their_variation(play):
    played = play(fio_matrix_repeats="3", fio_matrix_points=[{"rw": ["randwrite", "randread"]}])
    steps = [
        step
        for step in json.loads((played.folder / "hosts/a.json").read_text())["drives"][0]["steps"]
        if step["measurement"]
    ]
    assert [step["name"] for step in steps] == ["randread-4k-qd1"] * 3 + ["randwrite-4k-qd1"] * 3
    reads, row = [step["measurement"]["directions"]["read"] for step in steps[:3]], played.report["points"][0]
    assert (row["ios"], row["drives"]) == (sum(each["latency"]["count"] for each in reads), 1)
    assert row["iops"] == pytest.approx(sum(each["iops"] for each in reads) / 3)
    assert "randread-4k-qd1: 3 runs vary by IOPS" in played.words


def test_a_ladder_goes_on_after_the_controller_is_killed_and_outlives_a_host_that_fails(play, tmp_path, fio_wrapper):
    hosts = {"a": None, "b": {"nvmefleet_fio": fio_wrapper('case "$PWD" in *@turbo*) exit 3;; esac')}}
    variables = {"playbook": LADDER, "hosts": hosts, "ladder_steps": "turbo", "fio_matrix_repeats": 2}

    def kill(controller):
        until(lambda: list(tmp_path.glob("state/a/runs/r1/drive0/steps/*@turbo")))
        os.killpg(controller.pid, signal.SIGKILL)

    play(meanwhile=kill, **variables)
    (first,) = tmp_path.glob("state/a/runs/r1/drive0/steps/*@stock/result.json")
    before = first.read_text()
    played = play(**variables)
    assert (played.code, first.read_text()) == (2, before)
    assert [(row["name"].partition("@")[2], row["drives"]) for row in played.report["points"]] == [
        ("stock", 2),
        ("turbo", 1),
        ("stock-again", 1),
    ]
    assert "fio exited with 3" in played.report["reasons"][0]
    assert "turbo: no setting is known to have changed" in played.words
    assert {each["rung"] for each in played.report["ladder"]["effects"]} == {"turbo", "stock-again"}


@pytest.mark.long
def test_a_ladder_that_is_stopped_between_two_steps_measures_no_more(play, tmp_path):
    """Its controller is held at the end of the first step, so that stop.yml finds no runner."""
    progress = tmp_path / "state/a/progress.json"

    def stop_between(controller):
        until(progress.exists)
        os.killpg(controller.pid, signal.SIGSTOP)
        until(lambda: json.loads(progress.read_text())["has_ended"])
        assert "Stopped r1 on a" in play(playbook=REPOSITORY / "playbooks/stop.yml").words
        os.killpg(controller.pid, signal.SIGCONT)

    report = play(meanwhile=stop_between, playbook=LADDER, ladder_steps="turbo", fio_matrix_repeats=2).report
    assert ([row["name"] for row in report["points"]], report["verdict"]) == (["randread-4k-qd1@stock"], "incomplete")
    assert "stopped by stop.yml" in " ".join(report["reasons"])
