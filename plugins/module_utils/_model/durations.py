"""How long a step should take, and how long it may."""

from __future__ import annotations

import math
from typing import NamedTuple

from .._common.process import GRACE_S
from .drive import Drive, is_optane
from .metrics import DirectionName
from .regions import bytes_to_size
from .step import Step, is_pass, members_of, pages, pass_bytes, sized_for, span_bytes, uses_spdk
from .step_kinds import FORMAT, VERIFY, kind_of
from .workload import Workload, directions_of, is_random, number_of, verifies

FORMAT_S = 420  # A P4800X's.
PAGING_BYTES_PER_S = 0.5e9
LANE_BYTES_PER_GT = 0.125e9
USUAL_LINK_BYTES_PER_S = 4e9
# The share of its link at which a fast drive writes. The P4800X reaches 0.6.
FAST_SHARE, RANDOM_FLASH_SHARE = 0.75, 0.25
# Small drives fill this slowly, and large QLC takes 4k random writes at about 20,000 IOPS.
SLOW_FILL_BYTES_PER_S, SLOW_RANDOM_FLASH_BYTES_PER_S = 0.7e9, 80e6
# A drive that is slower than this is broken.
LEAST_FILL_BYTES_PER_S, LEAST_RANDOM_BYTES_PER_S = 20e6, 2e6
# One I/O, with its sync: the quickest figure published for Optane, that of slow flash, and that of a broken drive.
FASTEST_IO_S, SLOW_IO_S, LONGEST_IO_S = 6e-6, 200e-6, 0.1


class Pace(NamedTuple):
    """What a step's length depends on. It begins as a guess, and the runner corrects it for each drive."""

    write_bytes_per_s: float
    random_bytes_per_s: float
    fio_start_s: float = 0.5
    spdk_start_s: float = 5
    io_s: float = FASTEST_IO_S

    def bytes_per_s(self, workload: Workload) -> float:
        return self.random_bytes_per_s if is_random(workload) else self.write_bytes_per_s

    def corrected(self, workload: Workload, bytes_per_s: float) -> Pace:
        """The pace of a drive that was seen to write this fast. Random writes are never faster than sequential ones."""
        if is_random(workload):
            return self._replace(random_bytes_per_s=bytes_per_s)
        random_bytes_per_s = min(self.random_bytes_per_s, bytes_per_s)
        return self._replace(write_bytes_per_s=bytes_per_s, random_bytes_per_s=random_bytes_per_s)


def fast_pace(drive: Drive) -> Pace:
    """The pace of the fastest drives on such a link."""
    link = drive["link"]
    lanes_bytes_per_s = (link.get("speed_gt_per_s") or 0) * (link.get("width") or 0) * LANE_BYTES_PER_GT
    link_bytes_per_s = lanes_bytes_per_s or USUAL_LINK_BYTES_PER_S
    random_share = FAST_SHARE if is_optane(drive) else RANDOM_FLASH_SHARE
    return Pace(link_bytes_per_s * FAST_SHARE, link_bytes_per_s * random_share)


def slow_pace(drive: Drive, known: Pace) -> Pace:
    """The pace of the slowest healthy drives, or the known one where that is slower."""
    random_bytes_per_s = SLOW_FILL_BYTES_PER_S if is_optane(drive) else SLOW_RANDOM_FLASH_BYTES_PER_S
    return known._replace(
        write_bytes_per_s=min(known.write_bytes_per_s, SLOW_FILL_BYTES_PER_S),
        random_bytes_per_s=min(known.random_bytes_per_s, random_bytes_per_s),
        io_s=SLOW_IO_S,
    )


def untimed_bytes(step: Step, drive: Drive) -> int:
    """What a step must still get through besides its timed part, however long that takes."""
    workload = step["workload"]
    if pages(step):  # It fills the memory first.
        return drive["size_bytes"]
    if not is_pass(step):
        return workload.get("bursts", 0) * workload.get("burst_bytes", 0)
    return max((2 if kind_of(step) is VERIFY else 1) * pass_bytes(step, drive) - step.get("done_bytes", 0), 0)


def most_bytes_per_s(workload: Workload, direction: DirectionName, io_s: float) -> float:
    """How fast a workload's own depth, rates and pauses let it go in one direction, if each I/O takes `io_s`."""
    bs_bytes, jobs = workload["bs_bytes"], len(workload["depths"])
    pause_s = number_of(workload, "thinktime") / 1e6 / max(number_of(workload, "thinktime_blocks"), *workload["depths"])
    limits = [
        sum(workload["depths"]) * bs_bytes / io_s,
        jobs * number_of(workload, "rate", direction),
        jobs * number_of(workload, "rate_iops", direction) * bs_bytes,
        pause_s and jobs * bs_bytes / pause_s,
    ]
    return min(filter(None, limits))


def step_length_s(step: Step, drive: Drive, pace: Pace) -> float:
    if kind_of(step) is FORMAT:
        return FORMAT_S
    bytes_per_s = PAGING_BYTES_PER_S if pages(step) else pace.bytes_per_s(step["workload"])
    moving_s = untimed_bytes(step, drive) / bytes_per_s if kind_of(step).moves_data else 0
    own_s = max(_own_length_s(each, drive, pace.bytes_per_s(each["workload"]), pace.io_s) for each in members_of(step))
    return (pace.spdk_start_s if uses_spdk(step) else pace.fio_start_s) + own_s + moving_s


def watchdog_limit_s(step: Step, drive: Drive) -> float:
    least = LEAST_RANDOM_BYTES_PER_S if is_random(step["workload"]) and not pages(step) else LEAST_FILL_BYTES_PER_S
    own_s = max(
        _own_length_s(each, drive, LEAST_RANDOM_BYTES_PER_S, LONGEST_IO_S, worst=True) for each in members_of(step)
    )
    return GRACE_S + 1.1 * (own_s + step.get("overtime_s", 0)) + untimed_bytes(step, drive) / least


def _own_length_s(step: Step, drive: Drive, bytes_per_s: float, io_s: float, worst: bool = False) -> float:
    """How long one member of a step runs: for its time, or to its size if that comes first."""
    workload, length_s = step["workload"], sized_for(step, drive)["runtime_s"]
    if workload.get("to_size"):
        own = min(most_bytes_per_s(workload, direction, io_s) for direction in directions_of(workload))
        moved_bytes = bytes_to_size(workload, span_bytes(step, drive)) * (2 if verifies(workload) else 1)
        # The worst case has only the smallest of its block sizes.
        smaller = workload["bs_bytes"] / workload.get("block_unit_bytes", workload["bs_bytes"]) if worst else 1
        length_s = min(moved_bytes * smaller / min(own, bytes_per_s), length_s or math.inf)
    last_pause_s = number_of(workload, "thinktime") / 1e6 if worst else 0  # fio may sleep it out.
    return number_of(workload, "startdelay") / 1e6 + step["ramp_s"] + length_s + last_pause_s
