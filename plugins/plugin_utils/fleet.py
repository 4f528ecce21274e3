"""Merge records, one at a time and in any order. Histograms are added; percentiles never are."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..module_utils.errors import BenchError, describe
from ..module_utils.histogram import PERCENTILES, Histogram
from ..module_utils.shapes import DriveRecord, Outcome, Record
from .run_folder import RunFolder

FEWEST_BEYOND = 10  # A percentile with fewer samples beyond it is marked.
WORST_BY = 99.0
DIRECTION_ORDER = ("all", "read", "write", "trim")


class RowKey(NamedTuple):
    """Only like is pooled with like."""

    name: str
    direction: str
    model: str
    engine: str
    completion: str
    latency_kind: str
    preconditioned: bool


class Share(NamedTuple):
    """One drive's part in a row."""

    host: str
    drive: str
    workload: str
    position: int
    iops: float
    bytes_per_s: int
    p99_ns: int
    mean_ns: float
    cpu_limited: bool
    interrupts_per_io: float | None


def label(percent: float) -> str:
    return f"p{percent:.10g}"


@dataclass
class Pool:
    histogram: Histogram = field(default_factory=Histogram)
    shares: list[Share] = field(default_factory=list)

    def row(self, key: RowKey) -> dict[str, Any]:
        histogram = self.histogram
        worst = max(self.shares, key=lambda share: (share.p99_ns, share.mean_ns, share.host, share.drive))
        interrupts = [share.interrupts_per_io for share in self.shares if share.interrupts_per_io is not None]
        return {
            **key._asdict(),
            "drives": len(self.shares),
            "ios": histogram.count,
            "iops": math.fsum(share.iops for share in self.shares),
            "bytes_per_s": sum(share.bytes_per_s for share in self.shares),
            "exact": True,
            "latency_ns": {
                "min": histogram.min_ns,
                "mean": histogram.mean_ns,
                "max": histogram.max_ns,
                **dict(zip(map(label, PERCENTILES), histogram.percentiles_ns(PERCENTILES), strict=True)),
            },
            "few_samples": [
                label(each) for each in PERCENTILES if histogram.count - histogram.rank(each) < FEWEST_BEYOND
            ],
            "bounds_ns": {},
            "worst": {"host": worst.host, "drive": worst.drive, "p99_ns": worst.p99_ns},
            "outliers": [],
            "cpu_limited_drives": sum(share.cpu_limited for share in self.shares),
            "max_interrupts_per_io": max(interrupts, default=None),
        }


@dataclass
class HostSummary:
    """A record without its histograms."""

    drives: list[dict[str, Any]]
    settings: list[Outcome]
    left_out: list[dict[str, str]]

    @property
    def measured(self) -> bool:
        return any(
            step["kind"] == "point" and step["status"] == "done" for drive in self.drives for step in drive["steps"]
        )


class Fleet:
    def __init__(self) -> None:
        self.hosts: dict[str, HostSummary] = {}
        self.unreadable: dict[str, str] = {}
        self._pools: dict[tuple[RowKey, str], Pool] = {}
        self._apart: list[tuple[RowKey, Pool]] = []

    def add(self, record: Record) -> None:
        """All of a record or, if it is malformed, none of it."""
        host = record["host"]
        parts = [(bool(drive["in_use"]), *part) for drive in record["drives"] for part in _parts(host, drive)]
        summary = HostSummary(
            [_summary(host, drive) for drive in record["drives"]], record["settings"], record["left_out"]
        )
        self.hosts[host] = summary
        for in_use, key, histogram, share in parts:
            pool = Pool() if in_use else self._pools.setdefault((key, share.workload), Pool())
            pool.histogram += histogram
            pool.shares.append(share)
            if in_use:
                self._apart.append((key, pool))

    def load(self, folder: RunFolder, host: str) -> None:
        """Add the host's stored record, if it has one that is not in yet."""
        if host in self.hosts:
            return
        try:
            record = folder.record(host)
            if record is not None:
                self.add({**record, "host": host})
        except (BenchError, OSError) as error:
            self.unreadable[host] = describe(error)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            self.unreadable[host] = f"its record in {folder.path} is damaged ({type(error).__name__}: {error})"

    def rows(self) -> list[dict[str, Any]]:
        return _rows([(key, pool) for (key, _workload), pool in self._pools.items()])

    def names_in_conflict(self) -> list[str]:
        """Points that mean different workloads, as after a change between two calls. They are not pooled."""
        names = [name for name, _workload in {(key.name, workload) for key, workload in self._pools}]
        return sorted({name for name in names if names.count(name) > 1})

    def unpooled_rows(self) -> list[dict[str, Any]]:
        """One row for each drive that was read while it was in use."""
        return _rows(self._apart)


def _rows(pools: list[tuple[RowKey, Pool]]) -> list[dict[str, Any]]:
    def order(entry: tuple[RowKey, Pool]) -> tuple[object, ...]:
        key, shares = entry[0], entry[1].shares
        position = min(share.position for share in shares)
        first = min(share[:2] for share in shares)
        return key.model, not key.preconditioned, position, key.name, DIRECTION_ORDER.index(key.direction), key, first

    return [pool.row(key) for key, pool in sorted(pools, key=order)]


def _parts(host: str, record: DriveRecord) -> Iterator[tuple[RowKey, Histogram, Share]]:
    drive = record["drive"]
    for position, step in enumerate(step for step in record["steps"] if step["kind"] == "point"):
        measured = step["measurement"]
        if not measured:
            continue
        sides = {name: [side] for name, side in measured["directions"].items()}
        if 0 < measured["workload"]["read_percent"] < 100:
            sides["all"] = list(measured["directions"].values())
        for direction, members in sides.items():
            histogram = sum((Histogram.unpacked(member["latency"]) for member in members), Histogram())
            names = (
                step["name"],
                direction,
                drive["model"],
                measured["engine"],
                measured["completion"],
                measured["latency_kind"],
            )
            if direction not in DIRECTION_ORDER or not all(isinstance(name, str) for name in names):
                raise ValueError(f"{names} is no row")
            per_io = measured["interrupts_per_io"]
            share = Share(
                host=host,
                drive=str(drive["id"]),
                workload=sys.intern(json.dumps(measured["workload"], sort_keys=True)),
                position=position,
                iops=math.fsum(member["iops"] for member in members),
                bytes_per_s=sum(int(member["bytes_per_s"]) for member in members),
                p99_ns=histogram.percentiles_ns([WORST_BY])[0],
                mean_ns=histogram.mean_ns,
                cpu_limited=bool(measured["cpu_limited"]),
                interrupts_per_io=None if per_io is None else float(per_io),
            )
            yield RowKey(*names, bool(measured["preconditioned"])), histogram, share


def _summary(host: str, record: DriveRecord) -> dict[str, Any]:
    points = [step["measurement"] for step in record["steps"] if step["measurement"]]
    return {
        "host": host,
        **record["drive"],
        "in_use": record["in_use"],
        "smart_before": record["smart_before"],
        "smart_after": record["smart_after"],
        "governors": sorted({governor for point in points for governor in point["governor"]}),
        "steps": [
            {
                "name": step["name"],
                "kind": step["kind"],
                "status": step["status"],
                "note": step["note"],
                "finished": step["finished"],
            }
            for step in record["steps"]
        ],
    }
