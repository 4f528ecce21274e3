"""How long a step should take, and how long it may."""

from __future__ import annotations

from typing import NamedTuple

from .._common.process import GRACE_S
from .drive import Drive
from .step import Step, pages, span_bytes, uses_spdk
from .step_kinds import FORMAT, kind_of

FORMAT_S = 420  # A P4800X's.
PAGING_BYTES_PER_S = 0.5e9
SLOWEST_FILL_BYTES_PER_S = 20e6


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
    return workload.get("bursts", 0) * workload.get("burst_bytes", 0) if step["runtime_s"] else span_bytes(step, drive)


def step_length_s(step: Step, drive: Drive, pace: Pace) -> float:
    if kind_of(step) is FORMAT:
        return FORMAT_S
    bytes_per_s = PAGING_BYTES_PER_S if pages(step) else pace.write_bytes_per_s
    moving_s = untimed_bytes(step, drive) / bytes_per_s if kind_of(step).moves_data else 0
    return (pace.spdk_start_s if uses_spdk(step) else pace.fio_start_s) + step["ramp_s"] + step["runtime_s"] + moving_s


def watchdog_limit_s(step: Step, drive: Drive) -> float:
    return GRACE_S + 1.1 * (step["ramp_s"] + step["runtime_s"]) + untimed_bytes(step, drive) / SLOWEST_FILL_BYTES_PER_S
