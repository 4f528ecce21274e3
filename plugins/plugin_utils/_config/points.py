"""Check a user's points against the allowed options, and make each a named step."""

from __future__ import annotations

from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._model.step import Step, new_step
from ...module_utils._model.step_kinds import POINT
from ...module_utils._model.workload import (
    MMAP,
    PMBENCH,
    SPDK,
    Workload,
    fio_options,
    has_bursts,
    has_writers,
    is_hybrid,
    is_mixed,
    is_random,
    is_rate_limited,
)
from .fio_options import OPTIONS, READ_PERCENT, REFUSED, Values, is_allowed, looked_up, read_option
from .inputs import as_bool, as_bytes, as_int, as_seconds, check_keys
from .point_names import MOST_JOBS_FOR_A_DEPTH, NAME, point_name, polls_by_default
from .workloads import LARGEST_BLOCK_BYTES, workload_of

OURS = (
    *("name", "runtime", "ramp_time", "depth", "hybrid", "strict", "fill", "paging"),
    *("writers", "writer_rate", "writer_bs", "writer_iodepth", "bursts", "burst_size"),
)
OF_PAGING = {"paging", "name", "rw", "rwmixread", "numjobs", "runtime", "ramp_time"}
OF_SPDK = {"ioengine", "name", "rw", "rwmixread", "bs", "iodepth", "runtime", "ramp_time"}
BESIDE_WRITERS = {"rate_iops", "rate_process"}  # The writers would inherit any other option.
AMOUNTS = {"io_size", "loops", "number_ios"}
MOST_MMAP_JOBS = 32  # Each maps it all, and its page tables take a 512th of that out of the limit.
SHORTEST_S = 0.1
MOST_BURST_IOS = 1_000_000


def read_point(point: dict[str, Any], where: str, paging_engine: str = MMAP) -> Step:
    """Check a point, which must have a runtime, and give its step."""
    workload = _workload(point, _fio_values(point, where), where)
    _add_our_options(workload, point, where)
    if as_bool(point.get("paging", False), f"{where}.paging"):
        _page(workload, point, where, paging_engine)
    elif workload["engine"] == SPDK:
        _allow_only(OF_SPDK, workload, point, f"{where}: a point through SPDK is one plain thread")
    name = str(point.get("name", point_name(workload)))
    if not NAME.fullmatch(name):
        raise BenchError(f"{where}.name: {name!r} must be at most 80 letters, digits, '.', '_' and '-'.")
    step = new_step(name, POINT, workload, as_seconds(point["runtime"], f"{where}.runtime", SHORTEST_S))
    ramp_s = as_seconds(point.get("ramp_time", 0), f"{where}.ramp_time")
    step["ramp_s"] = 0.0 if has_bursts(workload) else ramp_s
    check_ramp(step, where)
    step["strict"] = as_bool(point.get("strict", False), f"{where}.strict") or is_hybrid(workload)
    step["names_hipri"] = step["strict"] and "hipri" in point
    step["stage"] = workload.get("fill_percent", 0)
    return step


def check_ramp(step: Step, where: str) -> None:
    if is_rate_limited(step["workload"]) and step["ramp_s"] >= step["runtime_s"] > 0:
        raise BenchError(
            f"{where}: with a rate, the ramp must be shorter than the runtime, or fio ends within it. The ramp is "
            f"{step['ramp_s']:g} s and the runtime {step['runtime_s']:g} s. Set fio_matrix_ramp, or a longer runtime."
        )


def _fio_values(point: dict[str, Any], where: str) -> Values:
    others = [name for name in point if not is_allowed(name)]
    for name in others:
        if reason := looked_up(name, REFUSED):
            raise BenchError(f"{where}: {name} is not an option that a point may have, because {reason}.")
    check_keys(others, where, [*OPTIONS, *OURS], "an option that a point may have")
    return dict(read_option(name, value, f"{where}.{name}") for name, value in point.items() if name not in others)


def _allow_only(allowed: set[str], workload: Workload, point: dict[str, Any], what: str) -> None:
    others = sorted(point.keys() - allowed) or [*workload.get("options", {}), *["trims"] * ("trim" in workload["rw"])]
    if others:
        raise BenchError(f"{what}, and cannot have {', '.join(others)}.")


