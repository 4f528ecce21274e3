"""Real fio and the real runner on a drive whose truth is known."""

import json
import os
from pathlib import Path

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import Preconditioning
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.builders import loop_target, plan, points, run
from support.commands import sh
from support.fleets import report_of
from support.modelled_drive.flash import true_write_amplification
from support.modelled_drive.model import PAGE_BYTES
from support.sizes import sized


def fio(drive, *options):
    fixed = "--name=j", f"--filename={drive.path}", "--direct=1", "--output-format=json"
    return json.loads(sh("fio", *fixed, *options))["jobs"][0]


def test_the_model_syncs_and_stalls_as_it_is_told(modelled_drive):
    """A sleep is never too short, so only lower bounds are asserted."""
    syncing, stalling = modelled_drive(sync_s=0.02), modelled_drive(stall_every=50, stall_s=0.05)
    synced = fio(syncing, "--rw=write", "--size=40k", "--fdatasync=1")["sync"]["lat_ns"]
    assert (synced["min"] >= 20e6, syncing.counters()["syncs"] >= synced["N"] >= 9) == (True, True)
    before = stalling.counters()
    assert fio(stalling, "--rw=randread", "--size=800k")["read"]["lat_ns"]["max"] >= 50e6
    assert stalling.counters()["stalls"] - before["stalls"] >= 4


def test_a_corrupt_byte_reads_back_wrong_without_an_error(modelled_drive):
    drive, written = modelled_drive(corrupt_offsets=[5000]), os.urandom(3 * PAGE_BYTES)
    Path(drive.path).write_bytes(written)
    sh("blockdev", "--flushbufs", drive.path)
    with open(drive.path, "rb") as disk:
        read = disk.read(len(written))
    assert [place for place in range(len(written)) if read[place] != written[place]] == [5000]


@pytest.mark.long
@pytest.mark.simulation
def test_the_first_point_has_the_true_write_amplification_where_the_plateau_outlasts_five_rounds(
    modelled_drive, store, fio_wrapper, tmp_path
):
    """The drive's IOPS are its flash's speed over the write amplification, so that stands for them."""
    size_bytes = sized(16, 128) * 2**20
    drive = modelled_drive(size_bytes=size_bytes, spare=0.25, block_pages=16, program_s=sized(300e-6, 400e-6))
    # The rounds are held to 400 IOPS, so that five of them cannot use up the spare area on a machine of any speed.
    program = fio_wrapper(
        f"""case "$PWD" in
        *round-*) sed -i "1a rate_iops=100" job.fio;;
        */first) cat {drive.counters_file} >before; fio "$@"; cat {drive.counters_file} >after; exit;;
        esac"""
    )
    point = points({"name": "first", "rw": "randwrite", "depth": 4, "runtime": sized(1, 5)})

    def measure(run_id, leave_out):
        the_plan = plan([loop_target(drive)], point, Preconditioning("steady", round_s=0.3), fio=program, run_id=run_id)
        the_plan["steps"] = [step for step in the_plan["steps"] if leave_out not in step]
        report = report_of(RunFolder(tmp_path / run_id), run(store, the_plan))
        steps = store.run(run_id).folder / "drive0/steps"
        return report, *(json.loads((steps / "first" / name).read_text()) for name in ("before", "after"))

    report, before, after = measure("r1", None)
    amplification = (after["media_pages"] - before["media_pages"]) / (after["host_pages"] - before["host_pages"])
    assert amplification == pytest.approx(true_write_amplification(size_bytes // PAGE_BYTES, 0.25, 16), rel=0.1)
    steady = report["drives"][0]["steady"]
    assert (steady["drive_writes"] >= 1, len(steady["curve"]) - len(steady["rounds_iops"])) == (True, 10)
    assert "steady_state_unproven" not in {each["code"] for each in report["findings"]}

    # The same drive by the rounds alone, as 0.1.0 did it.
    report, _before, _after = measure("r2", "random_percent")
    assert report["drives"][0]["steady"]["curve"][4][0] < 0.25  # The spare area has outlasted five rounds.
    assert "steady_state_unproven" in {each["code"] for each in report["findings"]}
    assert not report["drives"][0]["steady"]["reached"]
