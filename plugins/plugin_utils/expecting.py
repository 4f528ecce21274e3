"""Write down what a run is expected to deliver, before any host measures. The verdict holds the records to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..module_utils.shapes import Plan, without_repeat
from .run_folder import RunFolder, Work, as_planned, work_by_drive

FLEET_GROUP = "optane_hosts"


def fleet_of(variables: Mapping[str, Any]) -> set[str]:
    """The hosts that the playbooks act on without -l."""
    return set(variables["groups"].get(FLEET_GROUP) or variables["groups"]["all"])


def scope_of(variables: Mapping[str, Any], expected: Iterable[str]) -> dict[str, Any]:
    """The manifest's fields for the hosts that this playbook was not asked to cover."""
    fleet = fleet_of(variables)
    candidates = set(variables["groups"]["all"]) if variables.get("ansible_limit") else fleet
    excluded = candidates.difference(variables["ansible_play_hosts_all"], expected)
    return {"excluded": sorted(excluded), "is_partial": bool(excluded & fleet)}


def expect_plans(folder: RunFolder, plans: Mapping[str, Plan], own_points: Mapping[str, list[str]]) -> None:
    """A call that attaches may add steps, and takes none away."""
    work = {
        host: {name: _work(plan, name, own_points[host]) for name in (each["drive"]["id"] for each in plan["targets"])}
        for host, plan in plans.items()
    }
    folder.note(planned=as_planned(work_by_drive([*folder.manifest()["planned"], *as_planned(work)])))


def _work(plan: Plan, drive: str, own_points: list[str]) -> Work:
    steps = Counter(without_repeat(step) for step in plan["steps"] if drive in step["drives"] and not step["optional"])
    return {"steps": dict(steps), "own_points": own_points}
