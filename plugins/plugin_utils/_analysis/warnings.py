"""What a report's reader should know, though it changes no verdict."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...module_utils._drives.scratch import MEMORY_MODEL
from ...module_utils._model.drive import FOREIGN_MODEL
from ...module_utils._model.setting_state import ACTIVE
from .._results.run_folder import Manifest
from .._stats.figures import label
from .findings import Code, Finding
from .fleet import Pool
from .ladder import NO_EFFECT
from .rows import Groups, Row, peer_groups


def warnings_of(report: dict[str, Any], rows: list[Row], manifest: Manifest) -> Iterator[Finding]:
    if rows and not manifest["measured"]:
        latest = max(step["finished"] or "" for drive in report["drives"] for step in drive["steps"])
        yield Finding(
            Code.EARLIER_CALL, f"Nothing was measured this time. The hosts had finished this run by {latest}."
        )
    yield from _on_outliers(rows, report["groups"])
    yield from _alone_in_a_row([row.pool for row in rows if not row.pool.in_use])
    yield from _from_the_steps(report["drives"])
    yield from _on_the_ladder(report)
    yield from _on_what_was_measured(report, rows)
    yield from _on_the_governor(report)
    yield from (Finding(Code.SOURCE_NOTE, note) for note in manifest["notes"])


def _on_outliers(rows: list[Row], groups: Groups) -> Iterator[Finding]:
    for row in rows:
        key = row.pool.key
        for each in row.summary["outliers"]:
            detail = each["reason"] if row.pool.whole else f"{key.direction} {each['reason']}"
            where = each["host"], each["drive"], key.name
            yield Finding(Code.OUTLIER, "stood out from the drive's peers", *where, detail, each["times_worse"])
        for peers in peer_groups(row.pool.results, groups) if groups and len(row.pool.results) > 1 else ():
            if len(peers) == 1:
                text = "alone in its group, and so not tested as an outlier"
                yield Finding(Code.NO_PEERS, text, peers[0].host, peers[0].drive)


def _alone_in_a_row(pools: list[Pool]) -> Iterator[Finding]:
    """Outliers are sought within a row, so a drive that lands in another escapes."""
    alike: dict[tuple[object, ...], list[Pool]] = {}
    for pool in pools:
        key = pool.key
        alike.setdefault((key.name, key.direction, key.model, key.latency_kind, key.on_windows), []).append(pool)
    text = "not tested as an outlier: the drive differs from its peers in engine, completion mode or preconditioning"
    for members in alike.values():
        for pool in members:
            if len(pool.results) == 1 < max(len(each.results) for each in members):
                yield Finding(Code.NO_PEERS, text, pool.results[0].host, pool.results[0].drive, pool.key.name)


def _from_the_steps(drives: list[dict[str, Any]]) -> Iterator[Finding]:
    for drive in drives:
        for notes in dict.fromkeys(step["note"] for step in drive["steps"] if step["status"] == "done"):
            yield from (Finding(Code.STEP_NOTE, note, drive["host"], drive["id"]) for note in notes.split("\n") if note)


def _on_the_ladder(report: dict[str, Any]) -> Iterator[Finding]:
    ladder = report["ladder"]
    if not ladder:
        left = (host for host, system in report["systems"].items() if system.get("ladder_rung"))
        text = "measured with the settings of a ladder that never ended"
        yield from (Finding(Code.LADDER_NOTE, text, host) for host in left)
        return
    if ladder["effects"] and report["hosts"]["reported"] == 1:
        yield Finding(Code.LADDER_NOTE, "With one host, a lucky boot or a busy minute can pass for a step's effect.")
    closing = ladder["rungs"][-1]["name"]
    if drifts := [each for each in ladder["effects"] if each["rung"] == closing and each["result"] != NO_EFFECT]:
        texts = ", ".join(f"{each['point']} {label(each['metric'])} {each['ratio'] - 1:+.1%}" for each in drifts)
        text = f"Stock drifted during the ladder ({texts}). No smaller effect on those figures is called real."
        yield Finding(Code.LADDER_NOTE, text)


def _on_what_was_measured(report: dict[str, Any], rows: list[Row]) -> Iterator[Finding]:
    drives, keys = report["drives"], [row.pool.key for row in rows]
    for row in (row for row in rows if row.summary["cpu_limited_drives"]):
        text = "had too few free cores near the drive, so the host may be the limit"
        yield Finding(Code.FEW_CORES, text, point=row.pool.key.name)
    if any(drive["kind"] == "file" for drive in drives):
        what = "memory" if any(drive["model"] == MEMORY_MODEL for drive in drives) else "a filesystem"
        yield Finding(Code.SCRATCH_FILE, f"Figures from scratch files measure {what}, not a drive.")
    unprepared = (key.model for key in keys if not key.preconditioned and key.latency_kind != "access")
    if any(not model.startswith(("scratch", FOREIGN_MODEL)) for model in unprepared):
        text = "Some drives were not preconditioned. Flash that was never written reads unrealistically fast."
        yield Finding(Code.NOT_PRECONDITIONED, text)


def _on_the_governor(report: dict[str, Any]) -> Iterator[Finding]:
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
    for host in () if report["ladder"] else sorted(drifted):
        yield Finding(Code.GOVERNOR_CHANGED, "the governor changed during the run", host)
