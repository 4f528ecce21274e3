"""A step of a plan: one workload, on some drives, for some time."""

from __future__ import annotations

from typing import TypedDict

from .drive import Drive, Target
from .workload import MMAP, PMBENCH, SPDK, Workload


class _Step(TypedDict):
    name: str  # A point's; then @ and its rung in a ladder; then # and its number, if it is a repeat.
    kind: str  # format, discard, fill and round precondition; layout gives a scratch file its blocks; point measures.
    drives: list[str]
    workload: Workload
    ramp_s: float
    runtime_s: float
    stage: int  # The fill level that it needs or makes; 0 for the run's own preconditioning. They run in this order.
    span_percent: int  # How much of the drive it covers, from the start.
    strict: bool  # If the host cannot do exactly this, it is unsupported.
    optional: bool  # Only searches want it.
    unlikely: bool  # Searches usually end before it, so estimates leave it out.
    rung: str


class Step(_Step, total=False):
    names_hipri: bool  # It gives hipri itself. A plain point at depth 1 only prefers to poll.


def new_step(name: str, kind: str, workload: Workload, runtime_s: float = 0) -> Step:
    return {
        "name": name,
        "kind": kind,
        "drives": [],
        "workload": workload,
        "ramp_s": 0,
        "runtime_s": runtime_s,
        "stage": 0,
        "span_percent": 100,
        "strict": False,
        "optional": False,
        "unlikely": False,
        "rung": "",
    }


def without_repeat(step: Step) -> str:
    return step["name"].partition("#")[0]


def writes(step: Step) -> bool:
    return step["workload"]["read_percent"] < 100 or "writers" in step["workload"]


def pages(step: Step) -> bool:
    return step["workload"]["engine"] in (MMAP, PMBENCH)


def uses_spdk(step: Step) -> bool:
    return step["workload"]["engine"] == SPDK


def needs_consent(step: Step) -> bool:
    return writes(step) or uses_spdk(step) or bool(step["stage"])


def job_count(step: Step) -> int:
    return len(step["workload"]["depths"]) + step["workload"].get("writers", 0)


def span_bytes(step: Step, drive: Drive) -> int:
    share = step["span_percent"]
    return drive["size_bytes"] if share == 100 else drive["size_bytes"] * share // 100 // 4096 * 4096


def with_ramp(step: Step) -> float:
    """From what fio counts, which leaves out the ramp, to what the drive saw."""
    return 1 + step["ramp_s"] / (step["runtime_s"] or 1)


def may_run(step: Step, target: Target) -> bool:
    return target["drive"]["id"] in step["drives"] and (target["erase"] or not needs_consent(step))
