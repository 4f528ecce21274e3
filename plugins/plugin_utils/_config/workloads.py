"""Make a workload from options that have been read, and refuse those that do not go together."""

from __future__ import annotations

import math

from ...module_utils._common.errors import BenchError
from ...module_utils._fio.trial import POLLING_ENGINES, SYNCHRONOUS_ENGINES
from ...module_utils._model.metrics import DirectionName
from ...module_utils._model.workload import (
    Workload,
    directions_of,
    for_direction,
    is_buffered,
    is_mixed,
    number_of,
    plain_workload,
    syncs,
    trims,
    verifies,
)
from .fio_options import OPTIONS, READ_PERCENT, Values

IN_FIELDS = ("rw", "rwmixread", "iodepth", "numjobs", "ioengine", "hipri", "time_based")
MAY_OVERLAP = ("rw", "blockalign", "norandommap", "random_distribution", "percentage_random", "zonemode")
LARGEST_BLOCK_BYTES, LARGEST_TRIM_BYTES = 64 * 2**20, 2**32 - 2**20


def workload_of(values: Values, depths: list[int], where: str) -> Workload:
    """The workload, which does not poll unless `hipri` says so."""
    rw, read_percent = pattern_of(values)
    engine = str(values["ioengine"]) if "ioengine" in values else None
    workload = plain_workload(rw, 0, depths, engine)
    workload["read_percent"], workload["poll"] = read_percent, bool(values.get("hipri"))
    options = {
        name: value for name, value in values.items() if name not in IN_FIELDS and value != OPTIONS[name].default
    }
    if step := str(values["rw"]).partition(":")[2]:
        options["rw"] = f"{rw}:{step}"
    _set_block_sizes(workload, values, where)
    if isinstance(options.get("bs"), int) and not options.keys() & {"bssplit", "bsrange"}:
        del options["bs"]
    elif options.keys() & {"bssplit", "bsrange"}:
        options.setdefault("bs", 4096)  # For a direction that they leave out.
    if not is_mixed(workload):
        if isinstance(options.get("rate"), int):
            workload["rate_bytes_per_s"] = int(options.pop("rate"))
        if isinstance(options.get("rate_iops"), int):
            workload["rate_iops"] = int(options.pop("rate_iops"))
    if options:
        workload["options"] = {name: options[name] for name in OPTIONS if name in options}
    for direction in directions_of(workload):
        if number_of(workload, "rate_min", direction) > (number_of(workload, "rate", direction) or math.inf):
            raise BenchError(f"{where}: rate_min is above rate.")
    _check_engine(workload, where)
    _check_data_options(workload, where)
    return workload


def pattern_of(values: Values) -> tuple[str, int]:
    """`rw`, and the percentage of reads."""
    rw = str(values["rw"]).partition(":")[0]
    if READ_PERCENT[rw] != 50:
        return rw, READ_PERCENT[rw]
    read_percent = int(values.get("rwmixread", 50))
    return rw_of(rw.startswith("rand"), read_percent), read_percent


def rw_of(is_random: bool, read_percent: int) -> str:
    """fio's name for a pattern. A mix that is all reads is a read: it needs no consent, and shares the read's name."""
    direction = {100: "read", 0: "write"}.get(read_percent, "rw")
    return f"rand{direction}" if is_random else direction


def can_poll(workload: Workload) -> bool:
    """The kernel polls only for direct reads and writes."""
    return not (is_buffered(workload) or syncs(workload) or trims(workload))


def block_sizes_of(values: Values, direction: DirectionName) -> list[int]:
    """The sizes that one direction's I/Os have. For a range, its two ends."""
    if split := for_direction(values.get("bssplit"), direction):
        return [int(part.partition("/")[0]) for part in split.split(":")]
    sizes = for_direction(values.get("bsrange"), direction) or for_direction(values.get("bs"), direction) or "4096"
    return list(map(int, sizes.split("-")))


def _set_block_sizes(workload: Workload, values: Values, where: str) -> None:
    sizes = {direction: block_sizes_of(values, direction) for direction in directions_of(workload)}
    for direction, own in sizes.items():
        if max(own) > (LARGEST_TRIM_BYTES if direction == "trim" else LARGEST_BLOCK_BYTES):
            raise BenchError(f"{where}: a block may have at most 64M, and a trim must be under 4G.")
    every = [size for own in sizes.values() for size in own]
    alignments = [int(for_direction(values.get("blockalign"), direction) or 0) for direction in sizes]
    workload["bs_bytes"], unit_bytes = max(every), math.gcd(*every, *alignments)
    if unit_bytes != workload["bs_bytes"]:
        workload["block_unit_bytes"] = unit_bytes
    if unit_bytes % 512 and (values.get("direct", 1) or trims(workload)):
        raise BenchError(f"{where}: with direct I/O, each block size and alignment must be a multiple of 512 bytes.")


def _check_engine(workload: Workload, where: str) -> None:
    engine, depth = workload["engine"], max(workload["depths"])
    if engine in SYNCHRONOUS_ENGINES and depth > 1:
        raise BenchError(
            f"{where}: {engine} does one I/O at a time, so iodepth {depth} would have no effect. Use numjobs."
        )
    if workload["poll"] and engine not in (None, *POLLING_ENGINES):
        raise BenchError(f"{where}: {engine} cannot poll. With hipri, use {' or '.join(POLLING_ENGINES)}.")
    if workload["poll"] and not can_poll(workload):
        raise BenchError(f"{where}: the kernel cannot poll for syncs, trims or buffered I/O. Take hipri out.")
    for name in workload.get("options", {}):
        if OPTIONS[name].engine not in ("", engine):
            raise BenchError(f"{where}: {name} needs the ioengine {OPTIONS[name].engine}.")


def _check_data_options(workload: Workload, where: str) -> None:
    options = workload.get("options", {})
    if workload["read_percent"] == 100 and (writing := [name for name in options if OPTIONS[name].writes]):
        raise BenchError(f"{where}: {writing[0]} is for jobs that write, and this one only reads.")
    if not verifies(workload):
        return
    if directions_of(workload) != ["write"] or is_buffered(workload):
        raise BenchError(f"{where}: verify needs direct=1 and a job that only writes. It then reads its data back.")
    if overlapping := [name for name in MAY_OVERLAP if options.get(name)]:
        raise BenchError(f"{where}: verify cannot check blocks that overwrite each other. Take {overlapping[0]} out.")
    if "exitall" in options:
        raise BenchError(f"{where}: exitall would end the job before it has verified its data.")
