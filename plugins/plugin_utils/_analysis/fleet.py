"""Merge records, one at a time and in any order. Histograms are added; percentiles never are."""

from __future__ import annotations

import functools
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.plan import Rung, Suite
from ...module_utils._model.record import Direction, DriveRecord, Measurement, Record, StepResult
from ...module_utils._model.searches import iops_of, is_steady
from ...module_utils._model.setting_state import Outcome
from ...module_utils._model.workload import DISKSPD
from .._results.run_folder import RunFolder
from .._stats.distribution import Total
from .drive_result import DriveResult, Repeat, drive_result_of
from .findings import Finding
from .record_gaps import gaps_in
from .series import RowSeries
from .traits import traits_of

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

    @property
    def on_windows(self) -> bool:
        """Such rows are never set against Linux's: the stack and the tool both differ."""
        return self.engine == DISKSPD


@dataclass
class Pool:
    key: RowKey
    whole: bool  # All of its point's I/Os, and not one direction of a mix.
    in_use: bool
    position: int
    plain_name: str  # Limits match this too: the name depends on which other foreign files there are.
    load: str  # The workload, whatever its engine.
    total: Total = field(default_factory=Total)
    results: list[DriveResult] = field(default_factory=list)
    series: RowSeries = field(default_factory=RowSeries)

    @property
    def pages(self) -> bool:
        return self.key.latency_kind == "access"

    @property
    def title(self) -> str:
        return self.key.name + ("" if self.whole else f" {self.key.direction}")


@dataclass
class HostSummary:
    """A record without its histograms."""

    system: dict[str, Any]
    drives: list[dict[str, Any]]
    settings: list[Outcome]
    left_out: list[dict[str, str]]
    ladder: list[Rung]
    suites: list[Suite]
    machine: str
    gaps: list[Finding]

    @property
    def has_failed_step(self) -> bool:
        return any(step["status"] == "failed" for drive in self.drives for step in drive["steps"])

    @functools.cached_property
    def measured(self) -> bool:
        return any(
            step["kind"] == "point" and step["status"] == "done" for drive in self.drives for step in drive["steps"]
        )


class PoolKey(NamedTuple):
    """Which pool a measurement belongs in."""

    key: RowKey
    workload: str
    whole: bool
    alone: tuple[str, ...]  # The host and the drive, if it was in use.


class Fleet:
    def __init__(self) -> None:
        self.hosts: dict[str, HostSummary] = {}
        self.unreadable: dict[str, str] = {}
        self.suites: list[Suite] = []
        self._pools: dict[PoolKey, Pool] = {}

    def add(self, record: Record) -> None:
        """All of a record or, if it is malformed, none of it."""
        host, system, suites = record["host"], record["system"], record.get("suites", ())
        drives = [_summary(host, drive) for drive in record["drives"]]
        parts = [
            (
                place,
                position,
                step,
                *drive_result_of(host, summary["id"], traits, repeats, step.get("options", "")),
            )
            for drive, summary in zip(record["drives"], drives, strict=True)
            for traits in [traits_of(summary, system)]
            for place, (position, step, repeats) in _places(host, drive).items()
        ]
        if any(len(curve["xs"]) != len(curve["points"]) for suite in suites for curve in suite["curves"]):
            raise ValueError("a curve has not one x for each point")
        gaps = list(gaps_in(record))
        self.suites += [suite for suite in suites if suite not in self.suites]
        self.hosts[host] = HostSummary(
            system,
            drives,
            record["settings"],
            record["left_out"],
            record.get("ladder", []),
            [suite for suite in self.suites if suite in suites],  # The hosts share these.
            record.get("machine", ""),
            gaps,
        )
        for place, position, step, result, latencies, series in parts:
            pool = self._pools.get(place)
            if not pool:
                about = place.key, place.whole, bool(place.alone), position, step.get("plain_name", ""), _load_of(step)
                pool = self._pools[place] = Pool(*about)
            pool.position = min(pool.position, position)
            pool.total.add(latencies)
            pool.results.append(result)
            if series.ios:
                scores = {"highest p99": result.badness[0], "lowest IOPS": -result.figures.iops}
                pool.series.add(host, result.drive, series, scores)

    def load(self, folder: RunFolder, host: str) -> None:
        """Add the host's stored record, if it has one that is not in yet."""
        if host in self.hosts:
            return
        try:
            record = folder.record(host)
        except (BenchError, OSError) as error:
            self.unreadable[host] = describe(error)
            return
        if record is not None:
            self.add_unless_damaged({**record, "host": host}, folder)

    def add_unless_damaged(self, record: Record, folder: RunFolder) -> None:
        try:
            self.add(record)
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            cause = f"{type(error).__name__}: {error}"
            self.unreadable[record["host"]] = f"its record in {folder.path} is damaged ({cause})"

    def pools(self) -> list[Pool]:
        """In the order of the report, whatever order the records came in."""

        def order(place: PoolKey) -> tuple[object, ...]:
            key, position = place.key, self._pools[place].position
            return key.model, not key.preconditioned, position, key.name, DIRECTION_ORDER.index(key.direction), place

        for pool in self._pools.values():
            pool.results.sort(key=lambda result: (result.host, result.drive))
        return [self._pools[place] for place in sorted(self._pools, key=order)]

    def names_in_conflict(self) -> list[str]:
        """Points that mean different workloads, as after a change between two calls. They are not pooled."""
        meanings = {(place.key.name, place.key.model, place.key.engine, place.workload) for place in self._pools}
        return sorted({kind[0] for kind, count in Counter(each[:-1] for each in meanings).items() if count > 1})


