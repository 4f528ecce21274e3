"""0.1.0 called flash steady after flat rounds alone. What it stored and began still works, and gets a warning."""

import json
import shutil

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.upgrades import _FORMAT_1_KEPT
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.collection import collect
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import continued, what_was_asked
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.host_plan import build_plan
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.request import PlanRequest

from support.builders import inputs, target
from support.fleets import FLASH_DRIVE, report_on
from support.paths import STORED
from support.trees import Tree

TOO_GOOD = "may be several times too good"


def report_with(folder, tmp_path, change):
    copy = shutil.copytree(STORED / "format-1", tmp_path / "copy")
    record = json.loads((copy / "hosts/demo1.json").read_text())
    change(record["drives"][0])
    (copy / "hosts/demo1.json").write_text(json.dumps(record))
    return report_on(folder, copy)


@pytest.mark.parametrize(("drives_a_round", "warns"), [(0.016, True), (0.5, False)])
def test_stored_rounds_count_only_after_a_whole_drive_write(folder, tmp_path, drives_a_round, warns):
    def add_rounds(drive):
        written = {"kind": "round", "written_bytes": int(drives_a_round * drive["drive"]["size_bytes"])}
        drive["steps"][2:2] = [{**drive["steps"][-1], **written, "name": f"precondition:round-{n}"} for n in range(7)]

    report = report_with(folder, tmp_path, add_rounds)
    codes = [(each["code"], each["host"]) for each in report["findings"] if TOO_GOOD in each["message"]]
    assert (codes, report["drives"][0]["steady"]["reached"]) == (
        [("steady_state_unproven", "demo1")] * warns,
        not warns,
    )


@pytest.mark.parametrize(("pci_id", "warns"), [("144d:a824", True), ("8086:2701", False)])
def test_a_stored_run_that_reused_the_state_of_flash_gets_a_warning(folder, tmp_path, pci_id, warns):
    def keep(drive):
        drive["drive"]["pci_id"], drive["steps"][-1]["note"] = pci_id, _FORMAT_1_KEPT

    assert (TOO_GOOD in " ".join(report_with(folder, tmp_path, keep)["warnings"])) == warns


def test_so_does_such_a_run_that_is_still_on_its_host_and_is_attached_to(store):
    for name, content in json.loads((STORED / "run-on-a-host-1.json").read_text())["files"].items():
        if name.endswith("plan.json"):
            content.update(kept=list(content["methods"]), methods=dict.fromkeys(content["methods"], "steady"))
        elif name.endswith("randread-4k-qd1/result.json"):
            content["note"] = _FORMAT_1_KEPT
        Tree(store.folder).put(name, json.dumps(content))
    run = store.run("format-1")
    newer = {name: value for name, value in run.plan().items() if name != "kept_unproven"} | {"format": 2}
    run.save_plan(continued(run.plan(), newer))
    notes = {step["name"]: step["note"] for step in collect(store, "format-1", "a")["drives"][0]["steps"]}
    assert [name for name, note in notes.items() if TOO_GOOD in note] == ["randread-4k-qd1"]


def test_attaching_adds_no_random_writes_after_the_rounds_of_a_run_that_had_none():
    request = PlanRequest(inputs(), ["precondition", "fio_matrix"])

    def plan_for(earlier):
        found = {
            "targets": [target(FLASH_DRIVE)],
            "left_out": [],
            "has_sprandom": False,
            "asked_earlier": earlier and what_was_asked(earlier),
        }
        return build_plan(request, request.matrix(), found, "r1", {"precondition": {"given": {}}})

    today = plan_for(None)
    then = {**today, "steps": [step for step in today["steps"] if "random_percent" not in step]}
    assert len(today["steps"]) - len(then["steps"]) == 10
    assert (plan_for(then), plan_for(today)) == (then, today)


def test_consent_that_comes_on_attaching_brings_its_format():
    request = PlanRequest(inputs(precondition_format_bytes="4096"), ["precondition", "fio_matrix"])
    found = {"targets": [target(FLASH_DRIVE, erase=False)], "left_out": [], "has_sprandom": True, "asked_earlier": None}
    first = build_plan(request, request.matrix(), found, "r1", {"precondition": {"given": {}}})
    found.update(targets=[target(FLASH_DRIVE)], asked_earlier=what_was_asked(first), has_sprandom=False)
    second = build_plan(request, request.matrix(), found, "r1", {"precondition": {"given": {}}})
    assert (second["steps"][0]["kind"], second["steps"][1:]) == ("format", first["steps"])
    assert second["steps"][2]["name"] == "precondition:sprandom"  # It keeps to the way in which it was begun.
