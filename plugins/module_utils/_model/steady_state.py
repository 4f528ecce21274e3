"""The evidence that flash is in its steady state. The runner and the report both judge by it.

After a sequential fill, flash takes random writes at full speed until its spare area is used up. That plateau lasts in
proportion to the capacity, so flat rounds prove nothing until the drive has taken its own size in random writes.
"""

from __future__ import annotations

from typing import Iterable, TypedDict

from .drive import Drive
from .record import StepResult
from .searches import WINDOW, iops_of, is_steady
from .step_kinds import ROUND, kind_of

LEAST_DRIVE_WRITES = 1


class SteadyState(TypedDict):
    rounds_iops: list[float]
    reached: bool
    drive_writes: float  # The random writes before the rounds that were judged, in whole drives.
    curve: list[list[float]]  # For each step of random writes: the drive writes done by its end, and its IOPS.


def steady_state_of(results: Iterable[StepResult], drive: Drive) -> SteadyState | None:
    """Judge a drive's results, which are in the order in which they ran. None if it has run no round."""
    curve: list[list[float]] = []
    rounds, written_bytes = [], 0
    for result in results:
        if kind_of(result) is ROUND and result["measurement"]:
            rounds.append(iops := iops_of(result["measurement"]))
        elif "random_iops" in result:
            iops = result["random_iops"]
        else:
            continue
        written_bytes += result.get("written_bytes", 0)
        curve.append([written_bytes / drive["size_bytes"], iops])
    if not rounds:
        return None
    before_the_window = curve[: -min(len(rounds), WINDOW)]
    drive_writes = before_the_window[-1][0] if before_the_window else 0
    reached = is_steady(rounds) and drive_writes >= LEAST_DRIVE_WRITES
    return {"rounds_iops": rounds, "reached": reached, "drive_writes": drive_writes, "curve": curve}
