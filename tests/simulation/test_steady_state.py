"""The real plan and the real rule for the steady state, on modelled flash of every size.

One small drive's garbage collection stands for all, since it goes by the fraction of the drive that is written.
"""

import bisect
import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.searches import unneeded
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.steady_state import steady_state_of
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.step import pass_bytes, sized_for
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.workload import is_random

from support.builders import plan, points, target
from support.fleets import FLASH_DRIVE
from support.modelled_drive.flash import media_writes_after_a_fill, true_write_amplification
from support.sizes import sized

PAGES, BLOCK_PAGES = sized(16_000, 200_000), sized(32, 128)
TERABYTES = (0.5, 0.96, 1.92, 3.84, 7.68, 15.36, 30.72, 61.44, 120)
MEDIA_BYTES_PER_S = (1e9, 2e9, 6e9)
SMOOTHING = 0.02  # Of the drive. A real drive has thousands of times more blocks, so its rate has no such steps.


class SimulatedDrive:
    """Flash that has been filled, and now takes random writes as fast as its media allow."""

    def __init__(self, size_bytes, spare, media_bytes_per_s):
        self._totals = media_writes_after_a_fill(PAGES, spare, BLOCK_PAGES)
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


def first_point(terabytes, spare, media_bytes_per_s, noise, adapt=lambda step: step):
    """Gives whether the rule was met, and the first point's IOPS over the true ones."""
    drive = {**FLASH_DRIVE, "size_bytes": int(terabytes * 1e12)}
    the_plan = plan([target(drive)], points({"rw": "randwrite", "depth": 32, "runtime": 60}), "auto")
    flash, results = SimulatedDrive(drive["size_bytes"], spare, media_bytes_per_s), {}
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
            flash.write(result["written_bytes"])
        results[step["name"]] = result
    return steady_state_of(results.values(), drive), iops / flash.true_iops


@pytest.mark.parametrize("spare", [0.07, 0.14, 0.28, 0.37])
def test_the_first_point_is_within_10_percent_of_the_truth_at_any_capacity(spare):
    noise = random.Random(1)
    found = [first_point(size, spare, speed, noise) for size in TERABYTES for speed in MEDIA_BYTES_PER_S]
    ratios = [ratio for steady, ratio in found if steady["reached"]]
    print(f"{len(ratios)} of {len(found)} reached it, at {min(ratios):.3f} to {max(ratios):.3f} times the true IOPS")
    assert len(ratios) >= 0.9 * len(found)
    assert ratios == pytest.approx([1] * len(ratios), abs=0.1)


def test_flat_rounds_alone_end_on_the_first_plateau_and_are_not_called_steady():
    def as_in_0_1_0(step):
        return None if "random_percent" in step else {**step, "scales": False}

    steady, ratio = first_point(30.72, 0.14, 2e9, random.Random(1), as_in_0_1_0)
    assert (len(steady["rounds_iops"]), ratio > 3, steady["reached"]) == (5, True, False)
