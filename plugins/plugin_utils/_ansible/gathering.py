"""Which folder a report is about: this play's run, an earlier one, a job's slices, or other sources."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from ...module_utils._common import units
from ...module_utils._common.errors import BenchError
from .._analysis.fleet import Fleet
from .._common.text import join_names
from .._config.criteria import PREVIOUS
from .._readers.layout import Layout
from .._readers.source_files import SourceFile, expand
from .._readers.sources import read_sources
from .._results import slices
from .._results.run_folder import RunFolder, choose_run_id, folder_of
from . import awx
from .action import BenchAction
from .fleet_scope import scope_of
from .judging import judge_again, read_judging
from .losses import dropped_hosts, store_losses
from .watcher import Watcher


def own_run(action: BenchAction) -> RunFolder | None:
    """The folder of the run that this playbook began, unless the report is to be about other sources."""
    # This task may have fallen to a host that was lost before the run began.
    results = action.hosts.results(action.arguments["run_from"], lost_too=True)
    run = next((run for run in results.values() if "folder" in run), None)
    return RunFolder(run["folder"]) if run and not action.inputs["fleet_report_sources"] else None


def published_slices(action: BenchAction) -> list[dict[str, Any]]:
    return [] if own_run(action) or action.inputs["fleet_report_sources"] else slices.published(action.variables)


def report_folder(action: BenchAction, reserve: bool = False) -> RunFolder:
    """The folder to report on. A job that merges slices has another workflow id than they had, and takes theirs."""
    ids = [each["run_id"] for each in published_slices(action) if not action.inputs["nvmefleet_run_id"]]
    return own_run(action) or RunFolder(
        folder_of(action.inputs, min(ids or [choose_run_id(action.inputs, action.variables, reserve)]))
    )


def gather(action: BenchAction) -> tuple[RunFolder, Fleet]:
    """Bring the report's folder up to date. Also returns what has been merged of it already."""
    given, errors = [str(source) for source in action.inputs["fleet_report_sources"]], list[str]()
    folder, fetched = report_folder(action, reserve=bool(given)), action.arguments["fetched"]
    is_own, is_merging = bool(own_run(action)), not given and bool(action.sliced or published_slices(action))
    if is_own:
        judge_again(action, folder)
        hosts = action.variables["ansible_play_hosts_all"]
        store_losses(folder, hosts, dropped_hosts(action.variables), Watcher.failures())
        fleet = Watcher.merged(folder)
    elif is_merging:
        fleet, errors = _gather_slices(action, folder, fetched.get("slices", {}))
    else:
        with folder.removed_if_unused():
            fleet = _gather_sources(action, folder, given)
        _follow_the_limit(action, folder)
    manifest = folder.manifest()
    if manifest["criteria"]["baseline"] == PREVIOUS and not manifest["is_slice"]:
        folder.note(criteria={**manifest["criteria"], "baseline": fetched.get("baseline") or PREVIOUS})
    if fetched.get("failed") or fetched.get("unreachable"):
        errors.append(f"nothing could be fetched from the archive: {' '.join(str(fetched.get('msg')).split())}")
    is_stale = not manifest["measured"] and any(map(folder.has_record, manifest["expected"]))
    if is_stale and (is_own or is_merging) and awx.launched_as(action.variables, "scheduled"):
        errors.append(
            f"this scheduled job measured nothing, because the hosts had already finished a run {manifest['run_id']}. "
            "Take nvmefleet_run_id out of the schedule, the template and the inventory"
        )
    # Writing a merged report again does not bring a lost slice back.
    folder.note(errors=list(dict.fromkeys([*([] if is_own else manifest["errors"]), *errors])))
    return folder, fleet


