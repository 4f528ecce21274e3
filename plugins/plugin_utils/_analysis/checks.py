"""Check drives, and the fleet, against one limit. A limit is an entry of a spec or of fleet_report_limits."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ...module_utils._model.step_kinds import is_point
from .._config.criteria import Limit, is_about
from .._stats.figures import Figures, label, shown, shown_limit, whole_interval
from .drive_result import DriveResult
from .findings import Code, Finding
from .host_effects import AffectedPeers, HostEffect, could_explain, host_effects_on, times_outside
from .load_surface import misses_its_load
from .outliers import least_ratio
from .report_format import FAIL, PASS, UNDECIDED, CheckEntry, CheckOutcome, CheckResult, DriveSummary
from .rows import Row, pooled_figures
from .source_doubts import with_doubts

LOAD_NOT_REACHED = "the load was not reached, so the latency was measured under a lighter load"
UNEVEN_RUNS = "some of the merged runs ended early, so their latencies count too little"
NOT_RUN: CheckOutcome = {"bounds": None, "interval": None, "result": UNDECIDED, "reason": "the point was not run"}


def describe_check(check: CheckEntry) -> str:
    """Describe a check's limit, without the drive or the result."""
    return f"{check['point']} {_requirement(check)}"


def _requirement(check: CheckEntry) -> str:
    metric = check["metric"]
    limits = [
        f"{words} {shown_limit(metric, end)}"
        for end, words in ((check["min"], "at least"), (check["max"], "at most"))
        if end is not None
    ]
    words = [check["direction"], "fleet" if check["scope"] == "fleet" else None, label(metric), " and ".join(limits)]
    return " ".join(filter(None, words)) + (f" for {check['for_model']}" if check["for_model"] else "")


def checks_of(
    limit: Limit, rows: Sequence[Row], drives: Sequence[DriveSummary], fleet_times_larger: float
) -> Iterator[CheckEntry]:
    """Yield a limit's checks: one for each drive and row, or for each model with the scope fleet. There may be none."""
    hosts = set(limit["hosts"])
    judged: set[tuple[str, str]] = set()
    together: dict[tuple[str, ...], list[tuple[Row, DriveResult]]] = {}
    for row in (row for row in rows if applies_to(limit, row)):
        key, peers = row.pool.key, functools.cache(functools.partial(AffectedPeers, limit, row))
        for result in (result for result in row.pool.results if result.host in hosts):
            judged.add((result.host, result.drive))
            if limit["scope"] == "drive":
                outcome = with_doubts(limit, _judge_drive(limit, row, result, peers), [result])
                yield _check(as_applied(limit, row), key.name, outcome, key.model, result.host, result.drive)
            else:  # Rates add up over a point's rows. Latencies are pooled only within one.
                apart = map(str, key) if limit["metric"].endswith("_ns") else ()
                together.setdefault((key.name, key.model, *apart), []).append((row, result))
    for (point, model, *_rest), members in together.items():
        yield _check(
            as_applied(limit, members[0][0]), point, _judge_together(limit, members, fleet_times_larger), model
        )
    not_run = [
        (point, drive)
        for drive in drives
        if drive["host"] in hosts and is_about(limit, drive["model"])
        for point in _not_run(limit, drive, (drive["host"], drive["id"]) in judged)
    ]
    if limit["scope"] == "drive":
        yield from (_check(limit, point, NOT_RUN, each["model"], each["host"], each["id"]) for point, each in not_run)
    else:
        yield from (_check(limit, point, NOT_RUN) for point in dict.fromkeys(point for point, _drive in not_run))


def applies_to(limit: Limit, row: Row) -> bool:
    key = row.pool.key
    direction = row.pool.whole if limit["direction"] in (None, "all") else key.direction == limit["direction"]
    # A limit on latency is also about the syncs, which is what a synchronous writer waits for.
    direction |= key.direction == "sync" and limit["direction"] is None and limit["metric"].endswith("_ns")
    names = key.name, row.pool.plain_name or key.name
    return direction and is_about(limit, key.model) and any(fnmatchcase(name, limit["point"]) for name in names)


