"""Find and guard the selected drives. Queries are answered here, because hosts have no JMESPath."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible.plugins.action import ActionBase

from ..module_utils._common.files import write_json
from ..plugin_utils._ansible import losses
from ..plugin_utils._ansible.action import BenchAction, ModuleFailedError
from ..plugin_utils._ansible.named_drives import names_in
from ..plugin_utils._config.drive_inputs import read_consent, read_selectors, resolve_queries
from ..plugin_utils._results.run_folder import choose_run_id


class ActionModule(BenchAction, ActionBase):
    overrides: ClassVar = {
        "select": "drives_select",
        "erase": "drives_erase",
        "erase_signatures": "drives_erase_signatures",
        "read_in_use": "drives_read_in_use",
        "run_id": "nvmefleet_run_id",
        "fio": "nvmefleet_fio",
    }

    def act(self) -> dict[str, Any]:
        if self.arguments["for_swap"] and self.inputs["swap_tuning_memory_drive_technology"]:
            return {"targets": []}
        try:
            return self._find()
        except ModuleFailedError as failure:
            write_json(losses.disks_file(self.host), failure.result.pop("disks", []))
            raise

    def _find(self) -> dict[str, Any]:
        memory_only = self.arguments["memory_only"]
        selectors = [] if memory_only else read_selectors(self.inputs, self.host_path)
        search = {
            "run_id": choose_run_id(self.inputs, self.variables),
            "select": resolve_queries(selectors, self.list_disks),
            "fio": self.inputs["nvmefleet_fio"],
            **read_consent(self.inputs),
            **{name: self.arguments[name] for name in ("format_to", "for_swap", "paging", "spdk")},
        }
        found = self.windows.find_drives(**search) if self.is_windows else self.on_host("host_drives", **search)
        if found.get("failed"):  # On Windows, where the controller does the guarding.
            raise ModuleFailedError(found)
        return {**found, "selectors": selectors, "named": [] if memory_only else names_in(self.inputs)}
