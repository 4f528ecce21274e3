"""Check that a call asks for the run that a host already has under its id.

The host stores the user's variables as they were given. Both sets are read by today's code and then compared, so
neither their spelling nor the release that started the run matters.
"""

from __future__ import annotations

import dataclasses
import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._model.found_drives import EarlierRequest
from .._config import tuning_inputs
from .._config.inputs import VARIABLES, Inputs
from .._config.needs import read_needs
from .request import PlanRequest

NOT_IN_A_PLAN = (
    "precondition_power_on",
    "drives_erase",
    "drives_read",
    "kernel_tuning_reboot",
    "kernel_tuning_return",
    "kernel_tuning_trial_boot",
    "kernel_tuning_drain",
)

# For each role of a plan, a function that gives what its variables mean, whatever their spelling.
Meanings = dict[str, Callable[[PlanRequest], object]]


def inputs_to_store(
    request: PlanRequest, earlier: EarlierRequest | None, selectors: Callable[[Inputs], object], run_id: str
) -> dict[str, Any]:
    """A plan's field `inputs`. Raises if the host knows the run id, and was asked for something else under it."""
    meanings, then = _meanings(request, selectors), earlier["inputs"] if earlier else {}
    rungs = [rung["name"] for rung in request.rungs()]
    if earlier and request.measures_points and "ladder" in then and earlier["rungs"] != rungs:
        _refuse(run_id, ["ladder"], {"rungs": earlier["rungs"]})
    wanted = request.preconditioning()
    if earlier and wanted and then.keys() & {"precondition", "fio_matrix"} and wanted.verifies != earlier["accepting"]:
        raise BenchError(
            f"Run {run_id} was {'' if earlier['accepting'] else 'not '}started as an acceptance test. "
            "Attach to it with the playbook that started it, or choose a new nvmefleet_run_id."
        )
    adds_preconditioning = wanted and wanted.method != "none" and "precondition" not in then
    if adds_preconditioning and request.measures_points and "fio_matrix" in then:
        raise BenchError(
            f"Run {run_id} was started without preconditioning, and that cannot be added later. "
            "Attach to it as it was started, such as with --skip-tags precondition, or choose a new nvmefleet_run_id."
        )
    differing = [
        role
        for role, meaning in meanings.items()
        if role in then and meaning(_as_then(role, then[role], request)) != meaning(request)
    ]
    if differing:
        _refuse(run_id, differing, {name: value for role in differing for name, value in then[role].items()})
    return {
        role: {"given": then.get(role) or {name: request.inputs.raw(name) for name in _names(role)}}
        for role in meanings
    }


def _meanings(request: PlanRequest, selectors: Callable[[Inputs], object]) -> Meanings:
    meanings: Meanings = {role: functools.partial(_tuning, role) for role in tuning_inputs.ROLES}
    meanings["drives"] = lambda asked: selectors(asked.inputs)
    if request.preconditioning():
        meanings["precondition"] = lambda asked: asked.preconditioning()
    if request.measures_points:
        meanings["fio_matrix"] = _points
        meanings["ladder"] = lambda asked: asked.rungs()
    return meanings


def _tuning(role: str, asked: PlanRequest) -> object:
    return tuning_inputs.wanted_by(role, asked.inputs)


def _points(asked: PlanRequest) -> object:
    points = asked.matrix().points
    return points, asked.repeats(), read_needs(asked.inputs, points)["paging"]


def _refuse(run_id: str, roles: list[str], given: Mapping[str, Any]) -> None:
    raise BenchError(
        f"Run {run_id} was started with other values for {' and '.join(roles)}: {json.dumps(given)}. "
        "Give the same ones to attach to it, or choose a new nvmefleet_run_id."
    )


def _names(role: str) -> list[str]:
    names = [name for name in VARIABLES if name.startswith(role) and not name.startswith(NOT_IN_A_PLAN)]
    return [*names, "nvmefleet_tuning"] if role.endswith("_tuning") else names


def _as_then(role: str, given: Mapping[str, Any], now: PlanRequest) -> PlanRequest:
    """Today's request with the role's variables as they were. A variable that is newer than the run had its default."""
    then = {name: given.get(name, VARIABLES[name].get("default")) for name in _names(role)}
    changed = {name: value for name, value in then.items() if value != now.inputs.raw(name)}
    return dataclasses.replace(now, inputs=now.inputs.overridden(changed))
