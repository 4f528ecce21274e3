"""One host's steps, in an order in which none spoils the state that a later one needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypedDict

from ...module_utils._common.errors import BenchError
from ...module_utils._model.drive import Drive, Target
from ...module_utils._model.plan import Search, Suite
from ...module_utils._model.step import Step, pages, span_bytes, uses_spdk, writes
from .._config.suites import Matrix
from .preconditioning import STEADY_SEARCH, Preconditioning, fill_level, format_step, layout_step

MOST_STEPS = 10_000


class PlannedSteps(TypedDict):
    """These fields of a plan."""

    steps: list[Step]
    searches: list[Search]
    suites: list[Suite]
    methods: dict[str, str]
    kept: list[str]


def plan_work(
    targets: list[Target], wanted: Preconditioning | None, matrix: Matrix, repeats: int = 1, rungs: Sequence[str] = ()
) -> PlannedSteps:
    """`wanted` is None if the precondition role takes no part."""
    if len(matrix.points) * repeats * max(len(rungs), 1) > MOST_STEPS:
        raise BenchError(f"With its repeats, this plan has more than {MOST_STEPS:,} steps.")
    work: PlannedSteps = {
        "steps": [],
        "searches": list(matrix.searches),
        "suites": matrix.suites,
        "methods": {},
        "kept": [],
    }
    how = wanted or Preconditioning()
    points = _in_order(matrix.points, how.fill_percent if how.method == "fill" else 100, repeats, rungs)
    paging, points = [point for point in points if pages(point)], [point for point in points if not pages(point)]
    steps: dict[str, Step] = {}
    for target in targets:
        drive = target["drive"]
        if drive["kind"] == "memory" or (paging and not points):
            continue
        method = how.method_for(drive)
        formats = target["erase"] and drive["kind"] == "nvme" and how.sector_bytes not in (None, drive["sector_bytes"])
        if wanted and not (points and all(point["stage"] for point in points)):
            work["methods"][drive["id"]] = method
        if how.method == "auto" and target["state"] == method and not formats:
            work["kept"].append(drive["id"])
        own = [format_step(how.sector_bytes)] if formats and how.sector_bytes else []
        for point in points:
            _check_fits(point, drive, own[0]["workload"]["bs_bytes"] if own else drive["sector_bytes"])
        own += _preparations(drive, [] if drive["id"] in work["kept"] else how.steps(method), points)
        for step in own + points:
            steps.setdefault(step["name"], {**step, "drives": []})["drives"].append(drive["id"])
    if any(step["kind"] == "round" for step in steps.values()):
        work["searches"].append(STEADY_SEARCH)
    memory = [target["drive"]["id"] for target in targets if target["drive"]["kind"] == "memory"]
    steps.update({point["name"]: {**point, "drives": memory, "span_percent": 100} for point in paging})
    kinds = ("format", "discard", "fill", "layout", "round", "point")
    work["steps"] = sorted(steps.values(), key=lambda step: (step["stage"], kinds.index(step["kind"])))
    return work


def _preparations(drive: Drive, method: list[Step], points: list[Step]) -> Iterator[Step]:
    stages = sorted({point["stage"] for point in points})
    steps = [step for stage in stages if stage for step in fill_level(f"fill{stage}", stage, stage)]
    if 0 in stages or not points:  # Else every point brings its own fill.
        steps += method or ([layout_step()] if points and drive["kind"] == "file" else [])
    # Discarding a file would give its blocks back to the filesystem.
    return (step for step in steps if not (step["kind"] == "discard" and drive["kind"] == "file"))


def _in_order(points: list[Step], filled_percent: int, repeats: int, rungs: Sequence[str]) -> list[Step]:
    """Reads see the drive as it was prepared. Sequential writes come last, since they undo flash's steady state."""
    groups: list[list[Step]] = [[], [], []]
    for point in points:
        groups[0 if not writes(point) else 1 if point["workload"]["rw"].startswith("rand") else 2].append(point)
    return [
        {
            **point,
            "name": point["name"] + (f"@{rung}" if rung else "") + (f"#{repeat}" if repeat > 1 else ""),
            "rung": rung,
            "span_percent": point["stage"] or filled_percent,  # Beyond the fill, reads would never reach the media.
        }
        for rung in rungs or [""]
        for group in groups
        for repeat in range(1, repeats + 1)
        for point in group
    ]


def _check_fits(point: Step, drive: Drive, sector_bytes: int) -> None:
    workload = point["workload"]
    if uses_spdk(point) and point["span_percent"] < 100:
        raise BenchError(f"{point['name']}: SPDK covers the whole drive, so precondition_method cannot be fill.")
    if workload["bs_bytes"] % sector_bytes and not point["strict"]:
        raise BenchError(f"{point['name']}: bs must be a multiple of {drive['id']}'s {sector_bytes}-byte sectors.")
    if workload["bs_bytes"] * max(len(workload["depths"]), workload.get("writers", 0)) > span_bytes(point, drive):
        raise BenchError(f"{point['name']}: {drive['id']} is too small for one block a job.")
