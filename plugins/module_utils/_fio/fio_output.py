"""Read the JSON and the logs that our own fio wrote."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

from .._common.errors import DRIVE_ERRNOS, BenchError, DriveIoError, WrongDataError
from .._common.packing import pack
from .._common.strings import last_lines
from .._model.certainty import Block
from .._model.histogram import Histogram, bin_of
from .._model.metrics import DirectionName
from .._model.record import Direction
from .._model.workload import DIRECTIONS, Workload, burst_blocks

SERIES_PREFIX = "series"
JOB_FILE, OUTPUT = "job.fio", "fio.json"
TAIL_BYTES = 2**19  # More than two reports.
WRONG_DATA = re.compile(r"verify.* at file \S+ offset (\d+), length (\d+)")
IO_ERROR = re.compile(r"io_u error on file \S+: ([^:\n]+)(?:: (\w+) offset=(\d+), buflen=(\d+))?")


class Writes(NamedTuple):
    written_bytes: int = 0
    runtime_s: float = 0  # That of the longest job, without the ramp.
    wall_s: float = 0  # Since fio was started.
    failed: bool = False

    @property
    def bytes_per_s(self) -> float:
        return self.written_bytes / self.wall_s


def read_groups(text: str, checks: Sequence[Callable[[dict[str, Any]], None]]) -> list[dict[str, Any]]:
    """The groups in fio's last report, if each has no error and passes its check."""
    try:
        groups: list[dict[str, Any]] = last_report(text)["jobs"]
        if len(groups) != len(checks):
            raise ValueError("its reporting groups do not match the job file")
        for group, check in zip(groups, checks):
            if group["error"]:
                raise BenchError(f"fio reported error {group['error']}")
            check(group)
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(f"fio left no usable result: {last_lines(text[:300]) or 'its output is empty'}") from error
    return groups


def last_report(text: str) -> dict[str, Any]:
    """The last whole JSON document, or an empty one. Notices come between them, even in --output."""
    for start in reversed(list(re.finditer(r"^\{", text, re.MULTILINE))):
        with suppress(ValueError):
            return dict(json.JSONDecoder().raw_decode(text, start.start())[0])
    return {}


def read_blocks(text: str) -> list[dict[DirectionName, Block]]:
    """What happened between each of fio's reports and the next. A last block that is short joins the one before."""
    reports = (json.JSONDecoder().raw_decode(text, start.start())[0] for start in re.finditer(r"^\{", text, re.M))
    totals = [found for report in reports if (found := _totals(report["jobs"][0]))]  # A ramp's reports have none.
    lengths_s = [0, *(max(block.length_s for block in total.values()) for total in totals)]
    if len(totals) > 1 and lengths_s[-1] - lengths_s[-2] < lengths_s[-2] / (len(totals) - 1) / 2:
        del totals[-2]
    nothing = Block(0, 0, Histogram())
    return [
        {
            name: Block(
                now.length_s - was.length_s, now.moved_bytes - was.moved_bytes, now.latencies.since(was.latencies)
            )
            for name, now in total.items()
            for was in [before.get(name, nothing)]
        }
        for before, total in zip([{}, *totals], totals)
    ]


def _totals(group: dict[str, Any]) -> dict[DirectionName, Block]:
    names: list[DirectionName] = [*DIRECTIONS, "sync"]
    return {
        name: Block(runtime_s_of(group), group[name].get("io_bytes", 0), histogram_of(group[name]["lat_ns"]))
        for name in names
        if group.get(name, {}).get("lat_ns", {}).get("bins")
    }


def latest_writes(folder: Path) -> Writes:
    """What the fio in this folder last said of its writes. It may be running, or may have been killed."""
    try:
        with (folder / OUTPUT).open("rb") as output:
            saved = os.fstat(output.fileno())
            output.seek(max(saved.st_size - TAIL_BYTES, 0))
            groups = last_report(output.read().decode(errors="replace"))["jobs"]
        runtime_s = max(1, *(group["write"]["runtime"] for group in groups)) / 1000
        wall_s, written_bytes = saved.st_mtime - (folder / JOB_FILE).stat().st_mtime, written_by(groups)
        return Writes(written_bytes, runtime_s, max(wall_s, runtime_s), any(group["error"] for group in groups))
    except (FileNotFoundError, ValueError, KeyError):
        return Writes()


