"""What a report's reader should know, though it changes no verdict."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...module_utils import units
from ...module_utils.drives.scratch import MEMORY_MODEL
from ...module_utils.shapes import FOREIGN_MODEL
from ...module_utils.tuning.outcome import ACTIVE
from ..criteria import PREVIOUS, Criteria
from ..run_folder import Loss, Manifest
from ..text import by_text, some
from .figures import label
from .fleet import Pool
from .ladder import NO_EFFECT
from .rows import Row, peer_groups
from .wording import name_of


def warnings_of(
    report: dict[str, Any], rows: list[Row], manifest: Manifest, criteria: Criteria, losses: dict[str, Loss]
) -> list[str]:
    return [
        *_from_earlier_calls(report, manifest, losses),
        *_on_outliers(rows, criteria),
        *_from_the_steps(report["drives"]),
        *_on_the_ladder(report),
        *_on_what_was_measured(report),
        *_on_the_governor(report),
        *_on_what_was_not_judged(report, manifest, criteria),
        *manifest["notes"],
    ]


def _from_earlier_calls(report: dict[str, Any], manifest: Manifest, losses: dict[str, Loss]) -> Iterator[str]:
    if (report["points"] or report["unpooled"]) and not manifest["measured"]:
        latest = max(step["finished"] or "" for drive in report["drives"] for step in drive["steps"])
        yield f"Nothing was measured this time. The hosts had finished this run by {latest}."
    missing = {each["host"] for each in report["hosts"]["missing"]}
    for host in sorted(losses.keys() - missing):
        if losses[host]["absent"]:
            yield f"{host} is reported from an earlier call; this time: {losses[host]['reason']}"


def _on_outliers(rows: list[Row], criteria: Criteria) -> Iterator[str]:
    if flagged := {name_of(outlier) for row in rows for outlier in row.summary["outliers"]}:
        yield f"{units.counted(len(flagged), 'outlier')}: {some(flagged)}."
    yield from _alone_in_a_row([row.pool for row in rows if not row.pool.in_use])
    alone = {
        peers[0].name
        for row in rows
        if criteria["groups"] and len(row.pool.shares) > 1
        for peers in peer_groups(row.pool.shares, criteria["groups"])
        if len(peers) == 1
    }
    if alone:
        yield f"Alone in their group, and so not tested as outliers: {some(alone)}."


def _alone_in_a_row(pools: list[Pool]) -> Iterator[str]:
    """Outliers are sought within a row, so a drive that lands in another escapes."""
    alike: dict[tuple[object, ...], list[Pool]] = {}
    for pool in pools:
        key = pool.key
        alike.setdefault((key.name, key.direction, key.model, key.latency_kind, key.on_windows), []).append(pool)
    alone = (
        (pool.key.name, pool.shares[0].name)
        for members in alike.values()
        for pool in members
        if len(pool.shares) == 1 < max(len(each.shares) for each in members)
    )
    for drive, points in by_text(alone).items():
        yield (
            f"{drive} differs from its peers in engine, completion mode or preconditioning, "
            f"and so was not tested as an outlier: {some(points)}."
        )


def _from_the_steps(drives: list[dict[str, Any]]) -> Iterator[str]:
    notes = by_text(
        (name_of(drive), note)
        for drive in drives
        for notes in dict.fromkeys(step["note"] for step in drive["steps"] if step["status"] == "done")
        for note in notes.split("\n")
        if note
    )
    for note, names in notes.items():
        count = len(set(names))
        which = f" ({some(names)})" if count < len(drives) else ""
        yield f"On {units.counted(count, 'drive')}{which}, {note}."
    lacking = by_text(
        (step["name"], step["note"]) for drive in drives for step in drive["steps"] if step["status"] == "unsupported"
    )
    for note, points in lacking.items():
        yield f"Unsupported, because {note}: {some(points)}."


def _on_the_ladder(report: dict[str, Any]) -> Iterator[str]:
    ladder = report["ladder"]
    if not ladder:
        if left := [host for host, system in report["systems"].items() if system.get("ladder_rung")]:
            yield f"Measured with the settings of a ladder that never ended: {some(left)}."
        return
    if ladder["effects"] and report["hosts"]["reported"] == 1:
        yield "With one host, a lucky boot or a busy minute can pass for a step's effect."
    closing = ladder["rungs"][-1]["name"]
    if drifts := [each for each in ladder["effects"] if each["rung"] == closing and each["result"] != NO_EFFECT]:
        texts = ", ".join(f"{each['point']} {label(each['metric'])} {each['ratio'] - 1:+.1%}" for each in drifts)
        yield f"Stock drifted during the ladder ({texts}). No smaller effect on those figures is called real."


def _on_what_was_measured(report: dict[str, Any]) -> Iterator[str]:
    drives, rows = report["drives"], report["points"] + report["unpooled"]
    if limited := {row["name"] for row in rows if row["cpu_limited_drives"]}:
        yield f"Too few free cores near the drive, so the host may be the limit: {some(limited)}."
    if any(drive["kind"] == "file" for drive in drives):
        what = "memory" if any(drive["model"] == MEMORY_MODEL for drive in drives) else "a filesystem"
        yield f"Figures from scratch files measure {what}, not a drive."
    unprepared = (row["model"] for row in rows if not row["preconditioned"] and row["latency_kind"] != "access")
    if any(not model.startswith(("scratch", FOREIGN_MODEL)) for model in unprepared):
        yield "Some drives were not preconditioned. Flash that was never written reads unrealistically fast."


def _on_the_governor(report: dict[str, Any]) -> Iterator[str]:
    wanted = {
        host: {group["wanted"]}
        for group in report["settings"]
        if (group["name"], group["state"]) == ("governor", ACTIVE)
        for host in group["hosts"]
    }
    drifted = {
        drive["host"]
        for drive in report["drives"]
        if len(wanted.get(drive["host"], set()).union(drive["governors"])) > 1
    }
    if drifted and not report["ladder"]:
        yield f"The governor changed during the run on {some(drifted)}."


def _on_what_was_not_judged(report: dict[str, Any], manifest: Manifest, criteria: Criteria) -> Iterator[str]:
    comparison = report["baseline"]
    if comparison and comparison["points"] and comparison["not_compared"]:
        yield f"Not compared, since the baseline has nothing like them: {some(comparison['not_compared'])}."
    if comparison and comparison["points"] and comparison["rows_only_before"]:
        yield f"Only the baseline has {some(comparison['rows_only_before'])}."
    if comparison and comparison["drives_only_before"]:
        yield f"In the baseline, and not measured at the same points now: {some(comparison['drives_only_before'])}."
    if manifest["is_slice"]:
        yield "This is one slice. The fleet's limits and the baseline are left to the report that merges them all."
    elif criteria["baseline"] == PREVIOUS:
        yield "No earlier run was had from the archive, so nothing was compared."
    with_limits = {host for line in criteria["lines"] if line["scope"] == "drive" for host in line["hosts"]}
    judged = {check["host"] for check in report["checks"]} | {each["host"] for each in report["hosts"]["missing"]}
    if with_limits - judged:
        yield f"No limit matches a point of {some(with_limits - judged)}."
