"""A ladder's steps, as the tuning variables that hold on each of its rungs."""

from __future__ import annotations

import re
from typing import Any, TypedDict

from ...module_utils._common.errors import BenchError
from .inputs import UNSET, Inputs, as_choice, as_int, check_keys
from .suites import Matrix, read_matrix
from .tuning_inputs import ROLES, wanted_by

OPENING, CLOSING = "stock", "stock-again"
REPEATS = 5
NAME = re.compile(r"[A-Za-z0-9_-]{1,30}")
STOCK: dict[str, Any] = {
    "kernel_tuning_rcu_nocbs": False,
    "kernel_tuning_poll_queues": 0,
    "kernel_tuning_boot_args": [],
    "cpu_tuning_governor": "unmanaged",
    "cpu_tuning_disable_smt": False,
    "cpu_tuning_disable_turbo": False,
    "cpu_tuning_disable_idle_states": False,
    "irq_tuning_disable_irqbalance": False,
    "irq_tuning_affinity": False,
}
# None stands for the variable's own value.
BUILT_IN: dict[str, dict[str, Any]] = {
    "governor": {"cpu_tuning_governor": None},
    "irqbalance": {"irq_tuning_disable_irqbalance": True},
    "affinity": {"irq_tuning_affinity": True},
    "poll_queues": {"kernel_tuning_poll_queues": None},
    "rcu_nocbs": {"kernel_tuning_rcu_nocbs": True},
    "idle_states": {"cpu_tuning_disable_idle_states": True},
    "turbo": {"cpu_tuning_disable_turbo": True},
    "smt": {"cpu_tuning_disable_smt": True},
}


class RungVariables(TypedDict):
    name: str
    variables: dict[str, Any]


def read_rungs(inputs: Inputs) -> list[RungVariables]:
    """The rungs of a ladder, from stock to stock again. Each has the settings of the one before, and one step more."""
    if inputs["fleet_report_slices"] > 1:
        raise BenchError("A ladder cannot be sliced: all its hosts must measure each step together.")
    if not inputs["ladder_steps"]:
        raise BenchError("ladder_steps is empty.")
    rungs: list[RungVariables] = [{"name": OPENING, "variables": STOCK}]
    for index, given in enumerate(inputs["ladder_steps"]):
        where = f"ladder_steps[{index}]"
        name, own = _step(given, where)
        if not NAME.fullmatch(name) or name in (CLOSING, *(rung["name"] for rung in rungs)):
            raise BenchError(f"{where}: {name!r} must be a unique name of at most 30 letters, digits, '_' and '-'.")
        rungs.append({"name": name, "variables": {**rungs[-1]["variables"], **own}})
        stock, now = ({role: wanted_by(role, on_rung(inputs, rungs[end])) for role in ROLES} for end in (0, -1))
        if stock["kernel_tuning"] != now["kernel_tuning"] and not inputs["kernel_tuning_reboot"]:
            raise BenchError(f"{where}: {name} needs a reboot. Set kernel_tuning_reboot to true, or leave it out.")
    return [*rungs, {"name": CLOSING, "variables": STOCK}]


def on_rung(inputs: Inputs, rung: RungVariables) -> Inputs:
    return inputs.overridden({name: value for name, value in rung["variables"].items() if value is not None})


def ladder_matrix(inputs: Inputs) -> Matrix:
    """The points of a ladder.

    It has a short suite of its own: the default one, run five times on nine rungs, would take a day and wear the drive
    out.
    """
    chosen = inputs.other("fio_matrix_suites") is not UNSET
    has_own = inputs["fio_matrix_points"] or inputs["fio_matrix_job_files"]
    matrix = read_matrix(inputs, None if chosen else [] if has_own else ["ladder"])
    if matrix.searches or any(point["stage"] for point in matrix.points):
        raise BenchError(
            "A ladder measures the same points at every step, so it cannot use a suite that stops early, "
            "or fill levels."
        )
    return Matrix(matrix.points, own=matrix.own, remarks=matrix.remarks)


def read_repeats(inputs: Inputs, in_ladder: bool) -> int:
    """How often each point runs. A ladder needs at least two runs, to know the noise."""
    given = inputs["fio_matrix_repeats"]
    return (REPEATS if in_ladder else 1) if given is None else as_int(given, "fio_matrix_repeats", 1 + in_ladder, 100)


def _step(given: object, where: str) -> tuple[str, dict[str, Any]]:
    if isinstance(given, str):
        return given, BUILT_IN[as_choice(given, where, BUILT_IN)]
    if not isinstance(given, dict) or not isinstance(given.get("name"), str) or len(given) < 2:
        raise BenchError(
            f"{where}: {given!r} is not a step, such as {{name: no-idle, cpu_tuning_disable_idle_states: true}}."
        )
    own = {key: value for key, value in given.items() if key != "name"}
    check_keys(own, where, [*STOCK, "irq_tuning_cpus"], "a variable that a step can set")
    return given["name"], own