def written_by(groups: Sequence[dict[str, Any]]) -> int:
    return sum(group["write"]["io_bytes"] for group in groups)


def runtime_s_of(group: dict[str, Any]) -> float:
    return float(max(group[direction]["runtime"] for direction in DIRECTIONS) / 1000)


def check_data(printed: str) -> None:
    """Raise if fio says that verification failed, or that the drive returned an error."""
    if found := WRONG_DATA.search(printed):
        raise WrongDataError(f"it read back wrong data in the {int(found[2])} bytes at offset {int(found[1])}")
    for cause, direction, offset, length in IO_ERROR.findall(printed):
        if cause in map(os.strerror, DRIVE_ERRNOS):
            where = f" in a {direction} of {length} bytes at offset {offset}" if direction else ""
            raise DriveIoError(f"the drive returned an error{where}: {cause}")


def histogram_of(latency: dict[str, Any]) -> Histogram:
    bins = {bin_of(int(midpoint)): count for midpoint, count in latency["bins"].items()}
    return Histogram.of(bins, latency["min"], latency["mean"], latency["max"])


def bytes_per_s(side: dict[str, Any]) -> int:
    return int(side.get("bw_bytes", side["bw"] * 1024))


def read_direction(side: dict[str, Any], series: dict[str, str]) -> Direction:
    latency = histogram_of(side["lat_ns"]).packed()
    return {"iops": side["iops"], "bytes_per_s": bytes_per_s(side), "latency": latency, "series": series}


def read_syncs(group: dict[str, Any]) -> Direction:
    """The calls of fsync() and fdatasync(). fio gives no rate for them, and its total_ios leaves some out."""
    latency = histogram_of(group["sync"]["lat_ns"])
    iops = latency.count / max(runtime_s_of(group), 0.001)
    return {"iops": iops, "bytes_per_s": 0, "latency": latency.packed(), "series": {}}


def read_bursts(folder: Path, workload: Workload) -> list[int]:
    """Each burst's length in ns, from the reader's log of every I/O, whose clock has only milliseconds."""
    lines = (folder / f"{SERIES_PREFIX}_lat.1.log").read_text().splitlines()
    ios, blocks = [tuple(map(int, line.split(",")[:2])) for line in lines], burst_blocks(workload)
    if len(ios) != workload["bursts"] * blocks:
        raise BenchError(f"fio logged {len(ios):,} of {workload['bursts'] * blocks:,} reads")
    bursts = (ios[start : start + blocks] for start in range(0, len(ios), blocks))
    return [max((each[-1][0] - each[0][0]) * 10**6 + each[0][1], sum(io[1] for io in each)) for each in bursts]


def read_series(folder: Path, prefix: str, name: DirectionName) -> dict[str, str]:
    """IOPS and mean latency in each second, over all jobs. A second in which nothing completed is 0."""
    direction = DIRECTIONS.index(name)
    iops: dict[int, int] = defaultdict(int)
    weighted_ns: dict[int, int] = defaultdict(int)
    for log in folder.glob(f"{prefix}_iops.*.log"):
        means_ns = _log(log.with_name(log.name.replace("_iops.", "_lat.")), direction)
        for second, count in _log(log, direction).items():
            if second in means_ns:
                iops[second] += count
                weighted_ns[second] += count * means_ns[second]
    seconds = range(1, max(iops, default=0) + 1)
    return {
        "iops": pack([iops[second] for second in seconds]),
        "mean_ns": pack([weighted_ns[second] // (iops[second] or 1) for second in seconds]),
    }


def _log(path: Path, direction: int) -> dict[int, int]:
    values: dict[int, int] = {}
    for line in path.read_text().splitlines() if path.exists() else []:
        time_ms, value, number = map(int, line.split(",")[:3])
        if number == direction:
            values.setdefault(round(time_ms / 1000), value)  # A second entry is the stub of a window at the end.
    return values
