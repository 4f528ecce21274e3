"""The load surface: which of a grid of read and write rates the drives reach, and within which latency."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...module_utils._common import units
from ...module_utils._model.metrics import Metric
from ...module_utils._model.plan import Suite
from ...module_utils._model.searches import RATE_MET
from ...module_utils._model.workload import Workload, is_mixed
from .._config.criteria import Limit, is_about
from .._stats.figures import label, shown_limit
from .drive_result import DriveResult
from .report_format import Answer, CurvePoint


class Ceiling(NamedTuple):
    metric: Metric
    most_ns: float


USUAL_CEILING = Ceiling("p99_ns", 1_000_000)


def ceilings_of(suite: Suite, model: str, limits: Sequence[Limit]) -> list[Ceiling]:
    """The latency limits on any of the suite's points. The answer applies each to all of them."""
    points = [name for curve in suite["curves"] for name in curve["points"]]
    found = (
        Ceiling(limit["metric"], limit["max"])
        for limit in limits
        if limit["max"] is not None and limit["metric"].endswith("_ns") and is_about(limit, model)
        if limit["direction"] in (None, "all", "read") and any(fnmatchcase(name, limit["point"]) for name in points)
    )
    return list(dict.fromkeys(found)) or [USUAL_CEILING]


def misses_its_load(workload: Workload, result: DriveResult) -> bool:
    """Whether random arrivals came faster than they were served. fio's latency then leaves out their wait."""
    is_a_load = workload.get("options", {}).get("rate_process") == "poisson" and not is_mixed(workload)
    return is_a_load and not _reaches(result, len(workload["depths"]) * (workload["rate_iops"] or 0))


def _reaches(result: DriveResult, iops: float) -> bool:
    return result.figures.iops >= RATE_MET * iops and not (result.writers and result.writers[1])


def add_outcome(point: CurvePoint, results: Sequence[DriveResult], ceilings: Sequence[Ceiling]) -> None:
    """A load counts only if every drive reached both rates. It holds if they all kept every limit too."""
    point["reached"] = all(_reaches(result, point["x"]) for result in results)
    point["holds"] = point["reached"] and all(
        0 < (result.figures.dependable(metric) or 0) <= most_ns for result in results for metric, most_ns in ceilings
    )


def highest_load(points: Sequence[CurvePoint], asked_xs: Sequence[int], ceilings: Sequence[Ceiling]) -> Answer:
    """For one rate of writes: the highest rate of reads that holds, along with all the lower ones."""
    drives, by_x, best = max(point["drives"] for point in points), {point["x"]: point for point in points}, None
    for x in sorted(asked_xs):
        if not (x in by_x and by_x[x]["holds"] and by_x[x]["drives"] == drives):
            break
        best = x
    written = points[0]["asked_bytes_per_s"]
    limits = " and ".join(f"{label(metric)} within {shown_limit(metric, most_ns)}" for metric, most_ns in ceilings)
    beside = f"with {units.size(written)}/s of writes" if written else "without writes"
    if best is None:
        text = f"{beside}, no tested read rate keeps {limits}"
    else:
        highest = " (the highest rate tried)" if best == max(asked_xs) else ""
        text = f"{beside}, every drive keeps {limits} up to {best:,} reads a second{highest}"
    return {"text": text, "most_read_iops": best, "asked_bytes_per_s": written}
