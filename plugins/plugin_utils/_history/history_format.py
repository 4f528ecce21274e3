"""The content of history.json. docs/history.schema.json describes the same."""

from __future__ import annotations

from typing import Literal, TypedDict

from ...module_utils._model.metrics import Metric
from .._analysis.report_format import Verdict
from .._stats.change_points import Kind

HISTORY_FORMAT = 1

# What has become of a change. Only `open` fails the job.
Status = Literal["open", "accepted", "recovered", "gone", "noted"]


class RunEntry(TypedDict):
    run_id: str
    started: str
    folder: str
    drives: int


class SkippedEntry(TypedDict):
    run_id: str
    reason: str


class ChangeEntry(TypedDict):
    host: str | None
    drive: str | None
    number: int | None  # The drive's place in `drives`.
    model: str
    point: str
    metric: Metric
    track: int  # Its place in `tracks`.
    kind: Kind
    since: str
    since_time: str
    until_time: str
    worse: bool
    status: Status
    before: float
    after: float
    ratio: float
    shared_by: int | None  # For the fleet, how many drives show it.
    beside: list[str]  # What else changed then.


class ErrorsEntry(TypedDict):
    host: str
    drive: str
    number: int
    counter: str
    since: str
    since_time: str
    until_time: str
    before: int
    after: int
    status: Status


class WearEntry(TypedDict):
    used_percent: int
    bytes_per_day: float | None
    percent_per_year: float | None
    worn_out_on: str | None


class Stay(TypedDict):
    host: str
    since: str


class DriveEntry(TypedDict):
    host: str
    drive: str
    model: str
    hosts: list[Stay]
    runs: int
    last_run: str
    is_gone: bool
    replaced_by: str | None
    is_judged: bool
    is_worse: bool
    suspect_points: list[str]
    restarted_points: list[str]
    has_figures: bool
    wear: WearEntry | None


class TrackEntry(TypedDict):
    point: str
    metric: Metric
    model: str
    engine: str
    completion: str
    preconditioning: str
    workload: int
    runs: int
    drives: int


class HistorySummary(TypedDict):
    format: int
    finished: str
    verdict: Verdict
    accepted_until: str | None
    runs: list[RunEntry]
    skipped: list[SkippedEntry]
    changes: list[ChangeEntry]
    errors: list[ErrorsEntry]
    drives: list[DriveEntry]
    tracks: list[TrackEntry]
