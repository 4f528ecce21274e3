"""Find and guard the selected drives. Queries are answered here, because hosts have no JMESPath."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.files import write_json
from ..plugin_utils._ansible import losses
from ..plugin_utils._ansible.action import BenchAction, ModuleFailedError
from ..plugin_utils._ansible.named_drives import names_in
from ..plugin_utils._config.drive_inputs import read_consent, read_selectors, resolve_queries
from ..plugin_utils._config.needs import read_needs
from ..plugin_utils._plan.preconditioning import read_preconditioning
from ..plugin_utils._results.run_folder import choose_run_id


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        try:
            return self._find()
        except ModuleFailedError as failure:
            write_json(losses.disks_file(self.variables["inventory_hostname"]), failure.result.pop("disks", []))
            raise

    def _find(self) -> dict[str, Any]:
        purpose = self.inputs.other("__drives_for")
        for_points = purpose == "plan" and self.measures_points
        needs = self.variables["__nvmefleet_checked"]["needs"] if for_points else read_needs(self.inputs, [])
        if purpose == "swap" and self.inputs["swap_tuning_memory_drive_technology"]:
            return {"targets": []}
        selectors = read_selectors(self.inputs, self.host_path) if needs["drives"] else []
        consent = read_consent(self.inputs)
        run_id = self.variables.get("__nvmefleet_run", {}).get("run_id") or choose_run_id(self.inputs, self.variables)
        resolved = resolve_queries(selectors, lambda: self.on_host("find_drives")["disks"])
        format_to = read_preconditioning(self.inputs).sector_bytes if self.preconditions else None
        found = self.on_host(
            "find_drives",
            run_id=run_id,
            select=resolved,
            fio=self.inputs["nvmefleet_fio"],
            format_to=format_to,
            for_swap=purpose == "swap",
            paging=needs["paging"],
            spdk=needs["spdk"],
            **consent,
        )
        if found.get("failed"):  # On Windows.
            raise ModuleFailedError(found)
        return {**found, "selectors": selectors, "named": names_in(self.inputs) if needs["drives"] else []}
