"""Turn a host's drives, preconditioning method and points into its plan."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import BenchError
from ..module_utils.run.launch import check_same_inputs
from ..module_utils.shapes import PLAN_FORMAT, Plan
from ..plugin_utils import tuning_inputs
from ..plugin_utils.action import BenchAction
from ..plugin_utils.inputs import as_seconds, options
from ..plugin_utils.planning import estimate, plan_steps
from ..plugin_utils.points import read_points
from ..plugin_utils.run_folder import RunFolder
from ..plugin_utils.suites import METHODS
from ..plugin_utils.survey import refuse_shared

NOT_IN_A_PLAN = ("drives_erase", "drives_read", "kernel_tuning_reboot", "kernel_tuning_return", "kernel_tuning_drain")


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"precondition", "points"})

    def act(self) -> dict[str, Any]:
        found, method = self.variables["__drives_found"], str(self._task.args.get("precondition", "")).strip()
        refuse_shared(found["targets"], self.variables["__drives_compared"]["shared"])
        if not found["has_fio"] and self.inputs["nvmefleet_fio"] != "fio":
            raise BenchError(f"nvmefleet_fio: this host has no program {self.inputs['nvmefleet_fio']}.")
        if not found["attached"]:
            self._check_it_can_begin()
        meanings: dict[str, Any] = {role: tuning_inputs.wanted_by(role, self.inputs) for role in tuning_inputs.ROLES}
        meanings["drives"] = found["selectors"]
        if method:
            meanings["precondition"] = [each.name for each in METHODS[method]]
        points = read_points(self.inputs) if self._task.args["points"] else []
        if self._task.args["points"]:
            if not points:
                raise BenchError("Nothing to measure: fio_matrix_suites and fio_matrix_points are both empty.")
            meanings["fio_matrix"] = points
        plan: Plan = {
            "format": PLAN_FORMAT,
            "run_id": self.variables["__nvmefleet_run"]["run_id"],
            "inputs": {role: {"means": means, "given": self._given(role)} for role, means in meanings.items()},
            "fio": self.inputs["nvmefleet_fio"],
            "settle_s": as_seconds(self.inputs["nvmefleet_settle"], "nvmefleet_settle"),
            "targets": found["targets"],
            "left_out": found["left_out"],
            "steps": plan_steps(found["targets"], method or "none", points),
            "settings": [],
        }
        check_same_inputs(found["earlier_inputs"], plan)
        return {"plan": plan, "estimate": estimate(plan, found["cores"], found["finished_steps"])}

    def _given(self, role: str) -> dict[str, Any]:
        names = [name for name in options() if name.startswith(role) and not name.startswith(NOT_IN_A_PLAN)]
        return {name: self.inputs.raw(name) for name in [*names, *["nvmefleet_tuning"] * role.endswith("_tuning")]}

    def _check_it_can_begin(self) -> None:
        run = self.variables["__nvmefleet_run"]
        if self.deadline is not None and self.deadline <= time.time():
            raise BenchError(f"nvmefleet_deadline ({self.inputs['nvmefleet_deadline']}) has passed.")
        if RunFolder(run["folder"]).has_record(self.variables["inventory_hostname"]):
            raise BenchError(
                f"{run['folder']} has this host's results, but the host no longer knows run {run['run_id']}. "
                "Measuring again would overwrite them: choose a new nvmefleet_run_id."
            )
