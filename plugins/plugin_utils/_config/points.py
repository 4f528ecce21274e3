"""Check a user's points against the allowed options, and make each a named step."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, cast

from ...module_utils._common.errors import BenchError
from ...module_utils._fio.trial import POLLING_ENGINES, SYNCHRONOUS_ENGINES
from ...module_utils._model.step import Step, new_step
from ...module_utils._model.step_kinds import POINT
from ...module_utils._model.workload import (
    FIO_OPTIONS,
    MMAP,
    PMBENCH,
    SPDK,
    Workload,
    fio_options,
    has_bursts,
    has_writers,
    is_hybrid,
    is_mixed,
    is_paging,
    is_random,
    is_rate_limited,
    plain_workload,
)
from .inputs import as_bool, as_bytes, as_choice, as_int, as_seconds, check_keys, suggestion


class SimpleOption(NamedTuple):
    """An option of fio's that is one number, and that reaches fio as it is."""

    read: Callable[[object, str], int]  # From the user's value, and where that stands.
    label: Callable[[int], str]  # Its part of the point's name.


# By fio's name. FIO_OPTIONS has the workload's field for each.
SIMPLE_OPTIONS = {
    "rate": SimpleOption(as_bytes, lambda value: f"rate{_short(value)}"),
    "rate_iops": SimpleOption(partial(as_int, least=1, most=10**8), "iops{}".format),
}
OPTIONS = (
    *("name", "rw", "bs", "iodepth", "numjobs", "rwmixread", "ioengine", "hipri", "runtime", "ramp_time"),
    *SIMPLE_OPTIONS,
    *("depth", "hybrid", "strict", "fill", "writers", "writer_rate", "bursts", "burst_size", "paging"),
)
ENGINES = ("libaio", "io_uring", *SYNCHRONOUS_ENGINES, SPDK)
OF_PAGING = {"paging", "name", "rw", "rwmixread", "numjobs", "runtime", "ramp_time"}
OF_SPDK = {"ioengine", "name", "rw", "rwmixread", "bs", "iodepth", "runtime", "ramp_time"}
READ_PERCENT = {"read": 100, "randread": 100, "write": 0, "randwrite": 0, "rw": 50, "readwrite": 50, "randrw": 50}
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")
MOST_JOBS_FOR_A_DEPTH = 4
MOST_MMAP_JOBS = 32  # Each maps it all, and its page tables take a 512th of that out of the limit.
SHORTEST_S = 0.1
MOST_BURST_IOS = 1_000_000
LARGEST_BLOCK_BYTES = 64 * 2**20


def read_point(point: dict[str, Any], where: str, paging_engine: str = MMAP) -> Step:
    """Check a point, which must have a runtime, and give its step."""
    check_keys(point, where, OPTIONS, "an option that a point may have")
    workload = _workload(point, where)
    _add_our_options(workload, point, where)
    if as_bool(point.get("paging", False), f"{where}.paging"):
        _page(workload, point, where, paging_engine)
    elif workload["engine"] == SPDK:
        _allow_only(OF_SPDK, point, f"{where}: a point through SPDK is one plain thread")
    name = str(point.get("name", point_name(workload)))
    if not NAME.fullmatch(name):
        raise BenchError(f"{where}.name: {name!r} must be at most 80 letters, digits, '.', '_' and '-'.")
    step = new_step(name, POINT, workload, as_seconds(point["runtime"], f"{where}.runtime", SHORTEST_S))
    ramp_s = as_seconds(point.get("ramp_time", 0), f"{where}.ramp_time")
    step["ramp_s"] = 0.0 if has_bursts(workload) else ramp_s
    if is_rate_limited(workload) and step["ramp_s"] >= step["runtime_s"]:
        raise BenchError(f"{where}: with a rate, the ramp must be shorter than the runtime, or fio ends within it.")
    step["strict"] = as_bool(point.get("strict", False), f"{where}.strict") or is_hybrid(workload)
    step["names_hipri"] = step["strict"] and "hipri" in point
    step["stage"] = workload.get("fill_percent", 0)
    return step


