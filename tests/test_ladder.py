"""The ladder's plan and statistics, and repeats. The lab has a ladder that really tunes."""

import json
import math
import os
import random
import re
import signal

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.editor import editing
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.ladder_state import END, rung_left_on, to_apply
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.ladder import NO_EFFECT, judge
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.rungs import on_rung, read_rungs
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.tuning_inputs import (
    ROLES,
    UNDONE,
    batches,
    wanted_by,
)
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.significance import holm, t_tail
from builders import inputs
from conftest import REPOSITORY, until
from fleets import P4800X, READ_1, drive, host, report_of, store

LADDER = REPOSITORY / "playbooks/ladder.yml"
RUNGS = ["stock", *"abcdefg", "stock-again"]


def test_each_rung_adds_one_setting_to_stock_whatever_the_profile():
    given = inputs(kernel_tuning_reboot=True, nvmefleet_tuning="benchmark", kernel_tuning_boot_args=["a=1"])
    wanted = [{role: wanted_by(role, on_rung(given, rung)) for role in ROLES} for rung in read_rungs(given)]
    assert wanted[0] == wanted[-1] == {role: UNDONE[role] for role in ROLES}
    on = [
        {name for role in rung.values() for part in role.values() for name, value in part.items() if value}
        for rung in wanted
    ]
    assert [sorted(on[index] ^ on[index - 1]) for index in range(1, 8)] == [
        [name]
        for name in ("governor", "irqbalance", "irq_affinity", "poll_queues", "rcu_nocbs", "idle_states", "turbo")
    ]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "is empty"),
        ("governer", "Did you mean governor?"),
        ("turbo, turbo", "a name of its own"),
        ("poll_queues", "poll_queues needs a reboot"),
        ("affinity", "irqbalance would undo"),
        ([{"name": "x"}], "is not a step"),
        ([{"name": "x", "drives_erase": ["A"]}], "not a variable that a step can set"),
        ([{"name": "x", "cpu_tuning_disable_smt": "maybe"}], "neither true nor false"),
    ],
)
def test_a_bad_ladder_is_refused_by_name(steps, message):
    with pytest.raises(BenchError, match=re.escape(message)):
        read_rungs(inputs(ladder_steps=steps))


def test_a_ladder_reboots_a_canary_first():
    assert batches(list("abcdef"), "2") == batches(list("abcdef"), "40%") == [["a"], ["b", "c"], ["d", "e"], ["f"]]
    assert batches([], "2") == []


def test_students_t_and_holm_agree_with_the_tables():
    for freedom, t in ((1, 12.706), (2, 4.303), (3, 3.182), (8, 2.306), (9, 2.262), (120, 1.980)):
        assert t_tail(t, freedom) == pytest.approx(0.05, abs=1e-4)
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def simulate(noise, hosts, change=lambda _rung: 0, spread=lambda _rung: 0.01, points=2, luck=0):
    levels = [noise.gauss(0, 0.3) for _host in range(hosts)]
    lucks = [[noise.gauss(0, luck) for _rung in RUNGS] for _host in range(hosts)]
    logs = {
        (f"p{point}", metric): {
            rung: {
                (f"h{n}", "d"): [
                    level + lucks[n][index] + change(index) + noise.gauss(0, spread(index)) for _ in range(5)
                ]
                for n, level in enumerate(levels)
            }
            for index, rung in enumerate(RUNGS)
        }
        for point in range(points)
        for metric in ("mean_ns", "p99.999_ns", "iops")
    }
    return {
        (each["rung"], each["point"], each["metric"]): each["result"]
        for each in judge(RUNGS, logs)
        if each["result"] != NO_EFFECT
    }


@pytest.mark.parametrize(("hosts", "uneven"), [(1, False), (1, True), (3, False), (8, False)])
def test_of_1000_ladders_with_no_real_effect_at_most_7_percent_show_any(hosts, uneven):
    noise = random.Random(hosts)
    shown = sum(
        bool(simulate(noise, hosts, spread=lambda rung: 0.05 * (1 + 3 * uneven * (rung % 2)))) for _ in range(1000)
    )
    print(shown)
    assert shown <= 70


@pytest.mark.parametrize(("hosts", "points"), [(1, 2), (1, 5), (2, 2), (6, 2)])
def test_a_gain_of_10_percent_under_1_percent_of_noise_is_found(hosts, points):
    noise = random.Random(hosts)
    ladders = (simulate(noise, hosts, lambda rung: math.log(1.1) * (3 <= rung < 8), points=points) for _ in range(1000))
    found = sum(each.get(("c", "p0", "iops")) == "better" for each in ladders)
    print(found)
    assert found >= 950


