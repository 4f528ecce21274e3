"""Hold all reboots while hosts are down that an earlier attempt may have broken."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._common.text import join_names
from ..plugin_utils._config.tuning_inputs import batches


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        found, configured, proven, rebooting = (
            self.hosts.results(self.arguments[option], lost_too=True)
            for option in ("drives_from", "configured_from", "proven_from", "rebooting_from")
        )
        rung = self.arguments["rung"]
        wanting = [host for host, result in configured.items() if result.get("reboot") and result["rung"] == rung]
        down = [host for host in found if any(map(_is_down, (found[host], configured[host], proven[host])))]
        not_back = [host for host, has_begun in rebooting.items() if has_begun]
        if wanting and not_back:
            held = f"held, because the reboot of {join_names(not_back)} failed"
        elif wanting and len(down) > self.inputs["kernel_tuning_reboot_max_down"]:
            held = (
                f"held while {join_names(down)} cannot be reached, or failed the checks after a reboot by nvmefleet. "
                "Repair those hosts, leave them out with -l, or raise kernel_tuning_reboot_max_down"
            )
        else:
            return {"held": "", "batches": batches(wanting, self.inputs["kernel_tuning_reboot_batch"]) if rung else []}
        self._display.warning(f"Reboots are {held}.")
        return {"held": held, "batches": []}


def _is_down(result: dict[str, Any]) -> bool:
    return bool(result.get("unreachable") or result.get("reboot_unproven"))
