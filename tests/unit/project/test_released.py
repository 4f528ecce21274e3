"""What earlier releases offered and stored. The files in tests/stored were written by them, and never change."""

import json
import shutil

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.ledger import ZEROED, Ledger
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import list_disks
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.plan import PLAN_FORMAT
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.record import RECORD_FORMAT
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.collection import collect
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.boot.kernel import tune_kernel
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.editor import ORIGINALS_FORMAT, editing
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.runtime import tune_runtime
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.report import build_report
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.inputs import VARIABLES
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.tuning_inputs import UNDONE
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.builders import points
from support.fleets import report_on
from support.paths import REPOSITORY, STORED
from support.trees import Tree

WORDING = {"reasons", "warnings", "intervals_assume", "finished", "message"}


def stored(name):
    return json.loads((STORED / name).read_text())


def point_names(suite):
    return " ".join(step["name"] for step in points(fio_matrix_suites=[suite]))


def contains(whole, part):
    if isinstance(part, dict):
        return all(contains(whole[name], value) for name, value in part.items() if name not in WORDING)
    if isinstance(part, list):
        return all(contains(*pair) for pair in zip(whole, part, strict=True))
    return whole == (pytest.approx(part, rel=1e-12) if isinstance(part, float) else part)


@pytest.mark.parametrize("release", sorted(path.name for path in STORED.glob("interface-*.json")))
def test_the_interface_of_each_release_is_still_there(release):
    then = stored(release)
    assert [name for name in then["files"] if not (REPOSITORY / name).exists()] == []
    assert {name: VARIABLES[name].get("default") for name in then["defaults"]} == then["defaults"]
    assert all(set(choices) <= set(VARIABLES[name]["choices"]) for name, choices in then["choices"].items())
    assert {suite: point_names(suite) for suite in then["suites"]} == then["suites"]


@pytest.mark.parametrize("run", [*(f"format-{number}" for number in range(1, RECORD_FORMAT + 1)), "run-0.2.0"])
def test_a_run_of_each_format_gives_the_report_that_it_gave(folder, tmp_path, run):
    copy = shutil.copytree(STORED / run, tmp_path / "copy")
    then, before = stored(f"{run}/report.json"), Tree(copy).snapshot()
    now = json.loads(json.dumps(build_report(RunFolder(copy), Fleet()).summary))
    for row in then["points"]:  # A correction: nothing is known of an interval's end above the largest sample.
        for interval in row["interval_ns"].values():
            if interval[1] and interval[1] > 1.01 * row["latency_ns"]["max"]:
                interval[1] = None
    assert then["points"] and then["checks"] and then.keys() <= now.keys()
    assert [name for name in then.keys() - WORDING if not contains(now[name], then[name])] == []
    compared = report_on(folder, copy, fleet_report_baseline=str(copy))
    assert {each["ratio"] for each in compared["baseline"]["points"]} == {1}
    assert Tree(copy).snapshot() == before


@pytest.mark.parametrize("version", [*range(1, PLAN_FORMAT + 1), "0.2.0"])
def test_a_run_of_each_format_is_collected_from_its_host(store, version):
    kept = stored(f"run-on-a-host-{version}.json")
    for name, content in kept["files"].items():
        Tree(store.folder).put(name, json.dumps(content))
    then = stored(kept["record"])
    now = collect(store, then["run_id"], then["host"])
    assert contains(now, {name: then[name] for name in then.keys() - {"format", "machine"}})


@pytest.mark.parametrize("number", range(1, ORIGINALS_FORMAT + 1))
def test_a_host_that_was_tuned_under_each_format_is_restored(tree, number):
    """The file has what tuning changed in a copied tree, before and after, and the rest of that tree."""
    kept = stored(f"tuned-host-{number}.json")
    tree.add_nvme(0, "A")
    tree.add_systemd()
    for program in ("grub-mkconfig", "mkinitramfs"):
        tree.program(program, "exit 1")  # The copies must do.
    for name, content in (kept["unchanged"] | kept["after"]).items():
        tree.put(name, content.replace("$ROOT", str(tree.root)).removesuffix("\n"))
    with editing(tree, tree.path("/state"), check=False) as editor:
        outcomes = tune_kernel(editor, **UNDONE["kernel_tuning"]["kernel"])
        outcomes += tune_runtime(editor, UNDONE["cpu_tuning"]["runtime"] | UNDONE["irq_tuning"]["runtime"])
    assert (outcomes, {name: editor.read_file(name) for name in kept["before"]}) == ([], kept["before"])
    assert Ledger(tree.path("/state")).ends(list_disks(tree)[0]) == ZEROED
