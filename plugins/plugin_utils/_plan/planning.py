"""One host's steps, in an order in which none spoils the state that a later one needs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict

from ...module_utils._common.errors import BenchError
from ...module_utils._model.drive import Drive, Target
from ...module_utils._model.plan import Search, Suite
from ...module_utils._model.regions import covered_bytes, regions_of
from ...module_utils._model.step import Step, members_of, pages, repeated, span_bytes, uses_spdk, writes
from ...module_utils._model.step_kinds import DISCARD, ROUND, RUNNING_ORDER, kind_of
from ...module_utils._model.workload import is_buffered, is_random, trims, verifies
from .._config.suites import Matrix
from .preconditioning import STEADY_SEARCH, Preconditioning, fill_level, format_step, layout_step, verify_step

MOST_STEPS = 10_000


class PlannedSteps(TypedDict):
    """The fields of a plan that say what runs."""

    steps: list[Step]
    searches: list[Search]
    suites: list[Suite]
    methods: dict[str, str]
    kept: list[str]


def plan_work(
    targets: list[Target], wanted: Preconditioning | None, matrix: Matrix, repeats: int = 1, rungs: Sequence[str] = ()
) -> PlannedSteps:
    """Give each target its preconditioning and its points. `wanted` is None if the precondition role takes no part."""
    if len(matrix.points) * repeats * max(len(rungs), 1) > MOST_STEPS:
        raise BenchError(f"With its repeats, this plan has more than {MOST_STEPS:,} steps.")
    how = wanted or Preconditioning()
    ordered = _in_order(matrix.points, how.fill_percent if how.method == "fill" else 100, repeats, rungs)
    paging, points = [point for point in ordered if pages(point)], [point for point in ordered if not pages(point)]
    memory = [target for target in targets if target["drive"]["kind"] == "memory"]
    drives = [] if paging and not points else [target for target in targets if target not in memory]
    steps = _merged(
        {target["drive"]["id"]: _steps_for(target, how, points) for target in drives}
        | {target["drive"]["id"]: [{**point, "span_percent": 100} for point in paging] for target in memory}
    )
    has_methods = wanted and _uses_the_method(points)
    return {
        "steps": steps,
        "searches": [*matrix.searches, *[STEADY_SEARCH] * (ROUND in map(kind_of, steps))],
        "suites": matrix.suites,
        "methods": {target["drive"]["id"]: how.method_for(target["drive"]) for target in drives if has_methods},
        "kept": [target["drive"]["id"] for target in drives if how.finds_state_kept(target)],
    }


def _steps_for(target: Target, how: Preconditioning, points: list[Step]) -> list[Step]:
    """One drive's steps. Raises if a point does not fit the drive."""
    drive, format_to = target["drive"], how.format_for(target)
    for point in (member for step in points for member in members_of(step)):
        _check_fits(point, drive, format_to or drive["sector_bytes"])
    method = [] if how.finds_state_kept(target) else how.steps(how.method_for(drive))
    first = [format_step(format_to)] if format_to else []
    return [*first, *[verify_step()] * how.verifies, *_preparations(drive, method, points), *points]


def _merged(steps_by_drive: Mapping[str, list[Step]]) -> list[Step]:
    """Each step once, with the drives that take it, in running order."""
    merged: dict[str, Step] = {}
    for drive, steps in steps_by_drive.items():
        for step in steps:
            merged.setdefault(step["name"], {**step, "drives": []})["drives"].append(drive)
    return sorted(merged.values(), key=lambda step: (step["stage"], RUNNING_ORDER.index(kind_of(step))))


def _uses_the_method(points: list[Step]) -> bool:
    """The preconditioning method is not needed if every point brings its own fill level."""
    return not points or not all(point["stage"] for point in points)


def _preparations(drive: Drive, method: list[Step], points: list[Step]) -> Iterator[Step]:
    levels = sorted({point["stage"] for point in points} - {0})
    steps = [step for level in levels for step in fill_level(f"fill{level}", level, level)]
    if _uses_the_method(points):
        steps += method or ([layout_step()] if points and drive["kind"] == "file" else [])
    # Discarding a file would give its blocks back to the filesystem.
    return (step for step in steps if not (kind_of(step) is DISCARD and drive["kind"] == "file"))


def _in_order(points: list[Step], filled_percent: int, repeats: int, rungs: Sequence[str]) -> list[Step]:
    """Order and repeat the points.

    Reads come first and see the drive as it was prepared. Sequential writes come late, since they undo flash's steady
    state. A job file's sections keep their order. Trims come last, since they undo any preconditioning.
    """
    groups: list[list[Step]] = [[], [], [], [], []]
    for point in points:
        groups[_group_of(point)].append(point)
    return [
        # Beyond the fill, reads would never reach the media.
        {**repeated(point, rung, repeat), "span_percent": point["stage"] or filled_percent}
        for rung in rungs or [""]
        for group in groups
        for repeat in range(1, repeats + 1)
        for point in group
    ]


def _group_of(point: Step) -> int:
    if "job_file" in point:
        return 3
    return 4 if trims(point["workload"]) else 0 if not writes(point) else 1 if is_random(point["workload"]) else 2


def _check_fits(point: Step, drive: Drive, sector_bytes: int) -> None:
    workload = point["workload"]
    if uses_spdk(point) and point["span_percent"] < 100:
        raise BenchError(f"{point['name']}: SPDK covers the whole drive, so precondition_method cannot be fill.")
    needs_sectors = not (point["strict"] or (is_buffered(workload) and not trims(workload)))
    if needs_sectors and workload.get("block_unit_bytes", workload["bs_bytes"]) % sector_bytes:
        raise BenchError(f"{point['name']}: bs must be a multiple of {drive['id']}'s {sector_bytes}-byte sectors.")
    regions, span = regions_of(workload, span_bytes(point, drive)), span_bytes(point, drive)
    writers_bytes = workload.get("writer_bs_bytes", workload["bs_bytes"]) * workload.get("writers", 0)
    if min(region.size_bytes for region in regions) < workload["bs_bytes"] or writers_bytes > span:
        limited = ", at the offset and size that the point has" if workload.get("options") else ""
        raise BenchError(f"{point['name']}: {drive['id']} is too small for one block per job{limited}.")
    if needs_sectors and any(region.offset_bytes % sector_bytes for region in regions):
        raise BenchError(f"{point['name']}: offset must be a multiple of {drive['id']}'s {sector_bytes}-byte sectors.")
    if verifies(workload) and covered_bytes(regions) < sum(region.size_bytes for region in regions):
        raise BenchError(
            f"{point['name']}: its jobs would overwrite each other's data. Make size at most offset_increment."
        )
