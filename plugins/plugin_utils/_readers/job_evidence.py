"""What a foreign job's output proves about its drive, its end and the jobs that ran with it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from ...module_utils._common.errors import BenchError
from .._config.option_values import time_us
from .foreign_workloads import covers_unlike_sections, options_of
from .jobs import SHORTEST_SHARE, Job, ToolRun

Phase = tuple[int, str, str]

SEVERAL_DEVICES = "several devices"
DEVICE_PATHS = ("/dev/", "\\\\.\\", "trtype=")
DEVICE_NAME = re.compile(r"(?<![a-z0-9])(nvme\d+(?:n\d+)?|sd[a-z]{1,2}|pmem\d+)(?![a-z0-9])", re.IGNORECASE)
NEXT_PROCESS = 8  # fio starts the jobs that run together one after the other, so their ids are this close.
MAY_BE_SEVERAL = "fio added up the jobs of a group, which may have been on several devices"
MAY_BE_IN_TURN = "the output does not show whether the jobs that were added up ran at the same time"
TAKEN_IN_TURN = "the output does not show whether its jobs ran at the same time, so the rates of {} are not added up"


def device_of(job: Job, run: ToolRun) -> str:
    """The job's drive. Files in a filesystem do not say which drive is under them, so they count as one."""
    filename = options_of(job).get("filename", "")
    if not filename.startswith(DEVICE_PATHS):
        return job.device or ("" if job.all_options else _device_in_name(job, run))
    is_a_list = filename.startswith("/dev/") and ":/dev/" in filename
    return SEVERAL_DEVICES if is_a_list or covers_unlike_sections(job) else filename


def _device_in_name(job: Job, run: ToolRun) -> str:
    """Without options, a run with a job for each drive shows only in the jobs' names."""
    found = DEVICE_NAME.search(job.name)
    is_for_each = found and len({other[1] for each in run.jobs if (other := DEVICE_NAME.search(each.name))}) > 1
    return found[1] if found and is_for_each else ""


def phases_of(jobs: Sequence[Job]) -> Iterator[Phase]:
    """Yield a key that jobs share if they began together. A group waits for the last, unless it only reports."""
    last: dict[str, tuple[int, int]] = {}
    for job in jobs:
        options = job.options or {}
        group, barrier = last.get(job.host, (job.group, job.group))
        waits = options.keys() & {"stonewall", "wait_for_previous"} or options.get("new_group", "0") == "0"
        if job.group != group and waits:
            barrier = job.group
        last[job.host] = job.group, barrier
        yield barrier, options.get("wait_for", ""), options.get("startdelay", "0")


def in_turn(jobs: Sequence[Job]) -> list[list[Job]]:
    """Split jobs of one workload and group where nothing suggests that they ran together. Text hides wait_for."""
    turns = [[jobs[0]]]
    for before, job in pairwise(jobs):
        is_apart = job.name != before.name and abs(job.process - before.process) > NEXT_PROCESS + (before.members or 1)
        if is_apart:
            turns.append([])
        turns[-1].append(job)
    return turns


def rate_doubt(jobs: Sequence[Job], device: str) -> str:
    """Why the sum of these jobs' rates may not be what one drive gave at one time."""
    if device == SEVERAL_DEVICES:
        return MAY_BE_SEVERAL
    is_unproven = len({job.name for job in jobs}) > 1 and not jobs[0].all_options
    return MAY_BE_IN_TURN if is_unproven else ""


def problem_of(job: Job, run: ToolRun) -> str:
    """Say why the job is left out. Empty if it counts."""
    if job.error:
        return job.error
    options, planned_s = options_of(job), 0.0
    with suppress(BenchError):
        planned_s = time_us(options.get("runtime", "0"), "runtime") / 1e6
    if run.interrupted and (job.runtime_s < planned_s if planned_s else _ran_to_the_end(job, run)):
        return "fio was interrupted"
    if not job.directions:
        return "fio was interrupted" if run.interrupted else "it completed no I/O"
    is_timed = options.get("time_based", "0") != "0" and not (job.is_steady or "steadystate" in options)
    if is_timed and job.runtime_s < SHORTEST_SHARE * planned_s and not _ends_together(run):
        return f"fio stopped after {job.runtime_s:g} of {planned_s:g} s"
    return ""


def _ends_together(run: ToolRun) -> bool:
    return any(name.startswith("exit") for job in run.jobs for name in job.options or ())


def _ran_to_the_end(job: Job, run: ToolRun) -> bool:
    """Whether it was still running when fio ended. A job of an earlier group was, if it ran as long as the last."""
    last = next((each for each in reversed(run.jobs) if each.host == job.host and each.directions), job)
    return job.group >= last.group or abs(job.runtime_s - last.runtime_s) <= 0.1 + 0.02 * last.runtime_s
