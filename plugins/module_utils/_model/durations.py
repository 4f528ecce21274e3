"""How long a step should take, and how long it may."""

from __future__ import annotations

from typing import NamedTuple

from .._common.process import GRACE_S
from .drive import Drive, is_optane
from .step import Step, pages, pass_bytes, sized_for, uses_spdk
from .step_kinds import FORMAT, kind_of
from .workload import is_random

FORMAT_S = 420  # A P4800X's.
PAGING_BYTES_PER_S = 0.5e9
SLOWEST_FILL_BYTES_PER_S = 20e6
SLOWEST_RANDOM_BYTES_PER_S = 2e6  # QLC with a large indirection unit is this slow only if it is broken.
RANDOM_FLASH_SLOWDOWN = 5  # A guess at the write amplification of small random writes.


class Pace(NamedTuple):
    """What a step's length depends on. The defaults are guesses; the runner measures each drive's."""

    write_bytes_per_s: float = 2e9
    fio_start_s: float = 0.5
    spdk_start_s: float = 5


def untimed_bytes(step: Step, drive: Drive) -> int:
    """What a step must get through, however long that takes."""
    workload = step["workload"]
    if pages(step):  # It fills the memory first.
        return drive["size_bytes"]
    return workload.get("bursts", 0) * workload.get("burst_bytes", 0) if step["runtime_s"] else pass_bytes(step, drive)


def step_length_s(step: Step, drive: Drive, pace: Pace) -> float:
    if kind_of(step) is FORMAT:
        return FORMAT_S
    bytes_per_s = PAGING_BYTES_PER_S if pages(step) else pace.write_bytes_per_s
    if is_random(step["workload"]) and not (step["runtime_s"] or is_optane(drive)):
        bytes_per_s /= RANDOM_FLASH_SLOWDOWN
    moving_s = untimed_bytes(step, drive) / bytes_per_s if kind_of(step).moves_data else 0
    return (pace.spdk_start_s if uses_spdk(step) else pace.fio_start_s) + _timed_s(step, drive) + moving_s


def watchdog_limit_s(step: Step, drive: Drive) -> float:
    slowest = SLOWEST_RANDOM_BYTES_PER_S if "random_percent" in step else SLOWEST_FILL_BYTES_PER_S
    return GRACE_S + 1.1 * _timed_s(step, drive) + untimed_bytes(step, drive) / slowest


def _timed_s(step: Step, drive: Drive) -> float:
    return step["ramp_s"] + sized_for(step, drive)["runtime_s"]