def _follow_the_limit(action: BenchAction, folder: RunFolder) -> None:
    """Note the hosts that -l leaves out.

    Runs of format 1 and other tools' files do not say which hosts were left out on purpose.
    """
    manifest, variables = folder.manifest(), action.variables
    if variables.get("ansible_limit") and set(manifest["expected"]).intersection(variables["ansible_play_hosts_all"]):
        scope = scope_of(variables, manifest["expected"])
        excluded = sorted({*scope["excluded"], *manifest["excluded"]})
        folder.note(excluded=excluded, is_partial=scope["is_partial"] or manifest["is_partial"])


def _gather_slices(action: BenchAction, folder: RunFolder, fetched: dict[str, str]) -> tuple[Fleet, list[str]]:
    found, errors = published_slices(action), []
    folder.check_can_gather()
    with tempfile.TemporaryDirectory() as scratch:
        paths = []
        for each in found:
            try:
                if each["folder"] in fetched:
                    paths.append(Path(fetched[each["folder"]]))
                elif each["files"]:
                    slices.unpack_into(Path(scratch, each["folder"]), each["files"])
                    paths.append(Path(scratch, each["folder"]))
                else:
                    raise BenchError(f"{each['folder']} was too large for an artifact, and is on no archive host")
            except BenchError as error:
                errors.append(str(error))
        sources = read_sources([SourceFile(path, path, is_named=True) for path in paths], [])
        manifests = list(sources.runs.values())
        fleet = sources.store_in(folder, [each["folder"] for each in found] or ["no slice"])
    folder.note(
        criteria=slices.joined_criteria(manifests),
        max_missing=max((each["max_missing"] for each in manifests), default=0),
        fail_on="incomplete" if any(each["fail_on"] == "incomplete" for each in manifests) else "fail",
        measured=any(each["measured"] for each in manifests),
    )
    errors += _account_for_slices(action, folder, len(found))
    judge_again(action, folder)
    return fleet, errors


def _account_for_slices(action: BenchAction, folder: RunFolder, found: int) -> list[str]:
    """Expect every host of the fleet, and name the slices that are missing.

    A job that merges slices has the whole inventory.
    """
    inventory, published = set(action.variables["groups"]["all"]), set(folder.manifest()["expected"])
    asked_for = inventory.intersection(action.variables["ansible_play_hosts_all"])
    if published <= inventory:
        folder.note(expected=sorted(published | asked_for), **scope_of(action.variables, published))
    # AWX slices all of the inventory before it applies a limit, so a slice may have had no host to measure.
    count, may_be_empty = action.inputs["fleet_report_slices"], asked_for <= published <= inventory != asked_for
    if found >= count or may_be_empty:
        return []
    return [f"{count - found} of {units.counted(count, 'slice')} published nothing, so those hosts are missing"]


def _gather_sources(action: BenchAction, folder: RunFolder, given: list[str]) -> Fleet:
    layout = Layout(action.inputs["fleet_report_layout"]) if action.inputs["fleet_report_layout"] else None
    files, empty = expand(given, folder.path)
    own = [file for file in files if file.path.is_dir() and file.path.resolve() == folder.path.resolve()]
    if not given or (own and len(files) == 1 and not empty):
        if not folder.exists() and action.inputs["nvmefleet_run_id"]:
            known = join_names(path.name for path in folder.path.parent.glob("*") if RunFolder(path).exists())
            raise BenchError(
                f"nvmefleet_run_id: {folder.path.parent} has no run {folder.path.name}. It has {known or 'none'}."
            )
        if not folder.exists():
            raise BenchError(
                "There is nothing to report. Name run folders or fio's files in fleet_report_sources, "
                f"or an earlier run in {folder.path.parent} in nvmefleet_run_id."
            )
        judge_again(action, folder)
        return Fleet()
    if own:
        raise BenchError(f"{folder.path} is among the sources, so choose another nvmefleet_run_id for the report.")
    folder.check_can_gather()
    sources = read_sources(files, empty, layout, action.show)
    judging = read_judging(action, folder, sources.hosts, sources.groups)
    sources.notes += sources.criteria_left_behind()
    fleet = sources.store_in(folder, given, action.show)
    folder.note(**judging)
    return fleet
