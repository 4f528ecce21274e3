"""How fio runs a pass: a step that writes a given amount, and that goes on where an earlier attempt stopped."""

from __future__ import annotations

import math
import random
from itertools import accumulate
from typing import NamedTuple

from .._model.drive import Drive
from .._model.step import Step, is_pass, members_of, pass_bytes
from .._model.step_kinds import VERIFY, kind_of
from .._model.workload import fio_options, is_random
from .job_layouts import UNIFORM_OFFSETS, VERIFYING, FioJob, JobLayout, Options, check_covered, timed_layout_of

EACH_BLOCK_ONCE = {"random_generator": "lfsr", "randrepeat": 0, "norandommap": 1}  # It needs no map of the blocks.
# A job fails if the generator's seed happens to be all ones, which is likely among a hundred small parts. fio
# multiplies this to get each job's seed, so their low bits stay clear.
SAFE_SEED = {"randseed": 2**8}
CHECKSUM = "crc32c"
HEADER_BYTES = 48  # fio's header with its checksum, rounded up. Moved by less than this, it overwrites itself.
SPRANDOM_REGIONS = 20  # In each part. Each region must be larger than the drive's write cache.
LEAST_SPRANDOM_BLOCKS = 2048  # In a part, or rounding would spoil its regions.
LEAST_SPRANDOM_FRACTION = 0.97  # It ends a little early if chance has it rewrite fewer blocks.


class Pass(JobLayout):
    """Covers every byte once and in order: the whole blocks, and the tail that fio would leave out."""

    def __init__(self, step: Step, drive: Drive) -> None:
        super().__init__(step, drive)
        self._drive = drive
        self._pass_bytes = pass_bytes(step, drive)
        self._done_bytes = step.get("done_bytes", 0)
        self._block_bytes = self._workload["bs_bytes"]
        self._body_bytes = self._span_bytes // self._block_bytes * self._block_bytes

    def global_options(self) -> Options:
        return {}

    def jobs(self) -> list[Options]:
        body: Options = {"iodepth": self._workload["depths"][0], "offset": self._done_bytes}
        body["size"] = self._body_bytes - self._done_bytes
        return [job for job in (body, self._tail()) if job["size"]]

    def check(self, job: FioJob) -> None:
        check_covered(self._done_bytes + job["write"]["io_bytes"] + job["trim"]["io_bytes"], self._pass_bytes)

    def done_after(self, written_bytes: int) -> int:
        """How much of the pass is done if this attempt stops after so many bytes. Something is always left."""
        return self._rounded_down(written_bytes, self._block_bytes, self._body_bytes)

    def filled_bytes(self) -> int:
        """How far from the drive's start the earlier attempts have left no gaps."""
        return self._done_bytes

    def _rounded_down(self, written_bytes: int, unit_bytes: int, total_bytes: int) -> int:
        return max(min(self._done_bytes + written_bytes, total_bytes - 1), 0) // unit_bytes * unit_bytes

    def _tail(self) -> Options:
        tail_bytes = self._span_bytes - self._body_bytes
        return {"bs": tail_bytes, "offset": self._body_bytes, "size": tail_bytes}


class VerifiedPass(Pass):
    """Writes every byte with checksums, and then reads it all back.

    The reading jobs are apart from the writing ones, because one that does both keeps each of its blocks in memory.
    """

    def global_options(self) -> Options:
        return {**VERIFYING, "verify": CHECKSUM, "serialize_overlap": 0}

    def jobs(self) -> list[Options]:
        parts = [{**job, **_checked_every(512 if "bs" in job else 4096)} for job in super().jobs()]
        jobs = [{**part, "do_verify": 0} for part in parts] + [{**part, "rw": "read"} for part in parts]
        return [{**job, "wait_for": f"job{index - 1}"} if index else job for index, job in enumerate(jobs)]

    def check(self, job: FioJob) -> None:
        super().check(job)
        check_covered(job["read"]["io_bytes"], self._pass_bytes)


def _checked_every(interval_bytes: int) -> Options:
    """The header goes to a random place, so that what an earlier run wrote is unlikely to pass for a lost write."""
    offset = random.randint(HEADER_BYTES, interval_bytes - HEADER_BYTES)
    return {"verify_interval": interval_bytes, "verify_offset": offset}


