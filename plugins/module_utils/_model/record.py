"""The record: what one host measured. See docs/report.md."""

from __future__ import annotations

from typing import Any, Literal, TypedDict, cast

from .drive import Drive
from .metrics import DirectionName
from .plan import Rung, Suite
from .setting_state import Outcome
from .step import Step, result_name
from .step_codes import SKIP_NOTES, SkipCode, StepCode
from .step_kinds import KindName
from .workload import Workload

RECORD_FORMAT = 2

Status = Literal["done", "failed", "skipped", "unsupported"]
Completion = Literal["polled", "hybrid", "interrupt", "unknown"]
LatencyKind = Literal["total", "completion", "access", "none"]


class Latencies(TypedDict):
    """A packed histogram."""

    count: int
    min_ns: int
    max_ns: int
    total_ns: int
    first_bin: int
    bins: str


class _Summary(TypedDict):
    count: int
    min_ns: int
    max_ns: int
    max_rounding_ns: int  # How much higher the true maximum may be.
    total_ns: int
    known: list[list[float]]  # Each a percentage, from 0 to 100, and the least and most ns that its figure stands for.


class Summary(_Summary, total=False):
    """What a source without fio's histogram says of one job's latencies."""

    bins: str  # A histogram with edges of its own, packed: each bin's least ns, most ns and count.
    half_step_ns: int  # Each figure was rounded to the nearest step, and so may be this much lower or higher.


class _Direction(TypedDict):
    iops: float
    bytes_per_s: int
    latency: Latencies | None
    series: dict[str, str]  # Packed, one value a second: iops and mean_ns.


class Direction(_Direction, total=False):
    summaries: list[Summary]
    total_latency: list[float]  # Beside a source's completion latency: the least, the mean and the most ns.


class _Measurement(TypedDict):
    workload: Workload
    engine: str
    completion: Completion
    latency_kind: LatencyKind
    preconditioned: bool
    runtime_s: float
    cpus: list[int]
    cpu_limited: bool
    cpu_percent: float
    interrupts_per_io: float | None
    governor: list[str]  # Before and after.
    directions: dict[DirectionName, Direction]


class ExtraFigures(TypedDict, total=False):
    """What only some kinds of workload measure."""

    writers_bytes_per_s: int  # What they reached together.
    bursts_ns: list[int]
    swap_ins: int
    write_amplification: float  # From the OCP log.
    covered_bytes: int  # How much of the drive its jobs could reach, if its options set that.
    verified_bytes: int  # Read back and found right.
    planned_s: float  # It ended before this runtime, because its limits were decided.
    page_cache: bool  # Another tool's file shows that its I/O was buffered.
    rate_doubt: str  # Why the rates in such a file may not be those of one drive at one time.


class Measurement(_Measurement, ExtraFigures):
    pass


class _StepResult(TypedDict):
    name: str
    kind: KindName
    status: Status
    code: StepCode
    note: str
    finished: str | None
    measurement: Measurement | None


class StepResult(_StepResult, total=False):
    written_bytes: int
    random_iops: float  # Of the random writes that come before the rounds.
    rest_s: float  # For how long a flash drive had been idle before this point or round.
    point: str  # In a ladder, the two parts of its name.
    rung: str
    plain_name: str  # A foreign point's, before options were added to tell it from another.
    options: str  # Those of its options that shape it.
    beside: list[dict[str, Any]]  # Only on the host: the results of the steps that ran beside it.


class _DriveRecord(TypedDict):
    drive: Drive
    in_use: list[str]
    smart_before: dict[str, int] | None
    smart_after: dict[str, int] | None
    steps: list[StepResult]


class DriveRecord(_DriveRecord, total=False):
    unfinished_bytes: int  # Written by attempts that no step's result accounts for.


class _Record(TypedDict):
    format: int
    host: str
    run_id: str
    system: dict[str, Any]
    settings: list[Outcome]
    left_out: list[dict[str, str]]
    drives: list[DriveRecord]


class Record(_Record, total=False):
    machine: str  # The same for two inventory names of one machine.
    suites: list[Suite]
    ladder: list[Rung]


def runner_died(cause: str | None) -> str:
    return f"the runner died ({cause or 'it was killed, or the host went down'})"


def new_result(
    step: Step, status: Status, note: str, finished: str | None = None, code: StepCode | None = None
) -> StepResult:
    result: StepResult = {
        "name": result_name(step),
        "kind": step["kind"],
        "status": status,
        "code": code or status,
        "note": note,
        "finished": finished,
        "measurement": None,
    }
    if step["rung"]:
        result["point"], result["rung"] = step["point"], step["rung"]
    return result


def skipped_result(step: Step, code: SkipCode, finished: str | None = None) -> StepResult:
    return new_result(step, "skipped", SKIP_NOTES[code], finished, code)


def is_finished(result: StepResult) -> bool:
    """Whether the step is not to run again. A drive that once returned wrong data gets no second try."""
    return result["status"] in ("done", "unsupported") or result["code"] == "wrong_data"


def with_those_beside(step: Step, result: StepResult) -> list[StepResult]:
    """A result for each member of the step. If it has no figures, they all ended as it did."""
    own = cast(StepResult, {name: value for name, value in result.items() if name != "beside"})
    others = cast("list[StepResult]", result.get("beside")) or [
        new_result(other, result["status"], result["note"], result["finished"], result["code"])
        for other in step.get("beside", ())
    ]
    return [own, *others]


def point_of(result: StepResult) -> str:
    """The step's name without the ladder's rung."""
    return result.get("point", result["name"])
