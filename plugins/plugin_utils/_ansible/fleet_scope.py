"""Which hosts make up the fleet, and which of them this playbook leaves out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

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
