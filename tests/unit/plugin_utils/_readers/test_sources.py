import shutil

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import ONE_POINT, drive, host, report_on, store
from support.paths import STORED
from support.reports import said


@pytest.mark.parametrize(
    ("file", "whole", "damaged", "cause"),
    [
        ("run.json", '"started": "2026-', '"started": "', "is not a time"),
        ("run.json", '"metric": "iops"', '"metric": "x"', "'x' is none of iops, "),
        ("run.json", '"min": 10.0', '"min": null', "neither a min nor a max"),
        ("run.json", '"scope": "drive"', '"scope": "x"', "'x' is none of drive, fleet"),
        ("run.json", '"direction": null', '"direction": "x"', "'x' is none of read, "),
        ("hosts/demo1.json", '"y": [', '"y": ["x", ', "'x' is none of iops, "),
        ("hosts/demo1.json", '"xs": [', '"xs": [7, ', "a curve's x values do not match its points"),
    ],
)
def test_a_damaged_run_is_named_with_its_cause(folder, tmp_path, file, whole, damaged, cause):
    copy = shutil.copytree(STORED / "format-1", tmp_path / "copy")
    (copy / file).write_text((copy / file).read_text().replace(whole, damaged))
    report = report_on(folder, copy)
    assert report["verdict"] == "fail"
    assert cause in said(report)


def test_two_runs_of_one_drive_add_their_samples_and_not_their_rates(folder, tmp_path):
    away = {"b": {"reason": "unreachable", "absent": True}}
    store(RunFolder(tmp_path / "old/first"), host("a", drive("A", ONE_POINT)), lost=away)
    store(
        RunFolder(tmp_path / "old/second"), host("a", drive("A", ONE_POINT, slower=2)), host("b", drive("B", ONE_POINT))
    )
    shutil.copytree(tmp_path / "old/first", tmp_path / "old/copy")
    report = report_on(folder, tmp_path / "old", tmp_path / "old/**/*.json")
    (row,) = report["points"]
    assert (report["verdict"], row["drives"]) == ("pass", 2)
    assert (row["ios"], row["iops"]) == (2.5 * 108_300 * 300, 1.75 * 108_300)
