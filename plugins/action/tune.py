"""Apply one tuning role's settings."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..module_utils._model.drive import is_device
from ..module_utils._tuning.ladder_state import END
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._config.rungs import on_rung
from ..plugin_utils._config.tuning_inputs import UNDONE, reboot_options, swap_wanted, wanted_by
from ..plugin_utils._plan.fleet_checks import refuse_shared

UNTOUCHED: dict[str, Any] = {"settings": [], "reboot_required": False, "rung": "", "reboot": False}


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"role", "about_to_reboot", "after_reboot"})

    def act(self) -> dict[str, Any]:
        if "__nvmefleet_checked" not in self.variables:  # The role runs alone.
            self.check_playbook()
        arguments = dict(self._task.args)
        role, restoring = arguments.pop("role"), bool(self.variables.get("__nvmefleet_restoring"))
        if self.is_windows:
            return {**UNTOUCHED, **self._on_windows(role, restoring), "is_windows": True}
        if role == "windows_tuning":
            return UNTOUCHED
        ending = bool(self.variables.get("__ladder_ending")) and self.inputs["nvmefleet_tuning"] != "none"
        arguments["restoring"] = restoring or ending
        inputs = self.inputs
        if self.rung:
            rungs = self.variables["__nvmefleet_planned"]["rungs"]
            inputs = on_rung(inputs, next(rung for rung in rungs if rung["name"] == self.rung))
        if self.rung or ending:
            arguments["rung"] = self.rung or END
        if restoring or ending:
            wanted = UNDONE[role]
        else:
            wanted = self._swap() if role == "swap_tuning" else wanted_by(role, inputs)
        if arguments.get("about_to_reboot") and self.deadline is not None and self.deadline <= time.time():
            raise BenchError("Not rebooting: nvmefleet_deadline has passed.")
        result = self.on_host("tune", **wanted, **arguments) if wanted else UNTOUCHED
        return {
            **result,
            "rung": self.rung,
            "reboot": result["reboot_required"] and self.inputs["kernel_tuning_reboot"] and not self.sliced,
            **reboot_options(self.inputs),
        }

    def _swap(self) -> dict[str, Any]:
        if self.inputs["nvmefleet_tuning"] == "none":
            self._display.warning("No swap is made where nvmefleet_tuning is none.")
            return {}
        wanted = swap_wanted(self.inputs)
        if "swap" in wanted:
            targets = [target for target in self.variables["__drives_found"]["targets"] if target["erase"]]
            refuse_shared(targets, self.variables["__drives_compared"]["shared"])
            if not all(is_device(target["drive"]) for target in targets):
                raise BenchError("drives_select: a scratch file cannot become swap. Select drives.")
            wanted["swap"]["targets"] = targets
        return wanted

    def _on_windows(self, role: str, restoring: bool) -> dict[str, Any]:
        """Our playbooks tune Windows in the kernel's task, so that a Linux host has no task to skip."""
        stands_in = role == "kernel_tuning" and self.variables.get("__nvmefleet_any_system")
        if role != "windows_tuning" and not stands_in:
            return {}
        if restoring:
            return self.windows.tune("none")
        profile = self.inputs["nvmefleet_tuning"]
        return {} if profile == "none" or self.variables.get("__ladder_ending") else self.windows.tune(profile)