def as_applied(limit: Limit, row: Row) -> Limit:
    """The limit as its check on this row names it."""
    return {**limit, "direction": "sync"} if row.pool.key.direction == "sync" else limit


def _not_run(limit: Limit, drive: DriveSummary, judged: bool) -> list[str]:
    """List the limit's points that a drive did not run. A spec's point counts even if it was not planned."""
    planned = [step for step in drive["steps"] if is_point(step) and fnmatchcase(step["name"], limit["point"])]
    undone = {step["name"] for step in planned} - {step["name"] for step in planned if step["status"] == "done"}
    return sorted(undone) or ([limit["point"]] if limit["of_spec"] and not judged else [])


def _check(
    limit: Limit,
    point: str,
    outcome: CheckOutcome,
    model: str | None = None,
    host: str | None = None,
    drive: str | None = None,
) -> CheckEntry:
    return {
        "source": limit["source"],
        "point": point,
        "direction": limit["direction"],
        "metric": limit["metric"],
        "min": limit["min"],
        "max": limit["max"],
        "scope": limit["scope"],
        "for_model": limit["model"],
        "host": host,
        "drive": drive,
        "model": model,
        **outcome,
    }


def _judge_drive(limit: Limit, row: Row, result: DriveResult, peers: Callable[[], AffectedPeers]) -> CheckOutcome:
    outcome = _judge(limit, result.figures)
    # If each run alone has the same result, so has every weighting of them.
    if _is_skewed(limit, result) and any(_judge(limit, run)["result"] != outcome["result"] for run in result.runs):
        return {**outcome, "result": UNDECIDED, "reason": UNEVEN_RUNS}
    if outcome["result"] == FAIL:
        effects = host_effects_on(limit, row, result)
        if could_explain(effects, limit, result.figures) and not peers().disprove(effects, result.figures):
            return _undecided_miss(outcome, effects[0].reason)
    if outcome["result"] != PASS:
        return outcome
    if limit["metric"].endswith("_ns") and row.pool.whole and misses_its_load(row.pool.workload, result):
        return {**outcome, "result": UNDECIDED, "reason": LOAD_NOT_REACHED}
    values = [value for run in result.runs if (value := run.dependable(limit["metric"]))]
    disagree = values and max(values) > least_ratio(limit["metric"]) * min(values)
    if disagree and any(_judge(limit, run)["result"] == FAIL for run in result.runs):
        return {**outcome, "result": UNDECIDED, "reason": "its runs disagree, and not all of them meet the limit"}
    key = row.pool.key
    if key.latency_kind == "completion" and key.direction != "sync" and limit["metric"].endswith("_ns"):
        outcome["reason"] = outcome["reason"] or "judged on completion latency, without submission time"
    return outcome


def _judge_together(
    limit: Limit, members: Sequence[tuple[Row, DriveResult]], fleet_times_larger: float
) -> CheckOutcome:
    """Judge drives as one. A miss is undecided only if the drives without a host effect would meet the limit."""
    pooled = pooled_figures([result for _row, result in members])
    outcome = with_doubts(limit, _judge(limit, pooled), [result for _row, result in members])
    if any(_is_skewed(limit, result) for _row, result in members):
        return {**outcome, "result": UNDECIDED, "reason": UNEVEN_RUNS}
    is_short = any(row.pool.whole and misses_its_load(row.pool.workload, result) for row, result in members)
    if outcome["result"] == PASS and limit["metric"].endswith("_ns") and is_short:
        return {**outcome, "result": UNDECIDED, "reason": LOAD_NOT_REACHED}
    is_a_sum, absence = (
        not limit["metric"].endswith("_ns"),
        HostEffect("some hosts are missing from the sum", fleet_times_larger),
    )
    if outcome["result"] == FAIL and is_a_sum and could_explain([absence], limit, pooled):
        return _undecided_miss(outcome, absence.reason)
    effects = [host_effects_on(limit, row, result) for row, result in members]
    best = max(effects, key=lambda own: math.prod(each.ratio for each in own))
    if outcome["result"] != FAIL or not could_explain(best, limit, pooled):
        return outcome
    if others := [result for (_row, result), own in zip(members, effects, strict=True) if not own]:
        figures, scale = pooled_figures(others), len(members) / len(others)
        as_many = replace(figures, iops=figures.iops * scale, bytes_per_s=round(figures.bytes_per_s * scale))
        if _judge(limit, as_many)["result"] == FAIL:
            return outcome
    return _undecided_miss(outcome, best[0].reason)


