"""Hold all reboots while hosts are down that an earlier attempt may have broken."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._common.text import join_names
from ..plugin_utils._config.tuning_inputs import batches


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        results = self.of_each_host(
            "__drives_found", "__kernel_tuning_applied", "__kernel_tuning_proven", lost_too=True
        )
        down = [
            host
            for host, steps in results.items()
            if any(result.get("unreachable") or result.get("reboot_unproven") for result in steps)
        ]
        wanting = [
            host
            for host, (_found, applied, _proven) in results.items()
            if applied.get("reboot") and applied["rung"] == self.rung
        ]
        stranded = [host for host, (begun,) in self.of_each_host("__ladder_rebooting", lost_too=True).items() if begun]
        if wanting and stranded:
            held = f"held, because the reboot of {join_names(stranded)} failed"
        elif wanting and len(down) > self.inputs["kernel_tuning_reboot_max_down"]:
            held = (
                f"held while {join_names(down)} cannot be reached, or did not come back whole from a reboot of ours. "
                "Repair that, leave it out with -l, or raise kernel_tuning_reboot_max_down"
            )
        else:
            return {
                "held": "",
                "batches": batches(wanting, self.inputs["kernel_tuning_reboot_batch"]) if self.rung else [],
            }
        self._display.warning(f"Reboots are {held}.")
        return {"held": held, "batches": []}
