"""Turn a host's drives, preconditioning method and points into its plan."""

from __future__ import annotations

import hashlib
import json
import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import BenchError
from ..module_utils.packing import pack_json
from ..module_utils.run.launch import check_same_inputs
from ..module_utils.shapes import PLAN_FORMAT, Plan, may_run
from ..plugin_utils import tuning_inputs
from ..plugin_utils.action import BenchAction
from ..plugin_utils.costs import check_wear, estimate
from ..plugin_utils.inputs import VARIABLES, as_amount, as_seconds
from ..plugin_utils.needs import read_needs
from ..plugin_utils.planning import plan_work
from ..plugin_utils.preconditioning import read_preconditioning
from ..plugin_utils.run_folder import RunFolder
from ..plugin_utils.rungs import ladder_matrix, read_repeats, read_rungs
from ..plugin_utils.suites import Matrix, read_matrix
from ..plugin_utils.survey import refuse_shared
from ..plugin_utils.windows.commands import fit_to_diskspd, windows_preconditioning

NOT_IN_A_PLAN = (
    "precondition_power_on",
    "drives_erase",
    "drives_read",
    "kernel_tuning_reboot",
    "kernel_tuning_return",
    "kernel_tuning_drain",
)


def _digest(meaning: object) -> str:
    return hashlib.sha256(json.dumps(meaning, sort_keys=True).encode()).hexdigest()


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        found = self.variables["__drives_found"]
        refuse_shared(found["targets"], self.variables["__drives_compared"]["shared"])
        if not found["has_fio"] and self.inputs["nvmefleet_fio"] != "fio":
            raise BenchError(f"nvmefleet_fio: this host has no program {self.inputs['nvmefleet_fio']}.")
        if not found["attached"]:
            self._check_it_can_begin()
        meanings: dict[str, Any] = {role: tuning_inputs.wanted_by(role, self.inputs) for role in tuning_inputs.ROLES}
        meanings["drives"] = found["selectors"]
        preconditioning = read_preconditioning(self.inputs) if self.preconditions else None
        if preconditioning and self.is_windows:
            preconditioning = windows_preconditioning(preconditioning)
        if preconditioning:
            meanings["precondition"] = list(preconditioning)
        rungs = read_rungs(self.inputs) if self.variables.get("__ladder_climbing") else []
        tunes = self.inputs["nvmefleet_tuning"] != "none"
        if rungs and tunes and found["boot_is_tuned"] and not self.inputs["kernel_tuning_reboot"]:
            raise BenchError("This host's boot is tuned, so stock needs a reboot. Set kernel_tuning_reboot to true.")
        matrix, repeats = Matrix(), read_repeats(self.inputs, bool(rungs))
        if self.measures_points:
            matrix = ladder_matrix(self.inputs) if rungs else read_matrix(self.inputs)
            if not matrix.points:
                raise BenchError("Nothing to measure: fio_matrix_suites and fio_matrix_points are both empty.")
            meanings["fio_matrix"], meanings["ladder"] = [matrix.points, repeats], rungs
        names, needs = [rung["name"] for rung in rungs], read_needs(self.inputs, matrix.points)
        if needs["paging"]:
            meanings["fio_matrix"].append(needs["paging"])
        plan: Plan = {
            "format": PLAN_FORMAT,
            "run_id": self.variables["__nvmefleet_run"]["run_id"],
            "inputs": {role: {"means": _digest(means), "given": self._given(role)} for role, means in meanings.items()},
            "fio": self.inputs["nvmefleet_fio"],
            "paging": needs["paging"],
            "spdk": needs["spdk"],
            "settle_s": as_seconds(self.inputs["nvmefleet_settle"], "nvmefleet_settle"),
            "targets": found["targets"],
            "left_out": found["left_out"],
            **plan_work(found["targets"], preconditioning, matrix, repeats, names),
            "most_drive_writes": as_amount(self.inputs["nvmefleet_max_drive_writes"], "nvmefleet_max_drive_writes"),
            "power_on": self.inputs["precondition_power_on"],
            "settings": [],
            "ladder": [{"name": name, "settings": []} for name in names],
            "rung": "",
        }
        if self.is_windows:
            fit_to_diskspd(plan)
        check_same_inputs(found["earlier_inputs"], plan)
        costs = estimate(plan, found["cores"], found["finished_steps"], found["powered_s"])
        check_wear(plan, costs)
        waiting = {
            step["rung"]
            for target in plan["targets"]
            for finished in [set(found["finished_steps"].get(target["drive"]["id"], ()))]
            for step in plan["steps"]
            if may_run(step, target) and step["name"] not in finished
        }
        # A rung that is still running goes on with the settings that it has, so none may come before it.
        first = names.index(found["running_rung"]) if found["running_rung"] in names else 0
        return {
            "plan": pack_json(plan),
            "estimate": costs,
            "rungs": rungs,
            "rungs_left": [name for name in names[first:] if name in waiting or name == found["running_rung"]],
        }

    def _given(self, role: str) -> dict[str, Any]:
        names = [name for name in VARIABLES if name.startswith(role) and not name.startswith(NOT_IN_A_PLAN)]
        if role.endswith("_tuning"):
            names.append("nvmefleet_tuning")
        return {name: self.inputs.raw(name) for name in names}

    def _check_it_can_begin(self) -> None:
        run = self.variables["__nvmefleet_run"]
        if self.deadline is not None and self.deadline <= time.time():
            raise BenchError(f"nvmefleet_deadline ({self.inputs['nvmefleet_deadline']}) has passed.")
        if RunFolder(run["folder"]).has_record(self.variables["inventory_hostname"]):
            raise BenchError(
                f"{run['folder']} has this host's results, but the host no longer knows run {run['run_id']}. "
                "Measuring again would overwrite them: choose a new nvmefleet_run_id."
            )
