"""Merge records, one at a time and in any order. Histograms are added; percentiles never are."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.metrics import DirectionName
from ...module_utils._model.plan import Rung, Suite
from ...module_utils._model.record import (
    Completion,
    Direction,
    DriveRecord,
    LatencyKind,
    Measurement,
    Record,
    StepResult,
    point_of,
)
from ...module_utils._model.setting_state import Outcome
from ...module_utils._model.step_kinds import is_point
from ...module_utils._model.workload import DISKSPD, Workload, is_mixed
from .._common.cores import in_batches
from .._results.run_folder import Loss, RunFolder, unreadable
from .._stats.distribution import Total
from .drive_facts import facts_of
from .drive_result import DriveResult, Repeat, drive_result_of
from .drive_summary import has_finished_point, summarise_drive
from .record_gaps import DriveStep, steps_without_figures, suite_steps_absent
from .report_format import DriveSummary, LeftOutEntry
from .series import RowSeries

DIRECTION_ORDER = ("all", "read", "write", "trim", "sync")
HOSTS_A_BATCH = 40  # For each process at a time. A smaller fleet is merged in this one.


class RowKey(NamedTuple):
    """What measurements must have in common to be pooled in one row."""

    name: str
    direction: DirectionName
    model: str
    engine: str
    completion: Completion
    latency_kind: LatencyKind
    preconditioned: bool

    @property
    def on_windows(self) -> bool:
        """Whether DiskSpd measured the row. It is then never compared with a row from Linux."""
        return self.engine == DISKSPD


@dataclass
class Pool:
    """The merged results of all the drives in one row."""

    key: RowKey
    whole: bool  # All of its point's I/Os, and not its syncs or one direction of a mix.
    in_use: bool
    foreign: bool  # From another tool's files.
    position: int
    plain_name: str  # Limits match this too: the name depends on which other foreign files there are.
    point: str  # The name without the ladder's rung.
    rung: str
    workload: Workload
    total: Total = field(default_factory=Total)
    results: list[DriveResult] = field(default_factory=list)
    series: RowSeries = field(default_factory=RowSeries)

    @property
    def load(self) -> str:
        """The workload without its engine and its polling, so that engines can be compared."""
        return repr(sorted(item for item in self.workload.items() if item[0] not in ("engine", "poll", "hybrid")))

    @property
    def pages(self) -> bool:
        return self.key.latency_kind == "access"

    @property
    def title(self) -> str:
        return self.key.name + ("" if self.whole else f" {self.key.direction}")


@dataclass
class HostSummary:
    """A record without its histograms."""

    system: dict[str, object]
    drives: list[DriveSummary]
    settings: list[Outcome]
    left_out: list[LeftOutEntry]
    ladder: list[Rung]
    suites: list[Suite]
    machine: str
    point_of_unsupported: dict[str, str]  # For each unsupported step, its name without the ladder's rung.
    suite_steps_absent: list[DriveStep]
    steps_without_figures: list[DriveStep]

    @property
    def has_failed_step(self) -> bool:
        return any(step["status"] == "failed" for drive in self.drives for step in drive["steps"])

    @functools.cached_property
    def measured(self) -> bool:
        return any(map(has_finished_point, self.drives))


class PoolKey(NamedTuple):
    """Which pool a measurement belongs in."""

    key: RowKey
    workload: str
    whole: bool
    drive_in_use: tuple[str, ...]  # The host and the drive, if it was in use. Such a drive is not pooled.
    foreign: bool


class Fleet:
    """The records of a run, merged into pools."""

    def __init__(self) -> None:
        self.hosts: dict[str, HostSummary] = {}
        self.unreadable: dict[str, str] = {}
        self.suites: list[Suite] = []
        self._pools: dict[PoolKey, Pool] = {}

    def add(self, record: Record) -> None:
        """Merge a record. If it is malformed, this raises an error and merges none of it."""
        host, system, suites = record["host"], record["system"], record.get("suites", ())
        drives = [summarise_drive(host, drive) for drive in record["drives"]]
        parts = [
            (
                pool_key,
                position,
                step,
                *drive_result_of(host, summary["id"], facts, repeats, step.get("options", "")),
            )
            for drive, summary in zip(record["drives"], drives, strict=True)
            for facts in [facts_of(summary, system)]
            for pool_key, (position, step, repeats) in _pool_keys(host, drive).items()
        ]
        if any(len(curve["xs"]) != len(curve["points"]) for suite in suites for curve in suite["curves"]):
            raise ValueError("a curve's x values do not match its points")
        left_out: list[LeftOutEntry] = [
            {"drive": each["drive"], "reason": each["reason"], "host": host} for each in record["left_out"]
        ]
        steps = (step for drive in record["drives"] for step in drive["steps"])
        gaps = list(suite_steps_absent(record)), list(steps_without_figures(record))
        self.suites += [suite for suite in suites if suite not in self.suites]
        self.hosts[host] = HostSummary(
            system,
            drives,
            record["settings"],
            left_out,
            record.get("ladder", []),
            [suite for suite in self.suites if suite in suites],  # The hosts share these.
            record.get("machine", ""),
            {step["name"]: point_of(step) for step in steps if step["status"] == "unsupported"},
            *gaps,
        )
        for pool_key, position, step, result, latencies, series in parts:
            pool = self._pools.get(pool_key)
            if not pool:
                pool = self._pools[pool_key] = _new_pool(pool_key, position, step)
            pool.position = min(pool.position, position)
            pool.total.add(latencies)
            pool.results.append(result)
            if series.ios:
                scores = {"highest p99": result.badness[0], "lowest IOPS": -result.figures.iops}
                pool.series.add(host, result.drive, series, scores)

    def absorb(self, other: Fleet) -> None:
        """Take over what was merged of other hosts."""
        self.suites += [suite for suite in other.suites if suite not in self.suites]
        self.hosts |= other.hosts
        self.unreadable |= other.unreadable
        for pool_key, theirs in other._pools.items():
            pool = self._pools.setdefault(pool_key, theirs)
            if pool is not theirs:
                pool.position = min(pool.position, theirs.position)
                pool.total.add(theirs.total.distribution())
                pool.results += theirs.results
                pool.series.absorb(theirs.series)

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

    def load_all(self, folder: RunFolder, hosts: Sequence[str]) -> dict[str, Loss]:
        """Add the stored records of these hosts, and return why each host that dropped out did so."""

        def load(batch: Sequence[str]) -> Fleet:
            part = Fleet()
            for host in batch:
                part.load(folder, host)
            return part

        for part in in_batches(load, [host for host in hosts if host not in self.hosts], HOSTS_A_BATCH, None, ""):
            self.absorb(part)
        losses: dict[str, Loss] = {}
        for host in hosts:
            try:
                if loss := folder.loss(host):
                    losses[host] = loss
            except (BenchError, OSError) as error:
                losses[host] = unreadable(describe(error))
        return losses | {host: unreadable(why) for host, why in self.unreadable.items()}

    def add_unless_damaged(self, record: Record, folder: RunFolder) -> None:
        try:
            self.add(record)
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            cause = f"{type(error).__name__}: {error}"
            self.unreadable[record["host"]] = f"its record in {folder.path} is damaged ({cause})"

    def drives(self) -> list[DriveSummary]:
        """Return every drive, in the order of the hosts' names."""
        return [drive for host in sorted(self.hosts) for drive in self.hosts[host].drives]

    def pools(self) -> list[Pool]:
        """Return the pools in the report's order, whatever order the records came in."""

        def order(pool_key: PoolKey) -> tuple[object, ...]:
            key, position = pool_key.key, self._pools[pool_key].position
            return key.model, not key.preconditioned, position, key.name, DIRECTION_ORDER.index(key.direction), pool_key

        for pool in self._pools.values():
            pool.results.sort(key=lambda result: (result.host, result.drive))
        return [self._pools[pool_key] for pool_key in sorted(self._pools, key=order)]

    def names_in_conflict(self) -> list[str]:
        """List the point names that stand for different workloads, as after a change between two calls."""
        meanings = {
            (pool_key.key.name, pool_key.key.model, pool_key.key.engine, pool_key.workload) for pool_key in self._pools
        }
        return sorted({kind[0] for kind, count in Counter(each[:-1] for each in meanings).items() if count > 1})