class RandomWrites(Pass):
    """Writes a given amount at uniformly random offsets, as a point does. Some blocks come twice, and some never."""

    def global_options(self) -> Options:
        return {**UNIFORM_OFFSETS, "io_size": (self._pass_bytes - self._done_bytes) // len(self._workload["depths"])}

    def jobs(self) -> list[Options]:
        return JobLayout.jobs(self)

    def done_after(self, written_bytes: int) -> int:
        return self._rounded_down(written_bytes, self._block_bytes * len(self._workload["depths"]), self._pass_bytes)

    def filled_bytes(self) -> int:
        return 0


class Part(NamedTuple):
    options: Options
    written_bytes: int


class RandomOrder(Pass):
    """Writes every block once, in random order and in parts that follow each other. Only whole parts count as done.

    Of n parts, each has every nth block. Parts that were ranges of the drive would free whole erase blocks of the pass
    before, and the flash would not age. For the same reason, two passes need numbers of parts with no common factor.
    """

    def jobs(self) -> list[Options]:
        jobs = [
            {**part.options, "iodepth": self._workload["depths"][0]} for part in self._parts()[self._first_part() :]
        ]
        return [{**job, "wait_for": f"job{index - 1}"} if index else job for index, job in enumerate(jobs)]

    def done_after(self, written_bytes: int) -> int:
        return max(start for start in self._starts() if start <= self._done_bytes + written_bytes)

    def filled_bytes(self) -> int:
        return 0

    def _parts(self) -> list[Part]:
        blocks, tail = self._body_bytes // self._block_bytes, self._tail()
        count = min(self._step.get("parts", 1), math.isqrt(blocks))  # fio needs a zone as long as the stride.
        parts = [
            Part(
                strided_job(first, count, blocks, self._block_bytes),
                len(range(first, blocks, count)) * self._block_bytes,
            )
            for first in range(count)
        ]
        return [*parts, Part(tail, self._span_bytes - self._body_bytes)] if tail["size"] else parts

    def _starts(self) -> list[int]:
        """For each part, the bytes that those before it write."""
        return [0, *accumulate(part.written_bytes for part in self._parts()[:-1])]

    def _first_part(self) -> int:
        return self._starts().index(self._done_bytes)


def strided_job(first: int, stride: int, blocks: int, block_bytes: int) -> Options:
    """A job that writes every so many blocks, each once and in random order.

    fio sizes its generator by the zone's range, and multiplies what that gives by the alignment.
    """
    job: Options = {**EACH_BLOCK_ONCE, "offset": first * block_bytes, "size": (blocks - first) * block_bytes}
    if stride > 1:
        count = len(range(first, blocks, stride))
        job.update(zonemode="strided", zonerange=count * block_bytes, zonesize=count * block_bytes)
        job.update(blockalign=stride * block_bytes, number_ios=count, **SAFE_SEED)
    return job


class Sprandom(RandomOrder):
    """fio's sprandom, on one range of the drive after another.

    It rewrites some blocks soon after their first write, so that erase blocks are as full as in the steady state. Each
    range gets that whole distribution, and so the drive has it too.
    """

    def __init__(self, step: Step, drive: Drive) -> None:
        super().__init__(step, drive)
        unit_bytes = max(drive.get("write_unit_bytes", 0), self._block_bytes)
        self._block_bytes = 1 << unit_bytes.bit_length() - 1  # fio takes only a power of two.
        self._blocks = self._span_bytes // self._block_bytes
        self._count = max(min(step["parts"], self._blocks // LEAST_SPRANDOM_BLOCKS), 1)

    def global_options(self) -> Options:
        options = {"sprandom": 1, "spr_op": self._step["spare_percent"] / 100, "spr_num_regions": SPRANDOM_REGIONS}
        return {**EACH_BLOCK_ONCE, **SAFE_SEED, **options, "bs": self._block_bytes}

    def check(self, job: FioJob) -> None:
        done_bytes = self._done_bytes + job["write"]["io_bytes"]
        if done_bytes < LEAST_SPRANDOM_FRACTION * self._pass_bytes:
            check_covered(done_bytes, self._pass_bytes)

    def filled_bytes(self) -> int:
        return self._offset_of(self._first_part())

    def _parts(self) -> list[Part]:
        edges = [self._offset_of(part) for part in range(self._count + 1)]
        return [
            Part({"offset": start, "size": end - start}, (end - start) * (100 + self._step["spare_percent"]) // 100)
            for start, end in zip(edges, edges[1:])
        ]

    def _offset_of(self, part: int) -> int:
        return self._blocks * part // self._count * self._block_bytes


def pass_layout_of(step: Step, drive: Drive) -> Pass:
    if kind_of(step) is VERIFY:
        return VerifiedPass(step, drive)
    if "spare_percent" in step:
        return Sprandom(step, drive)
    if "random_percent" in step:
        return RandomWrites(step, drive)
    return (RandomOrder if is_random(step["workload"]) else Pass)(step, drive)


def layouts_of(step: Step, drive: Drive) -> list[JobLayout]:
    """A layout for each member of the step."""
    if is_pass(step):
        return [pass_layout_of(step, drive)]
    members = members_of(step)
    layouts = [timed_layout_of(member, drive, index) for index, member in enumerate(members)]
    for layout in layouts if any("exitall" in fio_options(member["workload"]) for member in members) else ():
        layout.may_end_early = True
    return layouts