def _load_of(step: StepResult) -> str:
    workload = step["measurement"]["workload"].items() if step["measurement"] else ()
    shape = sorted(item for item in workload if item[0] not in ("engine", "poll", "hybrid"))
    return f"{shape}@{step['name'].partition('@')[2]}"  # With its rung.


def _places(host: str, record: DriveRecord) -> dict[PoolKey, tuple[int, StepResult, list[Repeat]]]:
    """Each row that the drive has a part in, with the point's position in the plan and every measurement of it."""
    drive = record["drive"]
    places: dict[PoolKey, tuple[int, StepResult, list[Repeat]]] = {}
    for position, step in enumerate(step for step in record["steps"] if step["kind"] == "point"):
        measured = step["measurement"]
        if not measured:
            continue
        workload = repr(sorted(measured["workload"].items()))
        mixed = 0 < measured["workload"]["read_percent"] < 100 or len(measured["directions"]) > 1
        for direction, sides in _sides(measured, mixed):
            how = measured["engine"], measured["completion"], measured["latency_kind"], measured["preconditioned"]
            key = RowKey(step["name"], direction, drive["model"], *how)
            place = PoolKey(
                key, workload, direction == "all" or not mixed, (host, drive["id"]) if record["in_use"] else ()
            )
            places.setdefault(place, (position, step, []))[2].append((measured, sides))
    return places


def _sides(measured: Measurement, mixed: bool) -> Iterator[tuple[str, list[Direction]]]:
    directions = measured["directions"]
    yield from ((name, [side]) for name, side in directions.items())
    if mixed and "all" not in directions:
        yield "all", list(directions.values())


def _summary(host: str, record: DriveRecord) -> dict[str, Any]:
    points = [step["measurement"] for step in record["steps"] if step["measurement"]]
    rounds = [
        iops_of(step["measurement"]) for step in record["steps"] if step["kind"] == "round" and step["measurement"]
    ]
    before, after = record["smart_before"], record["smart_after"]
    counted = after.get("bytes_written", 0) - before.get("bytes_written", 0) if before and after else 0
    return {
        "host": host,
        **record["drive"],
        "written_bytes": max(counted, sum(step.get("written_bytes", 0) for step in record["steps"])),
        "steady": {"rounds_iops": rounds, "reached": is_steady(rounds)} if rounds else None,
        "in_use": record["in_use"],
        "smart_before": record["smart_before"],
        "smart_after": record["smart_after"],
        "governors": sorted({governor for point in points for governor in point["governor"]}),
        "steps": [
            _step(step["name"], step["kind"], step["status"], step["code"], step["note"], step["finished"])
            for step in record["steps"]
        ],
    }


@functools.lru_cache(maxsize=2**16)
def _step(name: str, kind: str, status: str, code: str, note: str, finished: str | None) -> dict[str, Any]:
    """Hosts work together, so many end a step in the same second, and can share this. Never changed once made."""
    texts = {"name": name, "kind": kind, "status": status, "code": code, "note": note}
    return {**{key: sys.intern(text) for key, text in texts.items()}, "finished": finished and sys.intern(finished)}
