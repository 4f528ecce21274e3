"""Turn a host's drives, preconditioning method and points into its plan."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import BenchError
from ..module_utils.run.launch import check_same_inputs
from ..module_utils.shapes import PLAN_FORMAT, Plan
from ..plugin_utils import tuning_inputs
from ..plugin_utils.action import BenchAction
from ..plugin_utils.inputs import as_seconds
from ..plugin_utils.planning import estimate, plan_steps
from ..plugin_utils.points import read_points
from ..plugin_utils.survey import refuse_shared


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"precondition", "points"})

    def act(self) -> dict[str, Any]:
        found, method = self.variables["__drives_found"], self._task.args.get("precondition")
        refuse_shared(found["targets"], self.variables["__drives_compared"]["shared"])
        if not found["has_fio"] and self.inputs["nvmefleet_fio"] != "fio":
            raise BenchError(f"nvmefleet_fio: this host has no program {self.inputs['nvmefleet_fio']}.")
        asked = {"drives_select": found["selectors"]}
        asked.update({f"{role}_*": tuning_inputs.wanted_by(role, self.inputs) for role in tuning_inputs.ROLES})
        if method:
            asked["precondition_method"] = method = str(method).strip()
        points = []
        if self._task.args["points"]:
            asked["fio_matrix_*"] = points = read_points(self.inputs)
            if not points:
                raise BenchError("Nothing to measure: fio_matrix_suites and fio_matrix_points are both empty.")
        plan: Plan = {
            "format": PLAN_FORMAT,
            "run_id": self.variables["__nvmefleet_run"]["run_id"],
            "inputs": asked,
            "fio": self.inputs["nvmefleet_fio"],
            "settle_s": as_seconds(self.inputs["nvmefleet_settle"], "nvmefleet_settle"),
            "targets": found["targets"],
            "left_out": found["left_out"],
            "steps": plan_steps(found["targets"], method or "none", points),
            "settings": [],
        }
        check_same_inputs(found["earlier_inputs"], plan)
        return {"plan": plan, "estimate": estimate(plan, found["cores"])}
