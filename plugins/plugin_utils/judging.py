"""Read from a task's variables how a run is to be judged."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..module_utils.errors import BenchError
from .action import BenchAction
from .criteria import PREVIOUS, read_criteria
from .run_folder import RunFolder


def read_judging(
    action: BenchAction, folder: RunFolder, hosts: Iterable[str], groups: Mapping[str, Mapping[str, str]] | None = None
) -> dict[str, Any]:
    """The manifest's fields for it. `groups` are those of earlier runs; by default, this folder's."""
    if groups is None:
        groups = folder.manifest()["criteria"]["groups"] if folder.exists() else {}
    criteria = read_criteria(action.inputs, {host: action.inputs_of(host) for host in sorted(hosts)}, groups)
    check_archive(action)
    if criteria["baseline"] and criteria["baseline"] != PREVIOUS:
        baseline = RunFolder(criteria["baseline"])
        if baseline.path.resolve() == folder.path.resolve():
            raise BenchError(f"fleet_report_baseline: {baseline.path} is this run's own folder.")
        try:
            baseline.manifest()
        except BenchError as error:
            raise BenchError(f"fleet_report_baseline: {error}") from error
    return {"criteria": criteria, "max_missing": action.inputs["fleet_report_max_missing"]}


def read_judging_again(action: BenchAction, folder: RunFolder, hosts: Iterable[str] = ()) -> dict[str, Any]:
    """What is not given anew still holds, so that writing a report again cannot turn a failure into a pass."""
    stored = folder.manifest()
    judging = read_judging(action, folder, {*hosts, *stored["expected"]})
    old, new = stored["criteria"], judging["criteria"]

    def newer(variable: str, given: Any, kept: Any) -> Any:
        return given if given or action.is_given(variable) else kept

    def lines(variable: str, of_spec: bool) -> Any:
        return newer(variable, *([line for line in each["lines"] if line["of_spec"] == of_spec] for each in (new, old)))

    criteria = {
        "lines": lines("fleet_report_spec", of_spec=True) + lines("fleet_report_limits", of_spec=False),
        "baseline": newer("fleet_report_baseline", new["baseline"], old["baseline"]),
        "groups": newer("fleet_report_group_by", new["groups"], old["groups"]),
    }
    max_missing = newer("fleet_report_max_missing", judging["max_missing"], stored["max_missing"])
    return {"criteria": criteria, "max_missing": max_missing}


def judge_again(action: BenchAction, folder: RunFolder) -> None:
    folder.note(**read_judging_again(action, folder))


def check_archive(action: BenchAction) -> None:
    host, folder = action.inputs["fleet_report_archive_host"], action.inputs["fleet_report_archive_dir"]
    if not host and action.inputs["fleet_report_baseline"] == PREVIOUS:
        raise BenchError(
            f"fleet_report_baseline: {PREVIOUS} needs fleet_report_archive_host. For a folder, write ./{PREVIOUS}."
        )
    if host and not folder.startswith(("/", "~")):
        raise BenchError(f"fleet_report_archive_dir: {folder!r} is on the archive host, so it must start with / or ~.")
