"""Which folder a report is about: this play's run, an earlier one, a job's slices, or other sources."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from ..module_utils import units
from ..module_utils.errors import BenchError
from . import slices
from .action import BenchAction
from .analysis.fleet import Fleet
from .criteria import PREVIOUS
from .judging import judge_again, read_judging
from .readers.sources import expand, read_sources
from .run_folder import RunFolder, choose_run_id, folder_of
from .text import some
from .watcher import Watcher


def own_run(action: BenchAction) -> RunFolder | None:
    # This task may have fallen to a host that was lost before the run began.
    run = next((run for (run,) in action.of_each_host("__nvmefleet_run").values() if "folder" in run), None)
    return RunFolder(run["folder"]) if run and not action.inputs["fleet_report_sources"] else None


def published_slices(action: BenchAction) -> list[dict[str, Any]]:
    return [] if own_run(action) or action.inputs["fleet_report_sources"] else slices.published(action.variables)


def report_folder(action: BenchAction) -> RunFolder:
    """A merging job has another workflow id than its slices had, and takes theirs."""
    ids = [each["run_id"] for each in published_slices(action) if not action.inputs["nvmefleet_run_id"]]
    return own_run(action) or RunFolder(
        folder_of(action.inputs, min(ids or [choose_run_id(action.inputs, action.variables)]))
    )


def gather(action: BenchAction) -> tuple[RunFolder, Fleet]:
    """Also what has been merged of it already."""
    folder, fetched = report_folder(action), action.variables.get("__fleet_report_fetched", {})
    given, errors = [str(source) for source in action.inputs["fleet_report_sources"]], list[str]()
    is_own = bool(own_run(action))
    if is_own:
        judge_again(action, folder)
        fleet = Watcher.merged(folder)
    elif not given and (action.sliced or published_slices(action)):
        fleet, errors = _gather_slices(action, folder, fetched.get("slices", {}))
    else:
        fleet = _gather_sources(action, folder, given)
    manifest = folder.manifest()
    if manifest["criteria"]["baseline"] == PREVIOUS and not manifest["is_slice"]:
        folder.note(criteria={**manifest["criteria"], "baseline": fetched.get("baseline") or PREVIOUS})
    if fetched.get("failed") or fetched.get("unreachable"):
        errors.append(f"nothing could be fetched from the archive: {' '.join(str(fetched.get('msg')).split())}")
    if errors or is_own:  # Writing a merged report again does not bring a lost slice back.
        folder.note(errors=errors)
    return folder, fleet


def _gather_slices(action: BenchAction, folder: RunFolder, fetched: dict[str, str]) -> tuple[Fleet, list[str]]:
    found, expected = published_slices(action), action.inputs["fleet_report_slices"]
    if len(found) > expected:
        raise BenchError(f"There are artifacts of {len(found)} slices, and fleet_report_slices is {expected}.")
    folder.check_can_gather()
    errors = []
    if lacking := expected - len(found):
        errors.append(f"{lacking} of {units.counted(expected, 'slice')} published nothing, so those hosts are missing")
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
        sources = read_sources(paths, [])
        manifests = list(sources.runs.values())
        fleet = sources.store_in(folder, [each["folder"] for each in found] or ["no slice"])
    criteria, max_missing = (
        slices.joined_criteria(manifests),
        max((each["max_missing"] for each in manifests), default=0),
    )
    folder.note(criteria=criteria, max_missing=max_missing, measured=any(each["measured"] for each in manifests))
    judge_again(action, folder)
    return fleet, errors


def _gather_sources(action: BenchAction, folder: RunFolder, given: list[str]) -> Fleet:
    paths, empty = expand(given, folder.path)
    own = [path for path in paths if path.resolve() == folder.path.resolve()]
    if not given or (own and len(paths) == 1 and not empty):
        if not folder.exists() and action.inputs["nvmefleet_run_id"]:
            known = some(path.name for path in folder.path.parent.glob("*") if RunFolder(path).exists())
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
    sources = read_sources(paths, empty)
    judging = read_judging(action, folder, sources.hosts, sources.groups)
    sources.notes += sources.criteria_left_behind()
    fleet = sources.store_in(folder, given)
    folder.note(**judging)
    return fleet
