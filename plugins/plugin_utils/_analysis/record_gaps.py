"""Find what a record lacks, judged by itself. This must happen during the merge, which drops its histograms."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._model.record import Direction, DriveRecord, Latencies, Measurement, Record, Summary
from ...module_utils._model.searches import steps_wanted
from ...module_utils._model.step_kinds import is_point
from ...module_utils._model.workload import rows_of
from .._config.suites import AXES

DriveStep = tuple[str, str]  # A drive's id and a step's name.


def suite_steps_absent(record: Record) -> Iterator[DriveStep]:
    """Yield the points that the record's own suites call for, and that have no result."""
    for drive in record["drives"]:
        yield from ((drive["drive"]["id"], name) for name in _absent_from_its_suites(record, drive))


def steps_without_figures(record: Record) -> Iterator[DriveStep]:
    """Yield the finished points whose figures are missing or impossible."""
    for drive in record["drives"]:
        for step in drive["steps"]:
            if (
                is_point(step)
                and step["code"] in ("done", "controller_reset")
                and not _is_whole(step["measurement"], drive)
            ):
                yield drive["drive"]["id"], step["name"]


def _absent_from_its_suites(record: Record, drive: DriveRecord) -> Iterator[str]:
    """Yield the suites' points that one drive lacks.

    Paging points belong to the memory, and all others to the drives. A search needs points until its rule is met.
    """
    measured = {step["name"]: step["measurement"] for step in reversed(drive["steps"])}
    pages = drive["drive"]["kind"] == "memory"
    others = (other for other in record["drives"] if (other["drive"]["kind"] == "memory") != pages)
    accounted_for = measured.keys() | {step["name"] for other in others for step in other["steps"]}
    for suite in record.get("suites", ()):
        for curve in suite["curves"]:
            names = curve["points"]
            if suite["stop_early"]:
                names = steps_wanted({"rule": AXES[suite["x"]].rule, "steps": names}, measured)
            yield from (name for name in names if name not in accounted_for)


def _is_whole(measured: Measurement | None, drive: DriveRecord) -> bool:
    if not (measured and measured["directions"]):
        return False
    if drive["drive"]["kind"] == "foreign":  # Its reader has said what the file lacks.
        return True
    directions, workload = measured["directions"], measured["workload"]
    is_there = "all" in directions or directions.keys() >= set(rows_of(workload))
    return is_there and all(_has_figures(side, name != "sync") for name, side in directions.items())


def _has_figures(side: Direction, moves_data: bool) -> bool:
    latencies: list[Latencies | Summary] = [*filter(None, [side["latency"]]), *side.get("summaries", ())]
    return bool(side["iops"] and (side["bytes_per_s"] or not moves_data) and latencies) and all(
        each["count"] and each["total_ns"] and _mean_is_possible(each["total_ns"] / each["count"], each)
        for each in latencies
    )


def _mean_is_possible(mean_ns: float, latencies: Latencies | Summary) -> bool:
    """Tell whether the mean lies between the minimum and the maximum. Tools round these, DiskSpd to 1 us."""
    return 0.99 * latencies["min_ns"] - 1000 <= mean_ns <= 1.01 * latencies["max_ns"] + 1000
