"""Turn a host's drives, preconditioning method and points into its plan."""

from __future__ import annotations

import functools
import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..module_utils._common.packing import pack_json
from ..module_utils._model.plan import PLAN_FORMAT, Plan
from ..module_utils._model.step import may_run
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.judging import judged_by
from ..plugin_utils._common.text import join_names
from ..plugin_utils._config import tuning_inputs
from ..plugin_utils._config.drive_inputs import read_selectors
from ..plugin_utils._config.inputs import Inputs, as_amount, as_seconds
from ..plugin_utils._config.needs import read_needs
from ..plugin_utils._config.rungs import ladder_matrix, read_repeats, read_rungs
from ..plugin_utils._config.suites import Matrix, read_matrix
from ..plugin_utils._plan import attaching
from ..plugin_utils._plan.costs import check_wear, estimate
from ..plugin_utils._plan.fleet_checks import refuse_shared
from ..plugin_utils._plan.planning import plan_work
from ..plugin_utils._plan.preconditioning import Preconditioning, read_preconditioning
from ..plugin_utils._results.run_folder import RunFolder
from ..plugin_utils._windows.commands import fit_to_diskspd, windows_preconditioning


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        found, compared = self.variables["__drives_found"], self.variables["__drives_compared"]
        if twins := compared["same_machines"].get(self.variables["inventory_hostname"]):
            raise BenchError(
                f"{join_names(twins)} are one machine, with the same drives or the same nvmefleet_state_dir, and "
                "would be counted more than once. Keep one of these names in the inventory."
            )
        refuse_shared(found["targets"], compared["shared"])
        if not found["has_fio"] and self.inputs["nvmefleet_fio"] != "fio":
            raise BenchError(f"nvmefleet_fio: this host has no program {self.inputs['nvmefleet_fio']}.")
        if not found["attached"]:
            self._check_it_can_begin()
        rungs = read_rungs(self.inputs) if self.variables.get("__ladder_climbing") else []
        tunes = self.inputs["nvmefleet_tuning"] != "none"
        if rungs and tunes and found["boot_is_tuned"] and not self.inputs["kernel_tuning_reboot"]:
            raise BenchError("This host's boot is tuned, so stock needs a reboot. Set kernel_tuning_reboot to true.")
        names, matrix = [rung["name"] for rung in rungs], self._matrix(self.inputs)
        if self.measures_points and not matrix.points:
            raise BenchError("Nothing to measure: fio_matrix_suites and fio_matrix_points are both empty.")
        preconditioning = self._preconditioning(self.inputs) if self.preconditions else None
        repeats, needs = read_repeats(self.inputs, bool(rungs)), read_needs(self.inputs, matrix.points)
        run_id = self.variables["__nvmefleet_run"]["run_id"]
        earlier = found["asked_earlier"] or {"inputs": {}, "judged_by": {}}
        if self.measures_points and "ladder" in earlier["inputs"] and earlier["rungs"] != names:
            attaching.refuse(run_id, ["ladder"], {"rungs": earlier["rungs"]})
        plan: Plan = {
            "format": PLAN_FORMAT,
            "run_id": run_id,
            "inputs": attaching.plan_inputs(self._meanings(bool(rungs)), self.inputs, earlier["inputs"], run_id),
            "judged_by": judged_by(self, earlier["judged_by"]),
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
        costs = estimate(plan, found["cores"], found["finished_steps"], found["powered_s"])
        if not self.check_mode:  # There, show_plan refuses once it has shown what is too much.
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
            "own_points": sorted(matrix.own),
            "rungs": rungs,
            "rungs_left": [name for name in names[first:] if name in waiting or name == found["running_rung"]],
        }

    def _matrix(self, inputs: Inputs) -> Matrix:
        if not self.measures_points:
            return Matrix()
        return ladder_matrix(inputs) if self.variables.get("__ladder_climbing") else read_matrix(inputs)

    def _preconditioning(self, inputs: Inputs) -> Preconditioning:
        wanted = read_preconditioning(inputs)
        return windows_preconditioning(wanted) if self.is_windows else wanted

    def _meanings(self, climbs: bool) -> attaching.Meanings:
        def points(inputs: Inputs) -> object:
            steps = self._matrix(inputs).points
            return steps, read_repeats(inputs, climbs), read_needs(inputs, steps)["paging"]

        def drives(inputs: Inputs) -> object:
            return self.variables["__drives_found"]["selectors"] and read_selectors(inputs, self.host_path)

        meanings: attaching.Meanings = {
            role: functools.partial(tuning_inputs.wanted_by, role) for role in tuning_inputs.ROLES
        }
        meanings["drives"] = drives
        if self.preconditions:
            meanings["precondition"] = self._preconditioning
        if self.measures_points:
            meanings["fio_matrix"] = points
            meanings["ladder"] = lambda inputs: climbs and read_rungs(inputs)
        return meanings

    def _check_it_can_begin(self) -> None:
        run = self.variables["__nvmefleet_run"]
        if self.deadline is not None and self.deadline <= time.time():
            raise BenchError(f"nvmefleet_deadline ({self.inputs['nvmefleet_deadline']}) has passed.")
        if RunFolder(run["folder"]).has_record(self.variables["inventory_hostname"]):
            raise BenchError(
                f"{run['folder']} has this host's results, but the host no longer knows run {run['run_id']}. "
                "Measuring again would overwrite them: choose a new nvmefleet_run_id."
            )
