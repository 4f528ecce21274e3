"""Give each point the limits that may end it early."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ...module_utils._model.plan import Plan
from ...module_utils._model.searches import searched_steps
from ...module_utils._model.step import PointLimit, Step, pages, uses_spdk
from ...module_utils._model.step_kinds import is_point
from ...module_utils._model.workload import (
    directions_of,
    fio_options,
    has_bursts,
    has_writers,
    is_random,
    is_rate_limited,
    rows_of,
    syncs,
    verifies,
)
from .._config.criteria import Limit, is_about


def add_limits(plan: Plan, limits: Sequence[Limit]) -> None:
    """A point with repeats gets none, because its limits are about all of its repeats together."""
    searched, repeated = searched_steps(plan), {step["point"] for step in plan["steps"] if step["repeat"] > 1}
    for step in plan["steps"]:
        if step["name"] in searched or step["point"] in repeated or not _can_be_cut_up(step):
            continue
        own = [
            (limit, [each["drive"]["id"] for each in plan["targets"] if is_about(limit, each["drive"]["model"])])
            for limit in limits
            if fnmatchcase(step["point"], limit["point"])
        ]
        in_full = {drive for limit, drives in own if _needs_all_samples(limit, step) for drive in drives}
        if found := [
            each
            for limit, drives in own
            for each in _on_the_rows(limit, step, [drive for drive in drives if drive not in in_full])
            if each["drives"]
        ]:
            step["limits"] = found


def _needs_all_samples(limit: Limit, step: Step) -> bool:
    """A limit on the whole fleet is not decided by one drive, and a maximum is met only once the last I/O is done."""
    caps_the_slowest = limit["metric"] == "max_ns" and limit["max"] is not None
    return limit["scope"] == "fleet" or (caps_the_slowest and any(_on_the_rows(limit, step, [])))


def _can_be_cut_up(step: Step) -> bool:
    """Each segment is a new fio. A sequential job would go over the same blocks again, and so would a fixed seed."""
    workload, options = step["workload"], fio_options(step["workload"])
    is_plain = not (
        workload.get("to_size") or workload.get("as_written") or has_bursts(workload) or has_writers(workload)
    )
    repeats_itself = not is_random(workload) or verifies(workload) or options.get("randrepeat") or "randseed" in options
    ends_by_itself = "steadystate" in options or (is_rate_limited(workload) and step["ramp_s"])
    is_fios = is_point(step) and not (pages(step) or uses_spdk(step))
    return is_fios and is_plain and not (repeats_itself or ends_by_itself or step["rung"])


def _on_the_rows(limit: Limit, step: Step, drives: list[str]) -> Iterator[PointLimit]:
    """The same rows as in _analysis/checks.py."""
    workload, direction = step["workload"], limit["direction"]
    if direction is None or direction == "all":
        rows = [directions_of(workload)]
        if direction is None and syncs(workload) and limit["metric"].endswith("_ns"):
            rows.append(["sync"])
    else:
        rows = [[direction]] if direction in rows_of(workload) else []
    for directions in rows:
        yield PointLimit(
            drives=drives, directions=directions, metric=limit["metric"], min=limit["min"], max=limit["max"]
        )
