"""What a plan will cost in time and in wear, before any drive is tried."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from ...module_utils._common.errors import BenchError
from ...module_utils._drives.state import REFRESH_S
from ...module_utils._model.drive import Core, Drive, is_device, is_optane
from ...module_utils._model.durations import Pace, step_length_s
from ...module_utils._model.plan import Plan
from ...module_utils._model.step import Step, job_count, may_run, pages, pass_bytes, sized_for, writes
from ...module_utils._model.step_kinds import kind_of
from ...module_utils._model.workload import has_writers, is_random, writers_rate
from ...module_utils._runner.schedule import wave_length_s, waves

FASTEST_IO_S = 6e-6  # The quickest depth-1 figure published for Optane.
LANE_BYTES_PER_GT = 0.125e9
USUAL_LINK_BYTES_PER_S = 4e9
# The share of its link at which a fast drive writes. The P4800X reaches 0.6.
FAST_SHARE, RANDOM_FLASH_SHARE = 0.75, 0.25


class Estimate(TypedDict):
    length_s: float
    longest_s: float  # If every search runs to its limit.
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
    length_s = longest_s = plan["settle_s"] * max(len(plan["ladder"]), 1) + waiting_s
    written, skipped = dict.fromkeys(drives, 0.0), 0
    for step in plan["steps"]:
        allowed = [target["drive"] for target in plan["targets"] if may_run(step, target)]
        waiting = [drive for drive in allowed if step["name"] not in done[drive["id"]]]
        step_s = sum(wave_length_s(step, wave, {}) for wave in waves(cores, waiting, job_count(step)))
        longest_s += step_s
        if not step["unlikely"]:
            length_s += step_s
            skipped += len(step["drives"]) - len(allowed)
            for drive in waiting:
                written[drive["id"]] += _written_bytes(step, drive)
    return {
        "length_s": length_s,
        "longest_s": longest_s,
        "written_bytes": sum(written.values()),
        "drive_writes": {
            name: written[name] / drive["size_bytes"] for name, drive in drives.items() if is_device(drive)
        },
        "skipped_steps": skipped,
        "refreshing_s": refreshing_s,
    }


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
    if not step["runtime_s"]:
        return pass_bytes(step, drive)
    workload = step["workload"]
    link: dict[str, Any] = drive["link"]
    link_bytes_per_s = (link.get("speed_gt_per_s") or 0) * (link.get("width") or 0) * LANE_BYTES_PER_GT
    slow = is_random(workload) and not is_optane(drive)
    fastest = (link_bytes_per_s or USUAL_LINK_BYTES_PER_S) * (RANDOM_FLASH_SHARE if slow else FAST_SHARE)
    if has_writers(workload):
        return min(writers_rate(workload), fastest) * step_length_s(step, drive, Pace(fio_start_s=0))
    jobs, runtime_s = len(workload["depths"]), sized_for(step, drive)["runtime_s"]
    limits = [
        sum(workload["depths"]) * workload["bs_bytes"] / FASTEST_IO_S,
        fastest,
        jobs * (workload["rate_bytes_per_s"] or 0),
        jobs * (workload["rate_iops"] or 0) * workload["bs_bytes"],
    ]
    return min(filter(None, limits)) * (1 - workload["read_percent"] / 100) * (step["ramp_s"] + runtime_s)