def _new_pool(pool_key: PoolKey, position: int, step: StepResult) -> Pool:
    return Pool(
        key=pool_key.key,
        whole=pool_key.whole,
        in_use=bool(pool_key.drive_in_use),
        foreign=pool_key.foreign,
        position=position,
        plain_name=step.get("plain_name", ""),
        point=point_of(step),
        rung=step.get("rung", ""),
        workload=cast(Measurement, step["measurement"])["workload"],
    )


def _pool_keys(host: str, record: DriveRecord) -> dict[PoolKey, tuple[int, StepResult, list[Repeat]]]:
    """Find the pools that a drive belongs in, each with the point's position in the plan, its step and its repeats."""
    drive = record["drive"]
    pool_keys: dict[PoolKey, tuple[int, StepResult, list[Repeat]]] = {}
    for position, step in enumerate(step for step in record["steps"] if is_point(step)):
        measured = step["measurement"]
        if not measured:
            continue
        workload = repr(sorted(measured["workload"].items()))
        mixed = is_mixed(measured["workload"]) or len(measured["directions"].keys() - {"sync"}) > 1
        for direction, sides in _sides(measured, mixed):
            how = measured["engine"], measured["completion"], measured["latency_kind"], measured["preconditioned"]
            key = RowKey(step["name"], direction, drive["model"], *how)
            is_whole = direction == "all" or not (mixed or direction == "sync")
            in_use = (host, drive["id"]) if record["in_use"] else ()
            pool_key = PoolKey(key, workload, is_whole, in_use, drive["kind"] == "foreign")
            pool_keys.setdefault(pool_key, (position, step, []))[2].append((measured, sides))
    return pool_keys


def _sides(measured: Measurement, mixed: bool) -> Iterator[tuple[DirectionName, list[Direction]]]:
    directions = measured["directions"]
    yield from ((name, [side]) for name, side in directions.items())
    if mixed and "all" not in directions:
        yield "all", [side for name, side in directions.items() if name != "sync"]
