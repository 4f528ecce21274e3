"""Whether a call asks for the run that a host already has, and what that run was to be judged by.

The host stores the user's variables as they were given. Both sets are read by today's code and then compared, so
neither their spelling nor the release that started the run matters.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from ...module_utils._common.errors import BenchError
from .._config.inputs import VARIABLES, Inputs

NOT_IN_A_PLAN = (
    "precondition_power_on",
    "drives_erase",
    "drives_read",
    "kernel_tuning_reboot",
    "kernel_tuning_return",
    "kernel_tuning_drain",
)

Meanings = dict[str, Callable[[Inputs], object]]  # For each role of the plan, what its variables come to.


def plan_inputs(meanings: Meanings, inputs: Inputs, earlier: Mapping[str, Any], run_id: str) -> dict[str, Any]:
    """A plan's field `inputs`. `earlier` has each role's variables, if the host knows the run."""
    differing = [
        role
        for role, meaning in meanings.items()
        if role in earlier and meaning(_as_then(role, earlier[role], inputs)) != meaning(inputs)
    ]
    if differing:
        refuse(run_id, differing, {name: value for role in differing for name, value in earlier[role].items()})
    return {
        role: {"given": earlier.get(role) or {name: inputs.raw(name) for name in _names(role)}} for role in meanings
    }


def refuse(run_id: str, roles: list[str], given: Mapping[str, Any]) -> None:
    raise BenchError(
        f"Run {run_id} was started with other values for {' and '.join(roles)}: {json.dumps(given)}. "
        "Give the same ones to attach to it, or choose a new nvmefleet_run_id."
    )


def _names(role: str) -> list[str]:
    names = [name for name in VARIABLES if name.startswith(role) and not name.startswith(NOT_IN_A_PLAN)]
    return [*names, "nvmefleet_tuning"] if role.endswith("_tuning") else names


def _as_then(role: str, given: Mapping[str, Any], now: Inputs) -> Inputs:
    """A variable that is newer than the run had its default."""
    then = {name: given.get(name, VARIABLES[name].get("default")) for name in _names(role)}
    return now.overridden({name: value for name, value in then.items() if value != now.raw(name)})