@pytest.mark.parametrize(("hosts", "most"), [(1, 40), (2, 30), (3, 21), (6, 21)])
def test_luck_that_holds_for_a_whole_rung_is_seldom_taken_for_an_effect(hosts, most):
    noise = random.Random(hosts)
    shown = sum(bool(simulate(noise, hosts, luck=0.02)) for _ in range(300))
    print(shown)
    assert shown <= most


def test_drift_is_shown_and_is_not_taken_for_the_steps_effects():
    found = simulate(random.Random(1), 1, lambda rung: 0.05 * rung, lambda _rung: 0.002)
    assert {rung for rung, _point, _metric in found} == {"stock-again"}


def repeated(name, noise, count=5, slower=1, spread=0.01, **measurement):
    runs = (
        drive("S", {READ_1: P4800X[READ_1]}, slower=slower * noise.lognormvariate(0, spread), **measurement)
        for _ in range(count)
    )
    return [{**each["steps"][0], "name": name} for each in runs]


def with_steps(steps, **more):
    return {**host("a", {**drive("S", {}), "steps": steps}), **more}


def test_a_step_that_changes_the_completion_mode_is_still_compared(folder):
    noise, unsupported = random.Random(1), [{"name": "turbo", "wanted": "off", "state": "unsupported", "detail": ""}]
    rungs = {
        "stock": (1.4, "interrupt"),
        "turbo": (1.4, "interrupt"),
        "poll": (1, "polled"),
        "stock-again": (1.4, "interrupt"),
    }
    steps = [
        step
        for rung, (slower, mode) in rungs.items()
        for step in repeated(f"p@{rung}", noise, slower=slower, completion=mode)
    ]
    active = [{"name": "poll_queues", "wanted": "4", "state": "active", "detail": ""}]
    ladder = [
        {"name": rung, "settings": unsupported * ("stock" not in rung) + active * (rung == "poll")} for rung in rungs
    ]
    report = report_of(folder, with_steps(steps, ladder=ladder))
    found = {
        (each["rung"], each["metric"], each["result"])
        for each in report["ladder"]["effects"]
        if each["result"] != NO_EFFECT
    }
    assert found == {("poll", metric, "better") for metric in ("mean_ns", "p99.999_ns", "iops")}
    text = " ".join(folder.table_file.read_text().split())
    assert re.search(r"poll polled 8\.\d\d us -2\d\.\d% better", text)
    assert ("turbo: turbo is unsupported on a" in text, "could be compared" in text) == (True, False)


def test_an_effect_that_covers_fewer_drives_says_so(folder):
    noise, rungs = random.Random(1), ["stock", "turbo", "stock-again"]
    steps = [repeated(f"p@{rung}", noise) for rung in rungs]
    ladder = [{"name": rung, "settings": []} for rung in rungs]
    whole = with_steps([*steps[0], *steps[1], *steps[2]], ladder=ladder)
    cut_short = with_steps([*steps[0], *steps[1]], ladder=ladder, host="b")
    report_of(folder, whole, cut_short)
    text = " ".join(folder.table_file.read_text().split())
    assert re.findall(r"\S+ \d of \d drives could be compared", text) == [
        "stock-again: 1 of 2 drives could be compared"
    ]
    assert "compared, for p IOPS, p mean, p p99.999" in text


@pytest.mark.parametrize(("spread", "result"), [(0.005, "worse"), (0.06, "no change")])
def test_a_baseline_takes_its_noise_from_the_repeats(folder, tmp_path, spread, result):
    noise = random.Random(3)
    store(RunFolder(tmp_path / "r0"), with_steps(repeated("p", noise, 20, spread=spread)))
    now = with_steps(repeated("p", noise, 3, slower=1.1, spread=spread))
    report = report_of(folder, now, fleet_report_baseline=str(tmp_path / "r0"))
    assert next(each["result"] for each in report["baseline"]["points"] if each["metric"] == "iops") == result
    assert report["points"][0]["repeats"]["variation"]["iops"] == pytest.approx(spread, rel=0.9)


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


def test_a_host_knows_its_own_tuning_and_that_it_is_on_a_rung(tree):
    def tune(given, rung):
        with editing(tree, tree.path("/state"), check=False) as editor:
            wanted = to_apply(editor, given, rung)
        return wanted, rung_left_on(tree, tree.path("/state"))

    assert tune({"governor": "performance"}, None) == ({"governor": "performance"}, "")
    assert tune({"governor": None, "turbo": "off"}, "turbo") == ({"governor": None, "turbo": "off"}, "turbo")
    assert tune({"governor": None}, END) == ({"governor": "performance"}, "turbo")
    assert tune({"turbo": None}, END) == ({"turbo": None}, "")
