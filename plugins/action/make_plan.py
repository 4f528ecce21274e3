"""Turn a host's drives, preconditioning method and points into its plan."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..module_utils._common.packing import pack_json
from ..module_utils._model.found_drives import FoundDrives
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.judging import judged_by
from ..plugin_utils._config.criteria import limits_of
from ..plugin_utils._config.drive_inputs import read_selectors
from ..plugin_utils._config.inputs import Inputs
from ..plugin_utils._plan.attaching import inputs_to_store
from ..plugin_utils._plan.costs import check_wear, estimate
from ..plugin_utils._plan.early_stopping import add_limits
from ..plugin_utils._plan.fleet_checks import refuse_same_machine, refuse_shared
from ..plugin_utils._plan.host_plan import build_plan, check_host_can_run, rungs_left
from ..plugin_utils._plan.request import PlanRequest
from ..plugin_utils._results.run_folder import RunFolder
from ..plugin_utils._windows.commands import WindowsRequest, fit_to_diskspd


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        found: FoundDrives = self.arguments["drives"]
        run_id, earlier = self.arguments["run"]["run_id"], found["asked_earlier"]
        request = (WindowsRequest if self.is_windows else PlanRequest)(self.inputs, self.arguments["roles"])
        refuse_same_machine(self.host, self.arguments["compared"]["same_machines"])
        refuse_shared(self.host, found["targets"], self.arguments["compared"]["shared"])
        check_host_can_run(request, found)
        if not found["attached"]:
            self._check_it_can_begin(run_id, RunFolder(self.arguments["run"]["folder"]))
        matrix = request.matrix()
        plan = build_plan(request, matrix, found, run_id, inputs_to_store(request, earlier, self._selectors, run_id))
        plan["judged_by"] = judged_by(self, earlier["judged_by"] if earlier else {})
        if self.is_windows:
            fit_to_diskspd(plan)
        elif self.inputs["fio_matrix_stop_when_certain"]:
            add_limits(
                plan,
                limits_of(
                    {self.host: self.inputs.overridden(plan["judged_by"]["others"] | plan["judged_by"]["extra"])}
                ),
            )
        costs = estimate(plan, found["cores"], found["finished_steps"], found["powered_s"])
        if not self.check_mode:  # There, show_plan refuses once it has shown what is too much.
            check_wear(plan, costs)
        return {
            "plan": pack_json(plan),
            "estimate": costs,
            "own_points": sorted(matrix.own),
            "remarks": matrix.remarks,
            "no_trial_boot": found["no_trial_boot"] if self._may_have_a_trial_boot() and not found["attached"] else "",
            "rungs": request.rungs(),
            "rungs_left": rungs_left(plan, found),
        }

    def _may_have_a_trial_boot(self) -> bool:
        may_reboot = self.inputs["kernel_tuning_reboot"] and self.inputs["nvmefleet_tuning"] != "none"
        return bool(may_reboot and self.inputs["kernel_tuning_trial_boot"])

    def _selectors(self, inputs: Inputs) -> object:
        """A run that only pages has none, whatever drives_select says."""
        return self.arguments["drives"]["selectors"] and read_selectors(inputs, self.host_path)

    def _check_it_can_begin(self, run_id: str, folder: RunFolder) -> None:
        if self.deadline is not None and self.deadline <= time.time():
            raise BenchError(f"nvmefleet_deadline ({self.inputs['nvmefleet_deadline']}) has passed.")
        if folder.has_record(self.host):
            raise BenchError(
                f"{folder.path} has this host's results, but the host no longer has run {run_id}. "
                "Measuring again would overwrite them: choose a new nvmefleet_run_id."
            )
