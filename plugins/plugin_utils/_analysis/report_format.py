"""The types of report.json. docs/report.schema.json explains the fields, and a test keeps the two in agreement.

The keys and their values are a public interface: add to them, and never rename one.
"""

from __future__ import annotations

from typing import Final, Literal, TypedDict, final

from ...module_utils._model.drive import Drive
from ...module_utils._model.metrics import Charted, DirectionName, Metric
from ...module_utils._model.record import Completion, LatencyKind, Status
from ...module_utils._model.setting_state import Outcome
from ...module_utils._model.steady_state import SteadyState
from ...module_utils._model.step_codes import StepCode
from ...module_utils._model.step_kinds import KindName
from .._config.criteria import Scope
from .._results.run_folder import FailOn
from .._stats.figures import FiguresEntry, LatencyEntry

REPORT_FORMAT: Final = 1

Verdict = Literal["pass", "incomplete", "fail"]
Severity = Literal["fail", "incomplete", "warning"]
CheckResult = Literal["pass", "fail", "undecided"]
ChangeResult = Literal["worse", "better", "no change", "undecided"]
EffectResult = Literal["worse", "better", "no measurable effect"]
AttentionKind = Literal["failed", "outlier", "regression", "out of limits"]

PASS: Final = "pass"
FAIL: Final = "fail"
UNDECIDED: Final = "undecided"
WORSE: Final = "worse"
BETTER: Final = "better"
NO_CHANGE: Final = "no change"
NO_EFFECT: Final = "no measurable effect"


class OfDrive(TypedDict):
    """The base of each entry that is about one drive."""

    host: str
    drive: str


# Findings


class FindingEntry(TypedDict):
    code: str
    severity: Severity
    host: str | None
    drive: str | None
    point: str | None
    message: str


class AttentionFinding(TypedDict):
    kind: AttentionKind
    text: str


class AttentionEntry(TypedDict):
    host: str | None  # None for a drive that several hosts name and none has.
    drive: str
    findings: list[AttentionFinding]
    leads: list[str]  # Possible causes.
    changes: list[str]


# Hosts and drives


class MissingHost(TypedDict):
    host: str
    reason: str


class HostCounts(TypedDict):
    expected: int
    reported: int
    missing: list[MissingHost]


class SettingEntry(Outcome):
    hosts: list[str]


class StepEntry(TypedDict):
    name: str
    kind: KindName
    status: Status
    code: StepCode
    note: str
    finished: str | None


class DriveSummary(Drive):
    """A drive's record without its measurements, before the drive is judged."""

    host: str
    written_bytes: int
    longest_rest_s: float | None
    steady: SteadyState | None
    rounds_write_amplification: list[float | None]
    in_use: list[str]
    smart_before: dict[str, int] | None
    smart_after: dict[str, int] | None
    governors: list[str]
    steps: list[StepEntry]


class DriveEntry(DriveSummary):
    verdict: Verdict


class LeftOutEntry(OfDrive):
    reason: str


# Rows


class DriveFigures(OfDrive, FiguresEntry):
    p99_ns: int | None


class GroupFigures(FiguresEntry):
    by: str
    value: str
    drives: int


class RepeatsEntry(TypedDict):
    runs: int
    variation: dict[Metric, float]


class SpreadEntry(TypedDict):
    drives: int
    least: float
    median: float
    most: float


class TailShare(OfDrive):
    io_share: float
    tail_share: float


class DeviationEntry(TypedDict):
    metric: Metric
    value: float
    usual: float


class OutlierEntry(OfDrive):
    reason: str
    times_worse: float
    findings: list[DeviationEntry]
    leads: list[str]  # Possible causes.


class RowEntry(FiguresEntry):
    name: str
    direction: DirectionName
    model: str
    engine: str
    completion: Completion
    latency_kind: LatencyKind
    preconditioned: bool
    title: str
    page_cache: bool
    foreign: bool
    covered_share: float | None
    drives: int
    equal_weights: LatencyEntry
    median: DriveFigures
    worst: DriveFigures
    repeats: RepeatsEntry | None
    tail_shares: list[TailShare]
    outliers: list[OutlierEntry]
    groups: list[GroupFigures]
    swap_ins: int | None
    write_amplification: SpreadEntry | None
    ended_early_drives: int
    cpu_limited_drives: int
    max_interrupts_per_io: float | None


class RowTables(TypedDict):
    """The part of a report that the latency table shows."""

    points: list[RowEntry]
    unpooled: list[RowEntry]


# Checks


class CheckOutcome(TypedDict):
    bounds: list[float] | None
    interval: list[int | None] | None
    result: CheckResult
    reason: str


class CheckEntry(CheckOutcome):
    source: str
    point: str
    direction: DirectionName | None
    metric: Metric
    min: float | None
    max: float | None
    scope: Scope
    for_model: str | None
    host: str | None
    drive: str | None
    model: str | None


