import random
import re

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.ladder import NO_EFFECT
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import P4800X, READ_1, drive, host, report_of, store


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