def _allow_only(allowed: set[str], point: dict[str, Any], what: str) -> None:
    if others := sorted(point.keys() - allowed):
        raise BenchError(f"{what}, and cannot have {', '.join(others)}.")


def _page(workload: Workload, point: dict[str, Any], where: str, engine: str) -> None:
    _allow_only(OF_PAGING, point, f"{where}: a paging point touches one page at a time")
    if not is_random(workload):
        raise BenchError(f"{where}: a paging point is random: randread, randwrite or randrw.")
    if engine == PMBENCH and workload["read_percent"] == 100:
        raise BenchError(f"{where}: pmbench cannot fill memory that it only reads. Use randwrite or randrw.")
    if engine == MMAP and len(workload["depths"]) > MOST_MMAP_JOBS:
        raise BenchError(f"{where}.numjobs: at most {MOST_MMAP_JOBS} of fio's jobs may page. pmbench can have more.")
    workload["engine"], workload["poll"] = engine, False


def _depths(point: dict[str, Any], where: str) -> list[int]:
    if "depth" not in point:
        depth = as_int(point.get("iodepth", 1), f"{where}.iodepth", 1, 4096)
        return [depth] * as_int(point.get("numjobs", 1), f"{where}.numjobs", 1, 256)
    if point.keys() & {"iodepth", "numjobs"}:
        raise BenchError(f"{where}: depth is the total over up to four jobs. Give it, or iodepth and numjobs.")
    total = as_int(point["depth"], f"{where}.depth", 1, 4096)
    jobs = min(total, MOST_JOBS_FOR_A_DEPTH)
    return [total // jobs + (job < total % jobs) for job in range(jobs)]


def _add_our_options(workload: Workload, point: dict[str, Any], where: str) -> None:
    """Read the options that are ours and not fio's."""
    for first, second in (("writers", "writer_rate"), ("bursts", "burst_size")):
        if (first in point) != (second in point):
            raise BenchError(f"{where}: {first} and {second} go together.")
    if "fill" in point:
        workload["fill_percent"] = as_int(point["fill"], f"{where}.fill", 1, 100)
    if "writers" in point and (writers := as_int(point["writers"], f"{where}.writers", 0, 256)):
        workload["writers"] = writers
        workload["writer_bytes_per_s"] = as_bytes(point["writer_rate"], f"{where}.writer_rate")
    if "bursts" in point:
        workload["bursts"] = as_int(point["bursts"], f"{where}.bursts", 1, 1000)
        workload["burst_bytes"] = as_bytes(point["burst_size"], f"{where}.burst_size")
        if workload["bursts"] * workload["burst_bytes"] > MOST_BURST_IOS * workload["bs_bytes"]:
            raise BenchError(f"{where}: bursts log every I/O, so they may have {MOST_BURST_IOS:,} at most. Raise bs.")
    limited, has_others = is_rate_limited(workload), has_writers(workload) or has_bursts(workload)
    if has_others and (workload["read_percent"] < 100 or limited):
        raise BenchError(f"{where}: writers and bursts need a point that only reads, with no rate of its own.")
    if has_bursts(workload) and workload["depths"] != [1]:
        raise BenchError(f"{where}: bursts are read by one job at depth 1.")
    if as_bool(point.get("hybrid", False), f"{where}.hybrid"):
        if limited or has_others or not workload["poll"]:
            raise BenchError(
                f"{where}: hybrid needs hipri, and no rate, writers or bursts, whose sleeps would hide it."
            )
        workload["hybrid"] = True


def _workload(point: dict[str, Any], where: str) -> Workload:
    rw, read_percent = _pattern(point, where)
    bs_bytes = as_bytes(point.get("bs", "4k"), f"{where}.bs")
    if bs_bytes % 512 or bs_bytes > LARGEST_BLOCK_BYTES:
        raise BenchError(f"{where}.bs: {point['bs']!r} must be a multiple of 512 bytes, and at most 64M.")
    depths = _depths(point, where)
    depth = max(depths)
    engine = point.get("ioengine")
    if engine is not None and engine not in ENGINES:
        raise BenchError(f"{where}.ioengine: {engine!r} is not allowed. {suggestion(engine, ENGINES)}")
    if engine in SYNCHRONOUS_ENGINES and depth > 1:
        raise BenchError(f"{where}: {engine} does one I/O at a time, so iodepth {depth} would be untrue. Use numjobs.")
    hybrid = as_bool(point.get("hybrid", False), f"{where}.hybrid")
    poll = as_bool(point.get("hipri", hybrid or _polls_by_default(engine, depths)), f"{where}.hipri")
    if poll and engine not in (None, *POLLING_ENGINES):
        raise BenchError(f"{where}: {engine} cannot poll. With hipri, use {' or '.join(POLLING_ENGINES)}.")
    if 0 < read_percent < 100 and point.keys() & {"rate", "rate_iops"}:
        raise BenchError(f"{where}: fio holds reads and writes to a rate separately, so the mix would not be as named.")
    simple = {
        field: SIMPLE_OPTIONS[option].read(point[option], f"{where}.{option}")
        for field, option in FIO_OPTIONS.items()
        if option in point
    }
    plain = plain_workload(rw, bs_bytes, depths, engine)
    return cast(Workload, {**plain, "read_percent": read_percent, "poll": poll, **simple})


def _pattern(point: dict[str, Any], where: str) -> tuple[str, int]:
    if "rw" not in point:
        raise BenchError(f"{where}.rw: every point needs one. Choose from: {', '.join(READ_PERCENT)}.")
    rw = as_choice(point["rw"], f"{where}.rw", READ_PERCENT)
    if "rwmixread" in point and READ_PERCENT[rw] != 50:
        raise BenchError(f"{where}: rwmixread has no effect on {rw}. Use rw or randrw.")
    read_percent = as_int(point.get("rwmixread", READ_PERCENT[rw]), f"{where}.rwmixread", 0, 100)
    return rw_of(rw.startswith("rand"), read_percent), read_percent


def rw_of(is_random: bool, read_percent: int) -> str:
    """fio's name for a pattern. A mix that is all reads is a read: it needs no consent, and shares the read's name."""
    direction = {100: "read", 0: "write"}.get(read_percent, "rw")
    return f"rand{direction}" if is_random else direction


def _polls_by_default(engine: str | None, depths: list[int]) -> bool:
    return engine is None and depths == [1]


def _short(size_bytes: int) -> str:
    if size_bytes % 10**6 == 0 and size_bytes % 2**20:
        return f"{size_bytes // 10**6}MB"
    power = max(power for power in range(4) if size_bytes % 1024**power == 0)
    return f"{size_bytes // 1024**power}{' kmg'[power].strip()}"


def point_name(workload: Workload) -> str:
    depth, jobs = sum(workload["depths"]), len(workload["depths"])
    mix = workload["read_percent"] if is_mixed(workload) else ""
    if is_paging(workload):
        return f"paging-{workload['rw']}{mix}-j{jobs}" + (f"-{PMBENCH}" if workload["engine"] == PMBENCH else "")
    own_mode = workload["poll"] != _polls_by_default(workload["engine"], workload["depths"])
    parts = [
        f"{workload['rw']}{mix}-{_short(workload['bs_bytes'])}-qd{depth}",
        jobs != min(depth, MOST_JOBS_FOR_A_DEPTH) and f"j{jobs}",
        workload["engine"],
        "hybrid" if is_hybrid(workload) else own_mode and ("hipri" if workload["poll"] else "nohipri"),
        *(SIMPLE_OPTIONS[option].label(value) for option, value in fio_options(workload).items()),
        has_bursts(workload) and f"bursts{workload['bursts']}x{_short(workload['burst_bytes'])}",
        has_writers(workload) and f"writers{workload['writers']}x{_short(workload['writer_bytes_per_s'])}",
        "fill_percent" in workload and f"fill{workload['fill_percent']}",
    ]
    return "-".join(str(part) for part in parts if part)
