"""What a plan will cost in time and in wear, before any drive is tried."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TypedDict

from ...module_utils._common.errors import BenchError
from ...module_utils._drives.state import REFRESH_S
from ...module_utils._model.drive import Core, Drive, is_device, is_optane
from ...module_utils._model.durations import FASTEST_IO_S, Pace, fast_pace, most_bytes_per_s, slow_pace, step_length_s
from ...module_utils._model.plan import Plan
from ...module_utils._model.regions import bytes_to_size
from ...module_utils._model.step import (
    Step,
    is_pass,
    may_run,
    members_of,
    pages,
    pass_bytes,
    sized_for,
    span_bytes,
    writes,
)
from ...module_utils._model.step_kinds import kind_of
from ...module_utils._model.workload import directions_of, has_writers, is_rate_limited, writers_rate
from ...module_utils._runner.schedule import queue_of, total_length_s


class Estimate(TypedDict):
    length_s: float  # With fast drives, and searches of the usual length.
    longest_s: float  # With slow drives, and every search run to its limit.
    written_bytes: float
    drive_writes: dict[str, float]  # For each drive that is a device.
    skipped_steps: int
    refreshing_s: float  # What may be left of Optane's first three hours.


def estimate(plan: Plan, cores: list[Core], finished: Mapping[str, Sequence[str]], powered_s: float) -> Estimate:
    drives = {target["drive"]["id"]: target["drive"] for target in plan["targets"]}
    done = {name: set(finished.get(name, ())) for name in drives}
    heeded = plan["power_on"] != "ignore" and any(map(is_optane, drives.values()))
    refreshing_s = max(REFRESH_S - powered_s, 0) if heeded else 0
    waiting_s = refreshing_s if plan["power_on"] == "wait" else 0
    waiting_s += plan["settle_s"] * max(len(plan["ladder"]), 1)
    allowed = {
        target["drive"]["id"]: [step for step in plan["steps"] if may_run(step, target)] for target in plan["targets"]
    }
    left = {name: [step for step in steps if step["name"] not in done[name]] for name, steps in allowed.items()}
    usual = {name: list(filter(_is_usual, steps)) for name, steps in left.items()}
    fast = {name: fast_pace(drive) for name, drive in drives.items()}
    slow = {name: slow_pace(drive, fast[name]) for name, drive in drives.items()}

    def length_s(steps: Mapping[str, list[Step]], paces: Mapping[str, Pace]) -> float:
        queues = [queue_of(drive, steps[name]) for name, drive in drives.items()]
        return waiting_s + total_length_s(
            cores, plan["steps"], queues, lambda step, drive: step_length_s(step, drive, paces[drive["id"]])
        )

    written = {name: sum(_written_bytes(step, drive) for step in usual[name]) for name, drive in drives.items()}
    planned = sum(len(step["drives"]) for step in filter(_is_usual, plan["steps"]))
    return {
        "length_s": length_s(usual, fast),
        "longest_s": length_s(left, slow),
        "written_bytes": sum(written.values()),
        "drive_writes": {
            name: written[name] / drive["size_bytes"] for name, drive in drives.items() if is_device(drive)
        },
        "skipped_steps": planned - sum(_is_usual(step) for steps in allowed.values() for step in steps),
        "refreshing_s": refreshing_s,
    }


def _is_usual(step: Step) -> bool:
    return not step["unlikely"]


def check_wear(plan: Plan, found: Estimate) -> None:
    for name, drive_writes in found["drive_writes"].items():
        if drive_writes > plan["most_drive_writes"]:
            raise BenchError(
                f"This plan would write all of {name} about {drive_writes:,.1f} times, and nvmefleet_max_drive_writes "
                f"is {plan['most_drive_writes']:g}. Raise that, or choose fewer or shorter points that write."
            )


def _written_bytes(step: Step, drive: Drive) -> float:
    if not writes(step) or pages(step) or not kind_of(step).moves_data:
        return 0
    if is_pass(step):
        return pass_bytes(step, drive)
    pace = fast_pace(drive)._replace(fio_start_s=0)
    fastest = max(pace.bytes_per_s(member["workload"]) for member in members_of(step))
    most_bytes = fastest * step_length_s(step, drive, pace)
    if has_writers(step["workload"]):
        return most_bytes * min(writers_rate(step["workload"]) / fastest, 1)
    return min(sum(_written_by_member(member, drive, pace) for member in members_of(step)), most_bytes)


def _written_by_member(step: Step, drive: Drive, pace: Pace) -> float:
    workload, runtime_s = step["workload"], sized_for(step, drive)["runtime_s"]
    if "write" not in directions_of(workload):
        return 0
    # The mix is one of I/Os. If their sizes differ, nearly all bytes may be written ones.
    share = 1 if "block_unit_bytes" in workload else 1 - workload["read_percent"] / 100
    own = most_bytes_per_s(workload, "write", FASTEST_IO_S)
    bytes_per_s = min(own if is_rate_limited(workload) else own * share, pace.bytes_per_s(workload) * share)
    in_time = bytes_per_s * (step["ramp_s"] + runtime_s) if runtime_s else math.inf
    return (
        min(in_time, share * bytes_to_size(workload, span_bytes(step, drive))) if workload.get("to_size") else in_time
    )