def _is_skewed(limit: Limit, result: DriveResult) -> bool:
    """Tell whether the limit's figure gives too little weight to a run that ended early."""
    return result.has_uneven_runs and limit["metric"].endswith("_ns") and limit["metric"] != "max_ns"


def _undecided_miss(outcome: CheckOutcome, reason: str) -> CheckOutcome:
    return {**outcome, "result": UNDECIDED, "reason": f"missed, but {reason}"}


def _judge(limit: Limit, figures: Figures) -> CheckOutcome:
    bounds, interval = figures.bounds(limit["metric"]), figures.interval(limit["metric"])
    least, most = limit["min"] or 0, float("inf") if limit["max"] is None else limit["max"]

    def within(ends: Sequence[float]) -> bool:
        return least <= ends[0] and ends[1] <= most

    def outside(ends: Sequence[float]) -> bool:
        return ends[1] < least or ends[0] > most

    result: CheckResult
    if bounds is None:
        result, reason = UNDECIDED, "the source does not give this figure"
    elif interval and not figures.enough_for(limit["metric"]) and not outside(interval):
        result, reason = UNDECIDED, "too few samples"
    elif within(bounds) or outside(bounds):
        close = figures.exact and interval and not (within(interval) or outside(interval))
        result, reason = PASS if within(bounds) else FAIL, "the limit lies within the 95% interval" if close else ""
    else:
        result, reason = UNDECIDED, "the source has no histogram, and its bounds lie on both sides of the limit"
    return {
        "bounds": list(bounds) if bounds else None,
        "interval": whole_interval(interval) if interval else None,
        "result": result,
        "reason": reason,
    }


def finding_of(check: CheckEntry) -> Finding:
    """Turn a check that did not pass into a finding."""
    where = check["host"], check["drive"], check["point"]
    if check["result"] != FAIL or not check["bounds"]:
        detail = f"{_requirement(check)}: {check['reason']}"
        return Finding(Code.LIMIT_UNDECIDED, f"undecided against {check['source']}", *where, detail)
    detail = f"{_requirement(check)}, measured {measured(check)}, {size_of_miss(check)}"
    return Finding(Code.LIMIT_MISSED, f"missed {check['source']}", *where, detail, _times_outside(check))


def size_of_miss(check: CheckEntry) -> str:
    """Say by how much a check is out of its limit. Empty if it is not."""
    times = _times_outside(check)
    if times <= 1 or not check["bounds"]:
        return ""
    is_over = check["max"] is not None and check["bounds"][0] > check["max"]
    if times >= 2:
        return f"{times:,.{1 if times < 10 else 0}f} times too {'high' if is_over else 'low'}"
    share = times - 1 if is_over else 1 - 1 / times
    return f"{share:.{1 if share < 0.1 else 0}%} too {'high' if is_over else 'low'}"


def _times_outside(check: CheckEntry) -> float:
    return times_outside(check["min"], check["max"], (check["bounds"][0], check["bounds"][1])) if check["bounds"] else 0


def by_limit(checks: Sequence[CheckEntry]) -> dict[tuple[str, str], list[CheckEntry]]:
    """Group the checks by their source and the description of their limit."""
    limits: dict[tuple[str, str], list[CheckEntry]] = {}
    for check in checks:
        limits.setdefault((check["source"], describe_check(check)), []).append(check)
    return limits


def measured(check: CheckEntry) -> str:
    if not check["bounds"]:
        return ""
    low, high = (shown(check["metric"], end) for end in check["bounds"])
    return high if low == high else f"{low} to {high}"


def worst_check(checks: Sequence[CheckEntry]) -> CheckEntry:
    return max(checks, key=badness)


def badness(check: CheckEntry) -> tuple[int, float]:
    """The key that sorts one limit's checks from best to worst: first by result, and then by the figure."""
    return (PASS, UNDECIDED, FAIL).index(check["result"]), _times_outside(check)
