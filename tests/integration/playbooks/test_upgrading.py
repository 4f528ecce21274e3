import json

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.paths import STORED
from support.trees import Tree


def test_a_run_that_0_1_0_left_unfinished_is_finished_and_judged_by_its_stored_limits(play, tmp_path):
    """Its deadline came in the second point. The scratch file's path is another here, so 0.1.0's hash fits nothing."""
    files = json.loads((STORED / "unfinished-run-0.1.0.json").read_text().replace("$ROOT", str(tmp_path)))
    for name, content in files.items():
        Tree(tmp_path).put(name, json.dumps(content))
    asked = {"fio_matrix_points": [{"rw": "randread"}, {"rw": "randwrite", "bs": 4096}], "fio_matrix_runtime": "2s"}
    assert "started with other values for fio_matrix" in play(**asked | {"fio_matrix_runtime": 1}).words
    played = play(**asked)
    assert (played.code, [check["result"] for check in played.report["checks"]]) == (0, ["pass", "pass"])
    then, now = (
        {step["name"]: step for step in record["drives"][0]["steps"]}
        for record in (files["results/r1/hosts/a.json"], RunFolder(played.folder).record("a"))
    )
    assert now["randread-4k-qd1"] == {**then["randread-4k-qd1"], "code": "done"}
    assert [each["randwrite-4k-qd1"]["status"] for each in (then, now)] == ["skipped", "done"]
    assert played.report["verdict"] == "pass"
