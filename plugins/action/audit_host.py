"""Look at one host, and change nothing."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._config.drive_inputs import read_selectors, resolve_queries
from ..plugin_utils._config.tuning_inputs import ROLES


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        selectors = resolve_queries(
            read_selectors(self.inputs, self.host_path), lambda: self.on_host("find_drives")["disks"]
        )
        kernel, cpu, irq = (wanted(self.inputs) for wanted in ROLES.values())
        wanted = {**kernel, "runtime": {**cpu["runtime"], **irq["runtime"]}}
        return self.on_host("audit_host", select=selectors, wanted=wanted, fio=self.inputs["nvmefleet_fio"])
