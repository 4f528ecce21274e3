"""The types that each reader returns: runs, their jobs, and each job's figures."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone

from ...module_utils._model.histogram import Histogram
from ...module_utils._model.record import Summary
from .._stats.distribution import gives_percentiles

SHORTEST_SHARE = 0.9  # Of its planned length. A job that is shorter was interrupted.


def time_of(text: str, form: str) -> float | None:
    """A tool's time stamp. One without a zone is taken for UTC."""
    with suppress(ValueError):
        return datetime.strptime(" ".join(text.split()), form).replace(tzinfo=timezone.utc).timestamp()
    return None


@dataclass
class Latency:
    """One kind of latency of one job and direction."""

    mean_ns: float
    histogram: Histogram | None
    summary: Summary | None

    @property
    def extent_ns(self) -> tuple[int, int]:
        """The least and the most that any of its I/Os may have taken."""
        if self.summary:
            return self.summary["min_ns"], self.summary["max_ns"] + self.summary["max_rounding_ns"]
        return (self.histogram.min_ns, self.histogram.max_ns) if self.histogram else (0, 0)

    @property
    def has_percentiles(self) -> bool:
        return bool(self.histogram or (self.summary and gives_percentiles(self.summary)))


@dataclass
class DirectionStats:
    """The figures of one job's reads, writes or trims."""

    iops: float
    bytes_per_s: int
    ios: int
    runtime_s: float
    latencies: dict[str, Latency]  # By kind: total, completion or access.


def sync_stats(latency: Latency, runtime_s: float) -> DirectionStats:
    """The figures of a job's syncs, for which fio gives only the latency."""
    count = latency.histogram.count if latency.histogram else latency.summary["count"] if latency.summary else 0
    return DirectionStats(count / max(runtime_s, 0.001), 0, count, runtime_s, {"total": latency})


@dataclass
class Job:
    """One row of the tool's output: a job, or several that it reports as one."""

    name: str
    group: int  # Jobs of one group ran at the same time.
    host: str = ""
    options: dict[str, str] | None = None  # Under fio's names. None if they are not known.
    all_options: bool = False  # Whether an option that is absent was really not set.
    members: int | None = None  # How many jobs it covers, if the output says.
    directions: dict[str, DirectionStats] = field(default_factory=dict)
    cpu_percent: float = 0
    error: str = ""
    device: str = ""  # Where the options do not say.
    syncs: DirectionStats | None = None  # Its calls of fsync() and fdatasync().
    elapsed_s: float = 0  # The sum over its jobs, if the output says.
    is_steady: bool = False  # fio's steadystate may have ended it.
    process: int = 0  # Its process id, if the output says.

    @property
    def runtime_s(self) -> float:
        return max((stats.runtime_s for stats in self.directions.values()), default=0)


@dataclass
class ToolRun:
    jobs: list[Job]
    version: str = ""
    printed_at: float | None = None
    interrupted: bool = False
    began_at: float | None = None  # If the output says that, and not when it was printed.

    @property
    def measured_at(self) -> float | None:
        """When it began, as far as that is known."""
        longest_s = max((job.runtime_s for job in self.jobs), default=0)
        return self.began_at or (self.printed_at and self.printed_at - longest_s)


@dataclass
class Reading:
    """What a reader found in one file."""

    runs: list[ToolRun] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)  # Parts of the file that should have been results.
