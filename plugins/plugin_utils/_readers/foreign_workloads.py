"""Tell which workload a foreign job ran, and so what it may be pooled with.

Its options are only a claim. Whatever the reader, the name holds only if the figures agree with it.
"""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...module_utils._common.errors import BenchError
from ...module_utils._fio.trial import SYNCHRONOUS_ENGINES
from ...module_utils._model.workload import MMAP, Workload, plain_workload
from .._config.fio_options import ALIASES, READ_PERCENT
from .._config.inputs import as_bytes, as_int
from .._config.option_values import sizes_written_out
from .._config.point_names import point_name
from .._config.workloads import rw_of
from .jobs import Job

UNKNOWN = "unknown"
MIXES = ("rw", "readwrite", "randrw")
ROUNDING = 0.02
DEPTH_1_ENGINES = {*SYNCHRONOUS_ENGINES, "vsync", MMAP}
IN_THE_NAME = {"rw", "bs", "iodepth", "numjobs", "rwmixread", "rwmixwrite", "ioengine"}
NO_SINGLE_SIZE = {"bssplit", "bsrange", "blocksize_range", "kb_base", "percentage_random"}
# Where, how long, on which CPUs and what is printed. Any other option keeps workloads apart.
NOT_WORKLOAD_OPTIONS = re.compile(
    r"name|description|hostname|port|filename.*|directory|(io_|file)?size|io_limit|offset(_increment)?|loops"
    r"|runtime|timeout|time_based|ramp_time|startdelay|stonewall|wait_for.*|new_group|exit.*|thread|unlink.*"
    r"|group_reporting|unified_rw_reporting|.*percentile.*|write_.*_log|log_.*|per_job_logs|disk_util|significant_figures"
    r"|cpus?_?(allowed.*|mask)|numa_.*|(all)?randrepeat|randseed|random_generator|norandommap|allow_file_create"
)
UNSTATED: Workload = {**plain_workload(UNKNOWN, 0, [1]), "read_percent": 100}


class ForeignWorkload(NamedTuple):
    """What one job does."""

    rw: str
    bs_bytes: int
    read_percent: int
    engine: str
    extras: tuple[tuple[str, str], ...] | None  # Other options that shape it. None if the output does not show them.
    job_name: str = ""  # Set if the options do not make a name.


_is_not_workload_option = functools.lru_cache(maxsize=1000)(NOT_WORKLOAD_OPTIONS.fullmatch)


def options_of(job: Job) -> dict[str, str]:
    """The job's options, in their usual spelling."""
    options = {}
    for name, value in (job.options or {}).items():
        if name == "buffered":
            options["direct"] = "1" if value == "0" else "0"
        else:
            options[ALIASES.get(name, name)] = value
    return options


def covers_unlike_sections(job: Job) -> bool:
    """Whether the row is a reporting group of several sections. fio prints the options of only the last."""
    options = job.options or {}
    copies = options.get("numjobs", "1")
    has_more_jobs = len(job.directions) == 1 and copies.isdecimal() and (job.members or 1) > int(copies[:9])
    return job.all_options and (has_more_jobs or options.get("name", job.name) != job.name)


def identify_workload(job: Job, copies: int) -> tuple[ForeignWorkload, list[int]]:
    """Return the row's workload and the depth of each of its jobs. `copies` counts the rows that are like it."""
    options = options_of(job)
    engine = options.get("ioengine", "psync") if options else UNKNOWN
    workload_options = {name: value for name, value in options.items() if not _is_not_workload_option(name)}
    depths = [1]
    try:
        depth = 1 if engine in DEPTH_1_ENGINES else as_int(options.get("iodepth", 1), "iodepth", 1, 2**20)
        jobs = 1 if copies > 1 else as_int(options.get("numjobs", 1), "numjobs", 1, 4096)
        depths = [depth] * min(max(jobs, job.members or 1), 4096)
        pattern = _pattern(job, options)
        bs_bytes = as_bytes(sizes_written_out(options.get("bs", "4k")), "bs")
        # A group shows the options of only one of its jobs.
        is_plain = len(depths) == jobs and not options.keys() & NO_SINGLE_SIZE
        if pattern and is_plain and _moves_blocks_of(job, bs_bytes, sum(depths)):
            extras = _extras({name: value for name, value in workload_options.items() if name not in IN_THE_NAME})
            return ForeignWorkload(
                pattern[0], bs_bytes, pattern[1], engine, extras if job.all_options else None
            ), depths
    except BenchError:
        pass  # Such as a list of block sizes.
    workload_options.pop("iodepth", None)  # It is in the depth of all jobs together.
    seen = {"depth": str(sum(depths))} if options else {"group": str(job.group), "bs": _mean_size(job)}
    return ForeignWorkload(UNKNOWN, 0, 100, engine, _extras({**workload_options, **seen}), job.name), depths


