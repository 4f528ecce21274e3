import os

from ansible_collections.nvmefleet.bench.plugins.module_utils._backends.run_archive import (
    EVERYTHING,
    previous_run,
    unzip_folders,
    zip_folders,
)
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import ONE_POINT, fleet, store


def test_a_relaunch_on_some_hosts_is_not_the_whole_fleets_next_baseline(tmp_path):
    for name, excluded in (("r1", []), ("r2", ["node0001"])):
        folder = store(RunFolder(tmp_path / name), *fleet(2 - len(excluded), figures=ONE_POINT))
        folder.note(is_routine=True, excluded=excluded, started=f"2026-01-0{name[1]}T00:00:00Z")
    asked = (["node0000", "node0001"], ["node0000"])
    assert [previous_run(tmp_path, "r3", "2026-02", len(names), names).name for names in asked] == ["r1", "r2"]


def test_the_archive_never_loses_another_run_of_the_same_name(tmp_path):
    for number, name in enumerate(["r1", "r1", "r1.slice-1"]):
        folder = store(RunFolder(tmp_path / f"container{number}" / name), *fleet(number + 1, figures=ONE_POINT))
        folder.note(run_id="r1", is_routine=True, started="2026-02")
        for _again in range(2):
            zip_folders([folder.path], EVERYTHING, tmp_path / "runs.zip")
            unzip_folders(tmp_path / "runs.zip", tmp_path / "archive")
    kept = {path.name: len(os.listdir(path / "hosts")) for path in (tmp_path / "archive").iterdir()}
    assert kept == {"r1.earlier-1": 1, "r1": 2, "r1.slice-1": 3}
    asked = [("r1", "2026-03", 2), ("r2", "2026-01", 2), ("r2", "2026-03", 5), ("r2", "2026-03", 2)]
    assert [previous_run(tmp_path / "archive", *each) for each in asked] == [None] * 3 + [tmp_path / "archive/r1"]
    (tmp_path / "archive/r1.slice-1/notes.md").write_text("ours")
    unzip_folders(tmp_path / "runs.zip", tmp_path / "archive")
    assert (tmp_path / "archive/r1.slice-1.earlier-1/notes.md").read_text() == "ours"
