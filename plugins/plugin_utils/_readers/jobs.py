"""The types that each reader returns: runs, their jobs, and each job's figures."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...module_utils._model.histogram import Histogram
from ...module_utils._model.record import Summary
from .._stats.distribution import gives_percentiles

SHORTEST_SHARE = 0.9  # Of its planned length. A job that is shorter was interrupted.


@dataclass
class Latency:
    """One kind of latency of one job and direction."""

    mean_ns: float
    histogram: Histogram | None
    summary: Summary | None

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

    @property
    def runtime_s(self) -> float:
        return max((stats.runtime_s for stats in self.directions.values()), default=0)


@dataclass
class ToolRun:
    jobs: list[Job]
    version: str = ""
    printed_at: float | None = None
    interrupted: bool = False


@dataclass
class Reading:
    """What a reader found in one file."""

    runs: list[ToolRun] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)  # Parts of the file that should have been results.