def _page(workload: Workload, point: dict[str, Any], where: str, engine: str) -> None:
    _allow_only(OF_PAGING, workload, point, f"{where}: a paging point touches one page at a time")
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
        raise BenchError(f"{where}: depth is the total over up to four jobs. Set either depth, or iodepth and numjobs.")
    total = as_int(point["depth"], f"{where}.depth", 1, 4096)
    jobs = min(total, MOST_JOBS_FOR_A_DEPTH)
    return [total // jobs + (job < total % jobs) for job in range(jobs)]


def _add_our_options(workload: Workload, point: dict[str, Any], where: str) -> None:
    """Read the options that are ours and not fio's."""
    for first, second in (("writers", "writer_rate"), ("bursts", "burst_size")):
        if (first in point) != (second in point):
            raise BenchError(f"{where}: {first} and {second} go together. Set both or neither.")
    if "writers" not in point and point.keys() & {"writer_bs", "writer_iodepth"}:
        raise BenchError(f"{where}: writer_bs and writer_iodepth need writers.")
    if "fill" in point:
        workload["fill_percent"] = as_int(point["fill"], f"{where}.fill", 1, 100)
    if "writers" in point and (writers := as_int(point["writers"], f"{where}.writers", 0, 256)):
        workload["writers"] = writers
        workload["writer_bytes_per_s"] = as_bytes(point["writer_rate"], f"{where}.writer_rate")
        if "writer_bs" in point:
            workload["writer_bs_bytes"] = as_bytes(point["writer_bs"], f"{where}.writer_bs")
            if workload["writer_bs_bytes"] % 4096 or workload["writer_bs_bytes"] > LARGEST_BLOCK_BYTES:
                raise BenchError(f"{where}.writer_bs: {point['writer_bs']!r} must be a multiple of 4k, up to 64M.")
        if "writer_iodepth" in point:
            workload["writer_depth"] = as_int(point["writer_iodepth"], f"{where}.writer_iodepth", 1, 4096)
    if "bursts" in point:
        workload["bursts"] = as_int(point["bursts"], f"{where}.bursts", 1, 1000)
        workload["burst_bytes"] = as_bytes(point["burst_size"], f"{where}.burst_size")
        if workload["bursts"] * workload["burst_bytes"] > MOST_BURST_IOS * workload["bs_bytes"]:
            raise BenchError(f"{where}: bursts log every I/O, so they may have {MOST_BURST_IOS:,} at most. Raise bs.")
    has_others = has_writers(workload) or has_bursts(workload)
    further = fio_options(workload).keys() - (set() if has_bursts(workload) else BESIDE_WRITERS)
    if has_others and (workload["read_percent"] < 100 or further or workload.get("to_size")):
        raise BenchError(
            f"{where}: writers and bursts need a point that only reads, with no other fio options. "
            "With writers, rate_iops and rate_process are allowed. For anything else, use a job file."
        )
    if has_bursts(workload) and workload["depths"] != [1]:
        raise BenchError(f"{where}: bursts are read by one job at depth 1.")
    if as_bool(point.get("hybrid", False), f"{where}.hybrid"):
        if is_rate_limited(workload) or "thinktime" in fio_options(workload) or has_others or not workload["poll"]:
            raise BenchError(
                f"{where}: hybrid needs hipri, and cannot have a rate, writers or bursts: "
                "their sleeps would hide whether hybrid polling works."
            )
        workload["hybrid"] = True


def _workload(point: dict[str, Any], values: Values, where: str) -> Workload:
    if "rw" not in values:
        raise BenchError(f"{where}.rw: every point needs one. Choose from: {', '.join(READ_PERCENT)}.")
    if "rwmixread" in values and READ_PERCENT[str(values["rw"]).partition(":")[0]] != 50:
        raise BenchError(f"{where}: rwmixread has no effect on {values['rw']}. Use rw or randrw.")
    if as_bool(point.get("hybrid", False), f"{where}.hybrid"):
        values = {"hipri": 1, **values}
    workload = workload_of(values, _depths(point, where), where)
    if "hipri" not in values:
        workload["poll"] = polls_by_default(workload)
    options = workload.get("options", {})
    if is_mixed(workload) and any(isinstance(options.get(name), int) for name in ("rate", "rate_iops")):
        raise BenchError(
            f"{where}: fio limits the rates of reads and writes separately, so one rate would change the mix. "
            "Give two rates, as in '700,300'."
        )
    if not values.get("time_based", not options.keys() & AMOUNTS):
        workload["to_size"] = True
    return workload
