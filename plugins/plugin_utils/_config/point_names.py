"""A point's name, which depends on its workload alone."""

from __future__ import annotations

import re
import zlib

from ...module_utils._model.workload import (
    PMBENCH,
    OptionValue,
    Workload,
    fio_options,
    has_bursts,
    has_writers,
    is_hybrid,
    is_mixed,
    is_paging,
)
from .fio_options import OPTIONS
from .option_values import flag
from .workloads import can_poll

LONGEST_NAME = 80
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")
MOST_JOBS_FOR_A_DEPTH = 4
IN_BYTES = ("bs", "bssplit", "bsrange", "blockalign", "size", "offset", "offset_increment", "io_size", "rate")
SHORTER = {"rate_iops": "iops", "rate_process": "", "random_distribution": "", "verify": "verify_"}


def polls_by_default(workload: Workload) -> bool:
    return workload["engine"] is None and workload["depths"] == [1] and can_poll(workload)


def point_name(workload: Workload) -> str:
    depth, jobs = sum(workload["depths"]), len(workload["depths"])
    mix = workload["read_percent"] if is_mixed(workload) else ""
    if is_paging(workload):
        return f"paging-{workload['rw']}{mix}-j{jobs}" + (f"-{PMBENCH}" if workload["engine"] == PMBENCH else "")
    own_mode = workload["poll"] != polls_by_default(workload)
    options = fio_options(workload)
    sizes = [_label(name, options.pop(name)) for name in ("bssplit", "bsrange", "bs") if name in options]
    parts = [
        f"{workload['rw']}{mix}",
        *([size for size in sizes if size != "bs4k"] or [short_size(workload["bs_bytes"])]),
        f"qd{depth}",
        jobs != min(depth, MOST_JOBS_FOR_A_DEPTH) and f"j{jobs}",
        workload["engine"],
        "hybrid" if is_hybrid(workload) else own_mode and ("hipri" if workload["poll"] else "nohipri"),
        *(_label(name, value) for name, value in options.items()),
        workload.get("to_size") and not options.keys() & {"io_size", "loops", "number_ios"} and "once",
        has_bursts(workload) and f"bursts{workload['bursts']}x{short_size(workload['burst_bytes'])}",
        has_writers(workload) and f"writers{workload['writers']}x{short_size(workload['writer_bytes_per_s'])}",
        "writer_bs_bytes" in workload and short_size(workload["writer_bs_bytes"]),
        "writer_depth" in workload and f"wqd{workload['writer_depth']}",
        "fill_percent" in workload and f"fill{workload['fill_percent']}",
    ]
    return as_name("-".join(str(part) for part in parts if part))


def as_name(text: str) -> str:
    """Make a text fit for a name. One that is too long ends in a checksum, which keeps it apart from others."""
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", text).lstrip("._-") or "job"
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}-{zlib.crc32(name.encode()):08x}"


def short_size(size_bytes: int) -> str:
    if size_bytes % 10**6 == 0 and size_bytes % 2**20:
        return f"{size_bytes // 10**6}MB"
    power = max(power for power in range(4) if size_bytes % 1024**power == 0)
    return f"{size_bytes // 1024**power}{' kmg'[power].strip()}"


def _label(name: str, value: OptionValue) -> str:
    if name == "direct":
        return "buffered"
    if OPTIONS[name].read is flag and value:
        return name
    text = re.sub(r"\.?0+\b", "", str(value)) if "." in str(value) else str(value)
    if name in IN_BYTES:
        text = re.sub(r"\d{4,}", lambda found: short_size(int(found[0])), text)
    return SHORTER.get(name, name) + text.replace("%", "pct").replace(",", "x")