# The baseline


class ComparedRow(TypedDict):
    title: str
    name: str
    direction: DirectionName
    model: str
    latency_kind: LatencyKind
    on_windows: bool


class _Change(ComparedRow):
    metric: Metric
    before: float
    now: float
    ratio: float
    paired: bool
    result: ChangeResult


@final
class PointChange(_Change):
    drives: int
    noise: float | None


@final
class DriveChange(_Change, OfDrive):
    pass


class HostChanges(OfDrive):
    changes: list[str]


class BaselineChanges(TypedDict):
    points: list[PointChange]
    drives: list[DriveChange]
    host_changes: list[HostChanges]
    not_compared: list[str]
    rows_only_before: list[str]
    drives_only_before: list[str]


class BaselineEntry(BaselineChanges):
    folder: str
    run_id: str
    started: str


# The ladder


class RungEntry(TypedDict):
    name: str
    remarks: list[str]


class _OfRung(TypedDict):
    rung: str
    point: str
    metric: Metric


class RungFigure(_OfRung):
    value: float
    completion: str  # Several are joined by "and".


class RungEffect(_OfRung):
    drives: int
    ratio: float
    p: float
    result: EffectResult


class LadderEntry(TypedDict):
    rungs: list[RungEntry]
    figures: list[RungFigure]
    effects: list[RungEffect]


# Suites

_CurveFigures = TypedDict(
    "_CurveFigures",
    {
        "iops": float | None,
        "bytes_per_s": float | None,
        "cpu_percent": float | None,
        "mean_ns": float | None,
        "max_ns": float | None,
        "p50_ns": float | None,
        "p90_ns": float | None,
        "p99_ns": float | None,
        "p99.9_ns": float | None,
        "p99.99_ns": float | None,
        "p99.999_ns": float | None,
        "p99.9999_ns": float | None,
        "p99.99999_ns": float | None,
        "writers_bytes_per_s": float,
        "bursts_ns": list[float],
        "asked_bytes_per_s": int,
        "reached": bool,
        "holds": bool,
    },
    total=False,
)


class CurvePoint(_CurveFigures):
    point: str
    x: int
    drives: int
    completion: str  # Several are joined by "and".


class CurveEntry(TypedDict):
    name: str
    points: list[CurvePoint]


class _AnswerFigures(TypedDict, total=False):
    """The figures that an answer's text states. Each kind of suite has its own."""

    peak_depth: int
    near_peak_depth: int
    peak_iops: float
    levelled_off: bool
    breaks_at_bytes_per_s: int | None
    most_bytes_per_s: int
    completion: Completion
    mean_ns: list[float]
    cpu_percent: list[float]
    median_ns: float
    longest_ns: int
    most_read_iops: int | None
    asked_bytes_per_s: int


class Answer(_AnswerFigures):
    text: str


class AnswerEntry(Answer):
    curve: str


class UnsupportedPoints(TypedDict):
    points: list[str]
    reason: str


class SuiteEntry(TypedDict):
    name: str
    model: str
    x: str
    y: list[Charted]
    direction: DirectionName
    curves: list[CurveEntry]
    answers: list[AnswerEntry]
    unsupported: list[UnsupportedPoints]


# Comparisons


class ComparedFigure(TypedDict):
    typical: float
    least: float
    most: float
    ratio: float | None
    interval: list[float] | None


class ComparedSide(TypedDict):
    name: str
    conditions: str
    drives: int
    figures: dict[Metric, ComparedFigure]


class ComparisonEntry(TypedDict):
    title: str
    by: str
    within: str | None
    sides: list[ComparedSide]


# SPDK beside the kernel


class EngineFigures(TypedDict):
    name: str
    engine: str
    completion: Completion
    iops: float
    mean_ns: float


class OverheadEntry(TypedDict):
    model: str
    drives: int
    overhead_ns: float
    spdk: EngineFigures
    kernel: EngineFigures


# The whole file


class ReportSummary(RowTables):
    format: int
    run_id: str
    started: str
    finished: str
    verdict: Verdict
    fail_on: FailOn
    accepting: bool
    failed_hosts: list[str]
    reasons: list[str]
    warnings: list[str]
    findings: list[FindingEntry]
    hosts: HostCounts
    attention: list[AttentionEntry]
    intervals_assume: str
    suites: list[SuiteEntry]
    comparisons: list[ComparisonEntry]
    overheads: list[OverheadEntry]
    ladder: LadderEntry | None
    checks: list[CheckEntry]
    baseline: BaselineEntry | None
    groups: dict[str, dict[str, str]]
    settings: list[SettingEntry]
    systems: dict[str, dict[str, object]]
    drives: list[DriveEntry]
    left_out: list[LeftOutEntry]
