"""The warnings: findings that a report's reader should know, and that change no verdict."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ...module_utils._common import units
from ...module_utils._drives.scratch import MEMORY_MODEL
from ...module_utils._model.queue_counts import QueueCounts, starvation
from ...module_utils._model.setting_state import ACTIVE
from ...module_utils._model.steady_state import LEAST_DRIVE_WRITES
from ...module_utils._model.tuned_governor import TunedGovernor, conflict
from .._results.run_folder import Manifest
from .._stats.figures import label
from .drive_summary import has_finished_point
from .findings import Code, Finding
from .fleet import Fleet, Pool
from .report_format import NO_EFFECT, DriveSummary, LadderEntry
from .rows import Groups, Row, peer_groups


def warnings_of(
    manifest: Manifest, fleet: Fleet, rows: list[Row], ladder: LadderEntry | None, hosts_reported: int
) -> Iterator[Finding]:
    drives = fleet.drives()
    yield from _on_the_run(manifest, drives, rows)
    yield from _on_outliers(rows, manifest["criteria"]["groups"])
    yield from _alone_in_a_row([row.pool for row in rows if not row.pool.in_use])
    yield from _from_the_steps(drives)
    yield from _on_what_was_measured(drives, rows)
    yield from _on_the_steady_state(drives)
    if ladder:
        yield from _on_the_ladder(ladder, hosts_reported)
    else:
        yield from _on_host_settings(fleet)
    yield from _on_side_effects(fleet)


def _on_the_run(manifest: Manifest, drives: list[DriveSummary], rows: list[Row]) -> Iterator[Finding]:
    if not (manifest["criteria"]["lines"] or manifest["criteria"]["baseline"]):
        has_smart = any(drive["smart_before"] or drive["smart_after"] for drive in drives)
        judged = "completeness and drive health were" if has_smart else "completeness was"
        text = f"Only {judged} judged: no spec, limit or baseline was given."
        yield Finding(Code.NOTHING_JUDGED, text)
    if manifest["is_slice"]:
        text = "This is one slice. Fleet limits and the baseline are judged in the report that merges all slices."
        yield Finding(Code.SLICE, text)
    if rows and not manifest["measured"]:
        latest = max(step["finished"] or "" for drive in drives for step in drive["steps"])
        text = f"Nothing was measured this time. The hosts had finished this run by {latest}."
        yield Finding(Code.EARLIER_CALL, text)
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
    """Warn of a drive that is in another row than its peers, because the outlier test works within a row."""
    alike: dict[tuple[object, ...], list[Pool]] = {}
    for pool in pools:
        key = pool.key
        alike.setdefault((key.name, key.direction, key.model, key.latency_kind, key.on_windows), []).append(pool)
    text = "not tested as an outlier: the drive differs from its peers in engine, completion mode or preconditioning"
    for members in alike.values():
        for pool in members:
            if len(pool.results) == 1 < max(len(each.results) for each in members):
                yield Finding(Code.NO_PEERS, text, pool.results[0].host, pool.results[0].drive, pool.key.name)


def _from_the_steps(drives: list[DriveSummary]) -> Iterator[Finding]:
    for drive in drives:
        for notes in dict.fromkeys(step["note"] for step in drive["steps"] if step["status"] == "done"):
            yield from (Finding(Code.STEP_NOTE, note, drive["host"], drive["id"]) for note in notes.split("\n") if note)


def _on_the_ladder(ladder: LadderEntry, hosts_reported: int) -> Iterator[Finding]:
    if ladder["effects"] and hosts_reported == 1:
        yield Finding(
            Code.LADDER_NOTE, "With one host, variation between boots or over time can look like a setting's effect."
        )
    closing = ladder["rungs"][-1]["name"]
    if drifts := [each for each in ladder["effects"] if each["rung"] == closing and each["result"] != NO_EFFECT]:
        texts = ", ".join(f"{each['point']} {label(each['metric'])} {each['ratio'] - 1:+.1%}" for each in drifts)
        text = f"The stock figures drifted during the ladder ({texts}). Smaller effects on them count as noise."
        yield Finding(Code.LADDER_NOTE, text)


def _on_what_was_measured(drives: list[DriveSummary], rows: list[Row]) -> Iterator[Finding]:
    keys = [row.pool.key for row in rows if not row.pool.foreign]
    for row in (row for row in rows if row.summary["cpu_limited_drives"]):
        text = "had too few free cores near the drive, so the host may be the limit"
        yield Finding(Code.FEW_CORES, text, point=row.pool.key.name)
    for row in (row for row in rows if row.summary["ended_early_drives"] and row.pool.whole):
        text = "ended early, once the limits were decided. A short run can miss rare stalls and thermal throttling"
        least = min(result.runtime_share for result in row.pool.results)
        detail = (
            f"on {units.counted(row.summary['ended_early_drives'], 'drive')}, after {least:.0%} of the runtime or more"
        )
        yield Finding(Code.ENDED_EARLY, text, point=row.pool.key.name, detail=detail)
    if any(drive["kind"] == "file" for drive in drives):
        what = "memory" if any(drive["model"] == MEMORY_MODEL for drive in drives) else "a filesystem"
        yield Finding(Code.SCRATCH_FILE, f"Figures from scratch files measure {what}, not a drive.")
    unprepared = (key.model for key in keys if not key.preconditioned and key.latency_kind != "access")
    if any(not model.startswith("scratch") for model in unprepared):
        text = "Some drives were not preconditioned. Flash that was never written reads unrealistically fast."
        yield Finding(Code.NOT_PRECONDITIONED, text)


def _on_the_steady_state(drives: list[DriveSummary]) -> Iterator[Finding]:
    """Warn of flash that 0.1.0 measured after flat rounds alone."""
    text = "had too few random writes for a steady state, so its write figures may be several times too good"
    for drive in drives:
        steady = drive["steady"]
        if steady and steady["drive_writes"] < LEAST_DRIVE_WRITES and has_finished_point(drive):
            detail = f"{steady['drive_writes']:.2f} of the {LEAST_DRIVE_WRITES} drive writes needed. Measure it again"
            yield Finding(Code.STEADY_STATE_UNPROVEN, text, drive["host"], drive["id"], detail=detail)


def _on_host_settings(fleet: Fleet) -> Iterator[Finding]:
    """Warn of settings that were not as wanted. This is not for a ladder, which changes them on purpose."""
    for name, host in sorted(fleet.hosts.items()):
        if host.system.get("ladder_rung"):
            yield Finding(Code.LADDER_NOTE, "was measured with settings left by an unfinished ladder", name)
        wanted = {each["wanted"] for each in host.settings if each["name"] == "governor" and each["state"] == ACTIVE}
        if any(len(wanted.union(drive["governors"])) > 1 for drive in host.drives):
            yield Finding(Code.GOVERNOR_CHANGED, "the governor changed during the run", name)


def _on_side_effects(fleet: Fleet) -> Iterator[Finding]:
    """Warn where a setting is at odds with something else on its host. Earlier releases recorded neither fact."""
    for name, host in sorted(fleet.hosts.items()):
        tuned = cast("TunedGovernor | None", host.system.get("tuned_governor"))
        for setting in host.settings:
            if setting["name"] == "governor" and (text := conflict(tuned, setting["wanted"])):
                yield Finding(Code.TUNED_CONFLICT, text, name)
        controllers = cast("list[QueueCounts]", host.system.get("nvme_queues", []))
        if starved := starvation(controllers, cast("int", host.system.get("cpus"))):
            yield Finding(Code.FEW_INTERRUPT_QUEUES, f"polling leaves only {starved}", name)
