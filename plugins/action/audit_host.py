"""Look at one host, and change nothing."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._config.drive_inputs import read_selectors, resolve_queries
from ..plugin_utils._config.tuning_inputs import ROLES


class ActionModule(BenchAction, ActionBase):
    overrides: ClassVar = {"select": "drives_select", "fio": "nvmefleet_fio"}

    def act(self) -> dict[str, Any]:
        selectors = resolve_queries(read_selectors(self.inputs, self.host_path), self.list_disks)
        if self.is_windows:
            return self.windows.audit_host(selectors)
        kernel, cpu, irq = (wanted(self.inputs) for wanted in ROLES.values())
        wanted = {**kernel, "runtime": {**cpu["runtime"], **irq["runtime"]}, **(self.arguments["wanted"] or {})}
        return self.on_host("host_audit", select=selectors, wanted=wanted, fio=self.inputs["nvmefleet_fio"])
