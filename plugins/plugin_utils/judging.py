"""Read from a task's variables how a run is to be judged."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..module_utils.errors import BenchError
from .action import BenchAction
from .criteria import PREVIOUS, Line, read_criteria
from .inputs import VARIABLES, Inputs
from .run_folder import RunFolder

JUDGED_BY = tuple(f"fleet_report_{name}" for name in ("spec", "limits", "baseline", "max_missing", "fail_on"))


def read_judging(
    action: BenchAction, folder: RunFolder, hosts: Iterable[str], groups: Mapping[str, Mapping[str, str]] | None = None
) -> dict[str, Any]:
    """The manifest's fields for it. `groups` are those of earlier runs; by default, this folder's."""
    return _read(action.inputs, {host: action.inputs_of(host) for host in sorted(hosts)}, folder, groups)


def read_judging_from_hosts(
    action: BenchAction, folder: RunFolder, stored: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """For a controller that attaches without the run's folder, as AWX does. `stored` has each host's judged_by()."""
    hosts = {host: action.inputs_of(host).overridden(stored.get(host, {})) for host in folder.manifest()["expected"]}
    everyones = {name: value for own in stored.values() for name, value in own.items()}
    return _read(action.inputs.overridden(everyones), hosts, folder, None)


def judged_by(action: BenchAction) -> dict[str, Any]:
    """Those of one host's variables that the user has set."""
    return {name: action.inputs.raw(name) for name in JUDGED_BY if _is_set(action, name)}


def _is_set(action: BenchAction, name: str) -> bool:
    return action.is_given(name) or action.inputs[name] != VARIABLES[name].get("default")


def _read(
    inputs: Inputs, hosts: Mapping[str, Inputs], folder: RunFolder, groups: Mapping[str, Mapping[str, str]] | None
) -> dict[str, Any]:
    if groups is None:
        groups = folder.manifest()["criteria"]["groups"] if folder.exists() else {}
    criteria = read_criteria(inputs, hosts, groups)
    _check_archive(inputs)
    if criteria["baseline"] and criteria["baseline"] != PREVIOUS:
        baseline = RunFolder(criteria["baseline"])
        if baseline.path.resolve() == folder.path.resolve():
            raise BenchError(f"fleet_report_baseline: {baseline.path} is this run's own folder.")
        try:
            baseline.manifest()
        except BenchError as error:
            raise BenchError(f"fleet_report_baseline: {error}") from error
    return {
        "criteria": criteria,
        "max_missing": inputs["fleet_report_max_missing"],
        "fail_on": inputs["fleet_report_fail_on"],
    }


def read_judging_again(action: BenchAction, folder: RunFolder, hosts: Iterable[str] = ()) -> dict[str, Any]:
    """What is stored with the run applies unless it is set again, so attaching cannot turn a failure into a pass."""
    stored = folder.manifest()
    everyone = sorted({*hosts, *stored["expected"]})
    judging = read_judging(action, folder, everyone)
    old, new = stored["criteria"], judging["criteria"]

    def newer(name: str, given: Any, kept: Any) -> Any:
        return given if _is_set(action, f"fleet_report_{name}") else kept

    def lines(name: str, of_spec: bool) -> Any:
        given, kept = ([line for line in each["lines"] if line["of_spec"] == of_spec] for each in (new, old))
        return given or newer(name, given, list(map(for_added_hosts_too, kept)))

    def for_added_hosts_too(line: Line) -> Line:
        return {**line, "hosts": everyone} if set(line["hosts"]) >= set(stored["expected"]) else line

    return {
        "criteria": {
            "lines": lines("spec", of_spec=True) + lines("limits", of_spec=False),
            "baseline": newer("baseline", new["baseline"], old["baseline"]),
            "groups": newer("group_by", new["groups"], old["groups"]),
        },
        "max_missing": newer("max_missing", judging["max_missing"], stored["max_missing"]),
        "fail_on": newer("fail_on", judging["fail_on"], stored["fail_on"]),
    }


def judge_again(action: BenchAction, folder: RunFolder) -> None:
    folder.note(**read_judging_again(action, folder))


def _check_archive(inputs: Inputs) -> None:
    host, folder = inputs["fleet_report_archive_host"], inputs["fleet_report_archive_dir"]
    if not host and inputs["fleet_report_baseline"] == PREVIOUS:
        raise BenchError(
            f"fleet_report_baseline: {PREVIOUS} needs fleet_report_archive_host. For a folder, write ./{PREVIOUS}."
        )
    if host and not folder.startswith(("/", "~")):
        raise BenchError(f"fleet_report_archive_dir: {folder!r} is on the archive host, so it must start with / or ~.")
