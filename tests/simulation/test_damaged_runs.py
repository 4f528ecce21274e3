"""A run from which any one thing is taken at random must not pass."""

import json
import random
import shutil
from collections import Counter
from copy import deepcopy

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.report import build_report
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.expected_work import expect_plans
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.builders import matrix, plan, target
from support.fleets import MIX_16, P4800X, READ_16, TWO_POINTS, drive, finish, host, store
from support.sizes import sized

IOPS = {"point": READ_16, "metric": "iops", "min": "550k"}
THREE = {**TWO_POINTS, MIX_16: P4800X[MIX_16]}
OWN_POINTS = {"rw": "randread", "depth": [1, 16]}, {"rw": "randrw", "rwmixread": 70, "depth": 16}


def planned_run(folder, records):
    """As the playbook stores it, with the plan before the records. Its points are in no suite."""
    own = matrix(*OWN_POINTS)
    plans = {each["host"]: plan([target(one["drive"]) for one in each["drives"]], own) for each in records}
    expect_plans(store(folder, *records), plans, dict.fromkeys(plans, sorted(own.own)))
    return folder


def damage_a_figure(step, noise):
    directions = step["measurement"]["directions"]
    name = noise.choice(sorted(directions))
    side, latency = directions[name], directions[name]["latency"]
    holder, key = noise.choice(
        [
            (step, "measurement"),
            (step["measurement"], "directions"),
            (directions, name),
            *((side, key) for key in ("iops", "bytes_per_s", "latency")),
            *((latency, key) for key in ("count", "total_ns", "max_ns", "bins")),
        ]
    )
    damage_a_field(holder, key, noise, [None, 0, -1, "", {}, "x"])


def damage_a_field(holder, key, noise, odd_values):
    if noise.random() < 0.3:
        del holder[key]
    else:
        holder[key] = noise.choice(odd_values)


def damage(folder, kind, noise):
    path = noise.choice(sorted(folder.path.glob("hosts/*.json")))
    record = json.loads(path.read_text())
    one = noise.choice(record["drives"])
    step, moment = noise.choice(one["steps"]), noise.choice(["smart_before", "smart_after"])
    if kind == "host":
        return noise.choice([path.unlink, lambda: path.write_bytes(path.read_bytes()[: noise.randrange(2000)])])()
    if kind == "drive":
        record["drives"].remove(one)
    elif kind == "point":
        one["steps"].remove(step)
    elif kind == "status":
        step["status"] = noise.choice(["skipped", "unsupported", "failed", "", None])
    elif kind == "figure":
        damage_a_figure(step, noise)
    elif kind == "reading":
        damage_a_field(one, moment, noise, [None, {}, 0])
    else:
        fields = sorted(one[moment].keys() - {"spare_threshold_percent", "temperature_c"})
        damage_a_field(one[moment], noise.choice(fields), noise, [None, -1, "0", 0.5])
    return path.write_text(json.dumps(record))


@pytest.mark.parametrize("judged_by", ["nothing", "limits", "baseline"])
def test_no_run_passes_once_any_one_expected_thing_is_removed_or_damaged(tmp_path, judged_by):
    noise, pristine, work = random.Random(judged_by), tmp_path / "pristine", tmp_path / "work"
    records = [host(name, *(drive(f"{name}{n}", THREE) for n in range(count))) for count, name in enumerate("abc", 1)]
    run, _baseline = (planned_run(RunFolder(work / name), deepcopy(records)) for name in ("run", "baseline"))
    run.note(max_missing=3)
    given = {"limits": {"fleet_report_limits": [IOPS]}, "baseline": {"fleet_report_baseline": f"{work}/baseline"}}
    assert finish(run, **given.get(judged_by, {}))["verdict"] == "pass"
    shutil.copytree(work, pristine)
    cases = [("run", kind) for kind in ("host", "drive", "point", "status", *["figure"] * 4, "reading", "smart field")]
    cases += [("baseline", kind) for kind in ("host", "drive", "point", *["figure"] * 2) if judged_by == "baseline"]
    seen = Counter()
    for name, kind in cases * sized(3, 15):
        shutil.copytree(pristine, work, dirs_exist_ok=True)
        damage(RunFolder(work / name), kind, noise)
        seen[name, kind, build_report(run, Fleet()).summary["verdict"]] += 1
    assert [case for case in seen if case[2] == "pass"] == []
    assert {verdict for *_case, verdict in seen} == {"fail", "incomplete"}
