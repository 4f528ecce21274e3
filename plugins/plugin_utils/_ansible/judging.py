"""Read from a task's variables how a run is to be judged."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ...module_utils._common.errors import BenchError
from .._config.criteria import PREVIOUS, Limit, read_criteria
from .._config.inputs import VARIABLES, Inputs
from .._results.run_folder import RunFolder
from .action import BenchAction
from .awx import extra_variables

JUDGED_BY = tuple(f"fleet_report_{name}" for name in ("spec", "limits", "baseline", "max_missing", "fail_on", "health"))


def read_judging(
    action: BenchAction, folder: RunFolder, hosts: Iterable[str], groups: Mapping[str, Mapping[str, str]] | None = None
) -> dict[str, Any]:
    """The manifest's fields that say how the run is judged.

    `groups` are those of earlier runs; by default, this folder's.
    """
    judging = _read(action.inputs, {host: action.hosts.inputs_of(host) for host in sorted(hosts)}, folder, groups)
    return {**judging, "from_extra_vars": _from_extra_vars(action)}


def read_judging_from_hosts(
    action: BenchAction, folder: RunFolder, stored: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """The same fields from the hosts' plans, for a controller that attaches without the run's folder, as AWX does.

    `stored` has each host's judged_by().
    """
    values = {host: own["others"] | own["extra"] for host, own in stored.items()}
    hosts = {
        host: action.hosts.inputs_of(host).overridden(values.get(host, {})) for host in folder.manifest()["expected"]
    }
    everyones = {name: value for own in values.values() for name, value in own.items()}
    from_extra_vars = sorted({name for own in stored.values() for name in own["extra"]})
    return {**_read(action.inputs.overridden(everyones), hosts, folder, None), "from_extra_vars": from_extra_vars}


def judged_by(action: BenchAction, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """Those of one host's variables that the user has set, in this call or an earlier one."""
    given = {name: action.inputs.raw(name) for name in JUDGED_BY if _is_set(action, name)}
    extra = {name: given.pop(name) for name in _from_extra_vars(action) if name in given}
    return {"extra": earlier.get("extra", {}) | extra, "others": earlier.get("others", {}) | given}


def _from_extra_vars(action: BenchAction) -> list[str]:
    return [name for name in JUDGED_BY if name in extra_variables(action.variables)]


def _is_set(action: BenchAction, name: str) -> bool:
    return action.hosts.is_given(name) or action.inputs[name] != VARIABLES[name].get("default")


def _read(
    inputs: Inputs, hosts: Mapping[str, Inputs], folder: RunFolder, groups: Mapping[str, Mapping[str, str]] | None
) -> dict[str, Any]:
    if groups is None:
        groups = folder.manifest()["criteria"]["groups"] if folder.exists() else {}
    criteria = read_criteria(inputs, hosts, groups)
    if len({own["fleet_report_baseline"] for own in hosts.values()}) > 1:
        raise BenchError("fleet_report_baseline differs by host, and a run has one baseline. Set it for all hosts.")
    if len({repr(own["fleet_report_health"]) for own in hosts.values()}) > 1:
        raise BenchError("fleet_report_health differs by host, and a run has one set of rules. Set it for all hosts.")
    is_strict = any(own["fleet_report_fail_on"] == "incomplete" for own in (inputs, *hosts.values()))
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
        "fail_on": "incomplete" if is_strict else "fail",
    }


def read_judging_again(action: BenchAction, folder: RunFolder, hosts: Iterable[str] = ()) -> dict[str, Any]:
    """The same fields for a run that has a folder.

    What is stored applies unless it is set again, and only -e can replace what -e gave.
    """
    stored = folder.manifest()
    everyone = sorted({*hosts, *stored["expected"]})
    judging = read_judging(action, folder, everyone)
    old, new = stored["criteria"], judging["criteria"]
    if new["accepting"] and not (old["accepting"] or stored["sources"]):
        raise BenchError(
            f"Run {stored['run_id']} was not started as an acceptance test, and cannot become one. "
            "Choose a new nvmefleet_run_id."
        )

    pinned = set(stored["from_extra_vars"]).difference(judging["from_extra_vars"])

    def newer(name: str, given: Any, kept: Any, set_for_some_host: bool = False) -> Any:
        variable = f"fleet_report_{name}"
        return given if (set_for_some_host or _is_set(action, variable)) and variable not in pinned else kept

    def limits(name: str, of_spec: bool) -> Any:
        given, kept = ([limit for limit in each["lines"] if limit["of_spec"] == of_spec] for each in (new, old))
        return newer(name, given, list(map(for_added_hosts_too, kept)), bool(given))

    def for_added_hosts_too(limit: Limit) -> Limit:
        return {**limit, "hosts": everyone} if set(limit["hosts"]) >= set(stored["expected"]) else limit

    return {
        "criteria": {
            "lines": limits("spec", of_spec=True) + limits("limits", of_spec=False),
            "baseline": newer("baseline", new["baseline"], old["baseline"]),
            "groups": newer("group_by", new["groups"], old["groups"]),
            "health": newer("health", new["health"], old["health"]),
            "accepting": new["accepting"] or old["accepting"],
        },
        "max_missing": newer("max_missing", judging["max_missing"], stored["max_missing"]),
        "fail_on": newer("fail_on", judging["fail_on"], stored["fail_on"], judging["fail_on"] == "incomplete"),
        "from_extra_vars": sorted({*pinned, *judging["from_extra_vars"]}),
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
