"""Hold all reboots while hosts are down that an earlier attempt may have broken."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.action import BenchAction
from ..plugin_utils.text import some


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        results = self.of_each_host("__drives_found", "__kernel_tuning_applied", lost_too=True)
        down = [
            host
            for host, steps in results.items()
            if any(result.get("unreachable") or result.get("reboot_unproven") for result in steps)
        ]
        wanted = any(applied.get("reboot") for _found, applied in results.values())
        if not wanted or len(down) <= self.inputs["kernel_tuning_reboot_max_down"]:
            return {"held": ""}
        held = (
            f"held while {some(down)} cannot be reached, or did not come back whole from a reboot of ours. "
            "Repair that, leave it out with -l, or raise kernel_tuning_reboot_max_down"
        )
        self._display.warning(f"Reboots are {held}.")
        return {"held": held}
