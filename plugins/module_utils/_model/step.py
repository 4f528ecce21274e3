"""A step of a plan: one workload, on some drives, for some time."""

from __future__ import annotations

from typing import TypedDict

from .drive import Drive, Target
from .metrics import DirectionName, Metric
from .step_kinds import KindName, StepKind, is_point
from .workload import SPDK, Workload, has_writers, is_paging


class PointLimit(TypedDict):
    drives: list[str]
    directions: list[DirectionName]  # The I/Os that it is about, together.
    metric: Metric
    min: float | None
    max: float | None


class _Step(TypedDict):
    name: str  # Unique in a plan, and the name of the step's folder on the host: see repeated().
    point: str  # The name without the rung and the repeat. Preconditioning steps have one too.
    rung: str  # The rung of the ladder on which it runs, if any.
    repeat: int  # Counts from 1.
    kind: KindName
    drives: list[str]
    workload: Workload
    ramp_s: float
    runtime_s: float  # 0 for a pass, and for a point that only its size ends.
    stage: int  # The fill level that it needs or makes; 0 for the run's own preconditioning. They run in this order.
    span_percent: int  # How much of the drive it covers, from the start.
    strict: bool  # If the host cannot do exactly this, it is unsupported.
    optional: bool  # Only a search needs it, and the search may end before it.
    unlikely: bool  # Searches usually end before it, so estimates leave it out.


class Step(_Step, total=False):
    names_hipri: bool  # The user gave hipri. A plain point at depth 1 only prefers to poll.
    random_percent: int  # It writes this much of its span, at uniformly random offsets, and not every block once.
    scales: bool  # Its runtime is for each TB of a drive that has more than one.
    parts: int  # A pass in random order is cut into this many, because fio cannot begin in the middle of one.
    spare_percent: int  # It is fio's sprandom, for flash with this much spare area.
    job_file: str  # The name of the job file that it is from.
    beside: list[Step]  # The unlike jobs of that file that run with it, in one fio. Each has a result of its own.
    limits: list[PointLimit]  # On a drive that has any of them, it ends once they are all decided.
    # The runner adds these:
    done_bytes: int  # How much of the pass earlier attempts have done.
    report_every_s: float  # How often fio saves its figures so far.
    overtime_s: float  # A round may go on for this much longer, until the runner ends it.


def new_step(name: str, kind: StepKind, workload: Workload, runtime_s: float = 0) -> Step:
    return {
        "name": name,
        "point": name,
        "rung": "",
        "repeat": 1,
        "kind": kind.name,
        "drives": [],
        "workload": workload,
        "ramp_s": 0,
        "runtime_s": runtime_s,
        "stage": 0,
        "span_percent": 100,
        "strict": False,
        "optional": False,
        "unlikely": False,
    }


def repeated(point: Step, rung: str, repeat: int) -> Step:
    """One run of a point, named as in `randread-4k-qd1@turbo#2`."""
    step: Step = {**point, "rung": rung, "repeat": repeat}
    step["name"] = result_name(step) + (f"#{repeat}" if repeat > 1 else "")
    if "beside" in step:
        step["beside"] = [repeated(other, rung, repeat) for other in step["beside"]]
    return step


def members_of(step: Step) -> list[Step]:
    """The step, and those that run beside it on the same drives and span."""
    others: list[Step] = [
        {**other, "drives": step["drives"], "span_percent": step["span_percent"]} for other in step.get("beside", ())
    ]
    return [step, *others]


def workloads_of(step: Step) -> list[Workload]:
    return [step["workload"], *(other["workload"] for other in step.get("beside", ()))]


def is_pass(step: Step) -> bool:
    """Whether it prepares a drive by going over it, and measures nothing."""
    return not (step["runtime_s"] or is_point(step))


def result_name(step: Step) -> str:
    """The step's name in records and reports. Its repeats share it."""
    return f"{step['point']}@{step['rung']}" if step["rung"] else step["point"]


def writes(step: Step) -> bool:
    """Whether it changes the drive's contents. A trim does."""
    return any(workload["read_percent"] < 100 or has_writers(workload) for workload in workloads_of(step))


def pages(step: Step) -> bool:
    return is_paging(step["workload"])


def uses_spdk(step: Step) -> bool:
    return step["workload"]["engine"] == SPDK


def needs_consent(step: Step) -> bool:
    return writes(step) or uses_spdk(step) or bool(step["stage"])


def job_count(step: Step) -> int:
    return sum(len(workload["depths"]) + workload.get("writers", 0) for workload in workloads_of(step))


def span_bytes(step: Step, drive: Drive) -> int:
    percent = step["span_percent"]
    return drive["size_bytes"] if percent == 100 else drive["size_bytes"] * percent // 100 // 4096 * 4096


def pass_bytes(step: Step, drive: Drive) -> int:
    """What a pass moves. Each of its jobs moves a whole number of blocks."""
    if "random_percent" not in step:
        return span_bytes(step, drive) * (100 + step.get("spare_percent", 0)) // 100
    unit_bytes = step["workload"]["bs_bytes"] * job_count(step)
    return -(-span_bytes(step, drive) * step["random_percent"] // (100 * unit_bytes)) * unit_bytes


def ages_flash(step: Step) -> bool:
    """Whether it is one of the passes that count as the random writes before the rounds."""
    return "random_percent" in step or "spare_percent" in step


def sized_for(step: Step, drive: Drive) -> Step:
    """The step with the runtime that it has on this drive."""
    if not step.get("scales"):
        return step
    return {**step, "runtime_s": step["runtime_s"] * max(drive["size_bytes"] / 1e12, 1), "scales": False}


def with_ramp(step: Step, runtime_s: float = 0) -> float:
    """The factor from what a tool counts, which leaves out the ramp, to what the drive saw."""
    return 1 + step["ramp_s"] / (runtime_s or step["runtime_s"] or 1)


def may_run(step: Step, target: Target) -> bool:
    """Whether the step is for this drive, and has the consent that it needs."""
    return target["drive"]["id"] in step["drives"] and (target["erase"] or not needs_consent(step))
