"""The real plan and the real rule for the steady state, on modelled flash of every size.

One small drive's garbage collection stands for all, since it goes by the fraction of the drive that is written.
"""

import bisect
import os
import random
import re

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.jobfile import Engine, job_file
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.searches import unneeded
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.steady_state import steady_state_of
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.step import pass_bytes, sized_for
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.workload import is_random
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import Preconditioning

from support.builders import plan, points, target
from support.commands import sh
from support.fleets import FLASH_DRIVE
from support.modelled_drive.flash import media_writes_after, media_writes_after_a_fill, true_write_amplification
from support.sizes import sized

PAGES, BLOCK_PAGES = sized(16_000, 200_000), sized(32, 128)
TERABYTES = (0.5, 0.96, 1.92, 3.84, 7.68, 15.36, 30.72, 61.44, 120)
MEDIA_BYTES_PER_S = (0.4e9, 1e9, 2e9, 6e9)
SMOOTHING = 0.02  # Of the drive. A real drive has thousands of times more blocks, so its rate has no such steps.


class SimulatedDrive:
    """Flash that has been written once, and now takes random writes as fast as its media allow."""

    def __init__(self, size_bytes, spare, media_bytes_per_s, totals=None):
        self._totals = totals or media_writes_after_a_fill(PAGES, spare, BLOCK_PAGES)
        self._page_bytes, self._media_bytes_per_s = size_bytes / PAGES, media_bytes_per_s
        self._written_pages = 0
        self.true_iops = media_bytes_per_s / 4096 / true_write_amplification(PAGES, spare, BLOCK_PAGES)

    def write_for(self, length_s):
        """Gives the bytes written."""
        start, media_pages = int(self._written_pages), length_s * self._media_bytes_per_s / self._page_bytes
        end = max(bisect.bisect(self._totals, self._totals[start] + media_pages), start + int(SMOOTHING * PAGES))
        end = min(end, len(self._totals) - 1)
        pages = media_pages * (end - start) / (self._totals[end] - self._totals[start])
        self._written_pages = min(self._written_pages + pages, 3.5 * PAGES)  # By then nothing changes.
        return pages * self._page_bytes

    def write(self, size_bytes):
        self._written_pages += size_bytes / self._page_bytes


def first_point(terabytes, spare, media_bytes_per_s, noise, adapt=lambda step: step, after_sprandom=None):
    """Gives whether the rule was met, and the first point's IOPS over the true ones."""
    drive = {**FLASH_DRIVE, "size_bytes": int(terabytes * 1e12)}
    how = Preconditioning("auto", sprandom=bool(after_sprandom))
    the_plan = plan([target(drive)], points({"rw": "randwrite", "depth": 32, "runtime": 60}), how)
    flash, results = SimulatedDrive(drive["size_bytes"], spare, media_bytes_per_s, after_sprandom), {}
    for step in filter(None, (adapt(step) for step in the_plan["steps"] if is_random(step["workload"]))):
        if step["name"] in unneeded(the_plan, results):
            continue
        runtime_s, result = sized_for(step, drive)["runtime_s"], {"kind": step["kind"], "measurement": None}
        if runtime_s:
            result["written_bytes"] = flash.write_for(runtime_s)
            iops = result["written_bytes"] / 4096 / runtime_s
            result["measurement"] = {"directions": {"write": {"iops": iops * noise.gauss(1, 0.01)}}}
        else:
            result.update(written_bytes=pass_bytes(step, drive), random_iops=0)
            flash.write(result["written_bytes"] if "random_percent" in step else 0)
        results[step["name"]] = result
    return steady_state_of(results.values(), drive), iops / flash.true_iops


@pytest.fixture(scope="module")
def sprandom_pages(new_fio, tmp_path_factory):
    """The pages that the real fio writes for our sprandom step, in order. Its null engine needs no drive."""
    folder, drive = tmp_path_factory.mktemp("sprandom"), {**FLASH_DRIVE, "size_bytes": PAGES * 4096}
    step = plan([target(drive)], [], Preconditioning("steady", sprandom=True))["steps"][1]
    step["workload"]["depths"] = [1]  # At a greater depth, that engine logs each write twice.
    jobs = job_file(step, drive, "none", [Engine("null")], [min(os.sched_getaffinity(0))])
    jobs = re.sub(r"\[job(\d+)\]", r"\g<0>\nwrite_iolog=\1.log", jobs)
    sh(new_fio, "-", input=jobs, cwd=folder)
    logs = (log.read_text() for log in sorted(folder.glob("*.log"), key=lambda log: int(log.stem)))
    return [int(line.split()[-2]) // 4096 for log in logs for line in log.splitlines() if " write " in line]


@pytest.mark.parametrize("way", ["classic", "sprandom"])
@pytest.mark.parametrize("spare", [0.07, 0.14, 0.28, 0.37])
def test_the_first_point_is_within_10_percent_of_the_truth_at_any_capacity(spare, way, request):
    noise, totals = random.Random(1), None
    if way == "sprandom":
        pages = request.getfixturevalue("sprandom_pages")
        assert 0.99 * PAGES < len(set(pages)) <= PAGES
        totals = media_writes_after(pages, PAGES, spare, BLOCK_PAGES)
    found = [
        first_point(size, spare, speed, noise, after_sprandom=totals)
        for size in TERABYTES
        for speed in MEDIA_BYTES_PER_S
    ]
    ratios = [ratio for steady, ratio in found if steady["reached"]]
    print(f"{len(ratios)} of {len(found)} reached it, at {min(ratios):.3f} to {max(ratios):.3f} times the true IOPS")
    assert len(ratios) >= 0.9 * len(found)
    assert ratios == pytest.approx([1] * len(ratios), abs=0.1)


def test_flat_rounds_alone_end_on_the_first_plateau_and_are_not_called_steady():
    def as_in_0_1_0(step):
        return None if "random_percent" in step else {**step, "scales": False}

    steady, ratio = first_point(30.72, 0.14, 2e9, random.Random(1), as_in_0_1_0)
    assert (len(steady["rounds_iops"]), ratio > 3, steady["reached"]) == (5, True, False)
