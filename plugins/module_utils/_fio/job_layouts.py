"""How fio runs each kind of workload: its jobs, what its output must show, and the figures that it gives."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Dict

from .._common import units
from .._common.errors import BenchError
from .._model.drive import Drive
from .._model.histogram import PERCENTILES
from .._model.metrics import DirectionName
from .._model.record import Direction, ExtraFigures
from .._model.regions import REGION_OPTIONS, bytes_to_size, covered_bytes, io_bytes_of, regions_of
from .._model.setting_state import UnsupportedError
from .._model.step import Step, pages, span_bytes
from .._model.workload import (
    DIRECTIONS,
    burst_blocks,
    directions_of,
    fio_options,
    has_bursts,
    has_writers,
    is_mixed,
    is_random,
    number_of,
    plain_workload,
    syncs,
    verifies,
)
from .fio_output import SERIES_PREFIX, bytes_per_s, read_bursts, read_direction, read_series, read_syncs, runtime_s_of

UNTIL_STOPPED = "30d"
UNIFORM_OFFSETS = {"randrepeat": 0, "norandommap": 1, "random_generator": "tausworthe64"}
LEAST_RUNTIME_FRACTION = 0.9
TIMES = ("thinktime", "thinktime_spin", "startdelay", "steadystate_duration", "steadystate_ramp_time")  # In us.
# Fresh data, or last night's would pass for a write that was lost. No two I/Os in flight may share a block.
VERIFYING = {"randrepeat": 0, "serialize_overlap": 1, "verify_fatal": 1, "verify_state_save": 0}
VERIFY_BACKLOG = 64

Options = Dict[str, object]  # Of one section of a job file.
FioJob = Dict[str, Any]  # One job's part of fio's JSON.


class JobLayout:
    """Jobs that run for the step's time, or to their size. The other kinds of workload override what differs."""

    def __init__(self, step: Step, drive: Drive, member: int = 0) -> None:
        """`member` is its place among the steps that run in one fio."""
        self._step = step
        self._workload = step["workload"]
        self._span_bytes = span_bytes(step, drive)
        self._series_prefix = f"{SERIES_PREFIX}{member or ''}"
        self.may_end_early = bool(self._workload.get("to_size")) or "steadystate" in fio_options(self._workload)

    def global_options(self) -> Options:
        return self._timed_options()

    def jobs(self) -> list[Options]:
        jobs: list[Options] = []
        for depth, region in zip(self._workload["depths"], regions_of(self._workload, self._span_bytes)):
            jobs.append({"iodepth": depth, "offset": region.offset_bytes, "size": region.size_bytes})
            if "io_size" in fio_options(self._workload):
                jobs[-1]["io_size"] = io_bytes_of(self._workload, region)
        return jobs

    def check(self, job: FioJob) -> None:
        """Raise unless fio did all of the step. It can exit with 0 having done nothing."""
        if not any(job[direction]["lat_ns"].get("bins") for direction in DIRECTIONS):
            if self._step["ramp_s"] and self.may_end_early:
                raise UnsupportedError("the job ended within its ramp. Make the ramp shorter, or the job longer")
            raise BenchError("fio completed no I/O")
        runtime_s = runtime_s_of(job)
        if not self.may_end_early and runtime_s < LEAST_RUNTIME_FRACTION * self._step["runtime_s"]:
            raise BenchError(f"fio stopped after {runtime_s:g} of {self._step['runtime_s']:g} s")

    def directions(self, job: FioJob, folder: Path) -> dict[DirectionName, Direction]:
        """The figures of what the workload asks for. The reads with which a writer verifies are left out."""
        found = {
            name: read_direction(job[name], read_series(folder, self._series_prefix, name))
            for name in directions_of(self._workload)
            if job[name]["lat_ns"].get("bins")
        }
        if syncs(self._workload) and job["sync"]["lat_ns"].get("bins") and not self._mistimes_syncs(job):
            found["sync"] = read_syncs(job)
        return found

    def extra_figures(self, job: FioJob, folder: Path) -> ExtraFigures:
        figures: ExtraFigures = {}
        workload = self._workload
        if fio_options(workload).keys() & {"size", "offset", "io_size", "number_ios"}:
            figures["covered_bytes"] = covered_bytes(regions_of(workload, self._span_bytes))
            if workload.get("to_size") and not is_random(workload):
                figures["covered_bytes"] = min(figures["covered_bytes"], bytes_to_size(workload, self._span_bytes))
        if verifies(workload):
            figures["verified_bytes"] = job["read"]["io_bytes"]
        return figures

    def shortfall(self, job: FioJob) -> str:
        """What the point should have shown and does not, though fio ran well."""
        if syncs(self._workload) and self._mistimes_syncs(job):
            return (
                "fio reported wrong sync latencies, as fio 3.33 does with libaio above depth 1. "
                "Use iodepth 1, or a newer fio"
            )
        if not verifies(self._workload):
            return ""
        regions = regions_of(self._workload, self._span_bytes)
        due_bytes = min(job["write"]["io_bytes"], covered_bytes(regions))
        blocks = self._backlog() + max(self._workload["depths"]) if self._step["runtime_s"] else 0
        read_bytes, unread_bytes = job["read"]["io_bytes"], len(regions) * blocks * self._workload["bs_bytes"]
        if read_bytes and read_bytes >= due_bytes - unread_bytes:
            return ""
        return f"only {units.size(read_bytes)} of {units.size(due_bytes)} was read back. Lower verify_backlog"

    def _mistimes_syncs(self, job: FioJob) -> bool:
        return bool(job["sync"]["lat_ns"]["max"] > 1e9 * (runtime_s_of(job) + self._step["ramp_s"] + 1))

    def _backlog(self) -> int:
        """fio reads back only after its last write, and not at all once the time is over. A backlog changes that."""
        blocks = (
            min(size for _offset, size in regions_of(self._workload, self._span_bytes)) // self._workload["bs_bytes"]
        )
        ours = max(min(VERIFY_BACKLOG, blocks // 2), 1) if self._step["runtime_s"] else 0
        return number_of(self._workload, "verify_backlog") or ours

    def _timed_options(self) -> Options:
        workload, runtime_s = self._workload, self._step["runtime_s"] + self._step.get("overtime_s", 0)
        return {
            "time_based": int(not workload.get("to_size")),
            "runtime": f"{round(runtime_s * 1000)}ms",
            "ramp_time": f"{round(self._step['ramp_s'] * 1000)}ms",
            **({} if workload.get("as_written") or verifies(workload) else UNIFORM_OFFSETS),
            "lat_percentiles": 1,
            "percentile_list": ":".join(map(str, PERCENTILES)),
            "write_iops_log": self._series_prefix,
            "write_lat_log": self._series_prefix,
            "log_avg_msec": 1000,
            **({"rwmixread": workload["read_percent"]} if is_mixed(workload) else {}),
            **{
                name: f"{value}us" if name in TIMES else value
                for name, value in fio_options(workload).items()
                if name not in REGION_OPTIONS
            },
            **({**VERIFYING, "verify_backlog": self._backlog()} if verifies(workload) else {}),
            **({"exit_what": "all"} if "exitall" in fio_options(workload) else {}),  # Each member is a group.
        }

    def _plain_jobs(self, rw: str, bs_bytes: int, depths: list[int]) -> list[Options]:
        """Further jobs over the whole span, which do not share the workload's pattern."""
        regions = regions_of(plain_workload(rw, bs_bytes, depths), self._span_bytes) if depths else []
        return [
            {"rw": rw, "bs": bs_bytes, "iodepth": depth, "offset": offset, "size": size}
            for depth, (offset, size) in zip(depths, regions)
        ]


class PagedMemory(JobLayout):
    """Each job first fills a region from its own core, so that the pages lie on every node and count to our limit."""

    def global_options(self) -> Options:
        return {"direct": 0, "invalidate": 0, "fallocate": "none"}

    def jobs(self) -> list[Options]:
        fills = [
            {**job, "ioengine": "psync", "stats": 0}
            for job in self._plain_jobs("write", 4096, self._workload["depths"])
        ]
        # The accesses cannot keep to regions: fio's mmap engine maps the file's start, whatever the offset.
        accesses = [{**job, **self._timed_options()} for job in super().jobs()]
        accesses[0]["stonewall"] = 1
        return fills + accesses


class ReadsUnderWrites(JobLayout):
    """Readers whose latency is recorded, beside writers that are held to a rate."""

    def jobs(self) -> list[Options]:
        workload, readers = self._workload, super().jobs()
        writers = self._plain_jobs(
            workload["rw"].replace("read", "write"),
            workload.get("writer_bs_bytes", workload["bs_bytes"]),
            [workload.get("writer_depth", 1)] * workload.get("writers", 0),
        )
        for writer in writers:
            writer.update(rate=workload["writer_bytes_per_s"], rate_iops=0)
            writer["runtime"] = UNTIL_STOPPED  # fio ends a job with a rate once its runtime is over, even in its ramp.
        for reader in readers if writers else ():
            reader["exitall"] = 1
        return readers + writers

    def extra_figures(self, job: FioJob, folder: Path) -> ExtraFigures:
        return {"writers_bytes_per_s": bytes_per_s(job["write"])} if has_writers(self._workload) else {}


class Bursts(ReadsUnderWrites):
    """One reader that pauses between bursts, with or without writers. It logs every I/O, so it has no series."""

    def jobs(self) -> list[Options]:
        jobs = super().jobs()
        jobs[0].update(
            runtime=UNTIL_STOPPED,
            time_based=0,
            io_size=self._total_bytes(),
            thinktime=f"{round(1e6 * self._step['runtime_s'] / self._workload['bursts'])}us",
            thinktime_blocks=burst_blocks(self._workload),
            log_avg_msec=0,
        )
        return jobs

    def check(self, job: FioJob) -> None:
        check_covered(job["read"]["io_bytes"], self._total_bytes())

    def directions(self, job: FioJob, folder: Path) -> dict[DirectionName, Direction]:
        return {"read": read_direction(job["read"], {})}

    def extra_figures(self, job: FioJob, folder: Path) -> ExtraFigures:
        return {**super().extra_figures(job, folder), "bursts_ns": read_bursts(folder, self._workload)}

    def _total_bytes(self) -> int:
        return self._workload["bursts"] * burst_blocks(self._workload) * self._workload["bs_bytes"]


def timed_layout_of(step: Step, drive: Drive, member: int = 0) -> JobLayout:
    if pages(step):
        return PagedMemory(step, drive)
    if has_bursts(step["workload"]):
        return Bursts(step, drive)
    return (ReadsUnderWrites if has_writers(step["workload"]) else JobLayout)(step, drive, member)


def check_covered(done_bytes: int, wanted_bytes: int) -> None:
    if done_bytes != wanted_bytes:
        raise BenchError(f"fio covered {done_bytes:,} of {wanted_bytes:,} bytes")