def workload_of(kind: ForeignWorkload, depths: Sequence[int]) -> tuple[str, Workload]:
    """Return the point's name, and the workload by which it is pooled."""
    if kind.job_name:
        return kind.job_name, {**UNSTATED, "depths": sorted(depths)}
    stated: Workload = {
        **UNSTATED,
        "rw": kind.rw,
        "bs_bytes": kind.bs_bytes,
        "depths": sorted(depths),
        "read_percent": kind.read_percent,
    }
    return point_name({**stated, "poll": stated["depths"] == [1]}), stated


def _extras(options: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((name, value or "1") for name, value in options.items() if value != "0"))


def _pattern(job: Job, options: Mapping[str, str]) -> tuple[str, int] | None:
    """Return `rw` and the percentage of reads. None if the options are unknown, or do not fit the figures."""
    rw = options.get("rw", "read") if options else UNKNOWN
    if "trim" in rw:
        return (rw, 0) if rw in ("trim", "randtrim") and job.directions.keys() <= {"trim", "all"} else None
    percent = READ_PERCENT.get(rw)
    if percent == 50 and not job.all_options:
        percent = _read_percent_seen(job)
    elif percent == 50 and "rwmixwrite" in options:
        percent = 100 - as_int(options["rwmixwrite"], "rwmixwrite", 0, 100)
    elif percent == 50:
        percent = as_int(options.get("rwmixread", 50), "rwmixread", 0, 100)
    if percent is not None and rw in MIXES and (seen := _read_percent_seen(job, percent)) is not None:
        percent = seen  # A rate for each direction, for one, overrides the mix.
    if percent is None:
        return None
    expected = {"all", *{100: ["read"], 0: ["write"]}.get(percent, ["read", "write"])}
    return (rw_of(rw.startswith("rand"), percent), percent) if job.directions.keys() <= expected else None


def _moves_blocks_of(job: Job, bs_bytes: int, depth: int) -> bool:
    """Whether the bytes for each I/O are the block size, as far as the rounding of the rates lets that be seen."""
    return all(
        abs(stats.bytes_per_s / stats.iops / bs_bytes - 1)
        <= ROUNDING + 1 / stats.iops + 1024 / max(stats.bytes_per_s, 1) + depth / max(stats.ios, 1)
        for stats in job.directions.values()
        if stats.iops
    )


def _read_percent_seen(job: Job, stated: int | None = None) -> int | None:
    """Return the measured percentage of reads. It is the stated one, or a multiple of five, if chance explains that."""
    reads, writes = (job.directions[name].ios if name in job.directions else 0 for name in ("read", "write"))
    if not reads + writes:
        return None
    percent = 100 * reads / (reads + writes)
    for near, slack in ((stated, 1), (5 * round(percent / 5), 0)):
        if near is not None and abs(percent - near) <= slack + 4 * math.sqrt(near * (100 - near) / (reads + writes)):
            return near
    return round(percent)


def _mean_size(job: Job) -> str:
    """Return the bytes per I/O, to the nearest power of two, because old versions round the rates."""
    iops, bytes_per_s = (
        sum(getattr(stats, rate) for stats in job.directions.values()) for rate in ("iops", "bytes_per_s")
    )
    return str(2 ** round(math.log2(bytes_per_s / iops))) if iops and bytes_per_s else UNKNOWN
