"""Apply one tuning role's settings."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._backends.host_tuning import BootPhase
from ..module_utils._common import units
from ..module_utils._common.errors import BenchError
from ..module_utils._model.drive import is_device
from ..module_utils._tuning.boot.trial_boot import CONFIRMING_S
from ..module_utils._tuning.ladder_state import END
from ..plugin_utils._ansible import losses
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.long_steps import telling
from ..plugin_utils._config.rungs import on_rung
from ..plugin_utils._config.tuning_inputs import UNDONE, reboot_options, swap_wanted, wanted_by
from ..plugin_utils._plan.fleet_checks import refuse_shared

WINDOWS_ROLE = "windows_tuning"
UNTOUCHED: dict[str, Any] = {"settings": [], "reboot_required": False, "rung": "", "reboot": False}


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        if not self.arguments["inputs_checked"]:
            self.check_playbook()
        linux_roles = [role for role in self.arguments["role"] if role != WINDOWS_ROLE]
        if len(linux_roles) > 1:
            raise BenchError(f"role: one task applies one of {' and '.join(linux_roles)}, not several.")
        if self.is_windows:
            return {**UNTOUCHED, **self._on_windows(), "is_windows": True}
        if not linux_roles:
            return UNTOUCHED
        if self.arguments["about_to_reboot"] and self.deadline is not None and self.deadline <= time.time():
            raise BenchError("Not rebooting: nvmefleet_deadline has passed.")
        options, result = reboot_options(self.inputs), self._on_linux(linux_roles[0])
        if result.get(
            "trial_boot"
        ):  # Time for the trial to start, for its limit to pass, and for the old entry to start.
            options["reboot_timeout_s"] = 3 * options["reboot_timeout_s"] + CONFIRMING_S
        if self.arguments["reboots_now"] and result.get("trial_boot") and not result.get("failed"):
            limit = units.duration(self.inputs["kernel_tuning_reboot_timeout"] + CONFIRMING_S)
            self.show(
                f"{self.host}: starting a trial boot. Unless that is confirmed within {limit}, the host falls back."
            )
        return {**result, "rung": self._rung, "reboot": result["reboot_required"] and self._may_reboot, **options}

    @property
    def _may_reboot(self) -> bool:
        return bool(self.inputs["kernel_tuning_reboot"] and not self.sliced)

    @property
    def _rung(self) -> str:
        return str(self.arguments["rung"]["name"]) if self.arguments["rung"] else ""

    def _on_linux(self, role: str) -> dict[str, Any]:
        goal = self.arguments["goal"]
        if goal == "end_ladder" and self.inputs["nvmefleet_tuning"] == "none":
            return UNTOUCHED
        wanted = self._wanted(role) if goal == "apply" else UNDONE[role]
        if not wanted:
            return UNTOUCHED
        rung = END if goal == "end_ladder" else self._rung or None
        wanted = {**wanted, "caller": losses.noted().path.parent.name}  # Each ansible-playbook has a folder of its own.
        if "kernel" in wanted:
            return self._tune_boot({**wanted, "phase": self._boot_phase(), "rung": rung})
        return self.on_host("host_tune_runtime", **wanted, rung=rung)

    def _tune_boot(self, options: dict[str, Any]) -> dict[str, Any]:
        """A host with minutes of work first says what that is, and is then asked again."""
        options["trial"] = {
            "is_wanted": self.inputs["kernel_tuning_trial_boot"],
            "host": self.host,
            "will_reboot": self._may_reboot,
            "timeout_s": self.inputs["kernel_tuning_reboot_timeout"],
        }
        first = self.on_host("host_tune_boot", **options, announce=not self.check_mode)
        if not first["slow_steps"]:
            return first
        with telling(self.show, self.host, " and ".join(first["slow_steps"])):
            result = self.on_host("host_tune_boot", **options)
        return {**result, "changed": first["changed"] or result["changed"]}

    def _boot_phase(self) -> BootPhase:
        if self.arguments["about_to_reboot"]:
            return "reboot" if self.arguments["reboots_now"] else "before_reboot"
        if self.arguments["after_reboot"]:
            return "after_reboot"
        return "configure" if self.arguments["goal"] == "apply" else "undo"

    def _wanted(self, role: str) -> dict[str, Any]:
        if role == "swap_tuning":
            return self._swap()
        return wanted_by(role, on_rung(self.inputs, self.arguments["rung"]) if self._rung else self.inputs)

    def _swap(self) -> dict[str, Any]:
        if self.inputs["nvmefleet_tuning"] == "none":
            self._display.warning("No swap is made where nvmefleet_tuning is none.")
            return {}
        wanted = swap_wanted(self.inputs)
        if "swap" in wanted:
            if not (self.arguments["drives"] and self.arguments["compared"]):
                raise BenchError("Making swap needs the options drives and compared. Use the role swap_tuning.")
            targets = [target for target in self.arguments["drives"]["targets"] if target["erase"]]
            refuse_shared(self.host, targets, self.arguments["compared"]["shared"])
            if not all(is_device(target["drive"]) for target in targets):
                raise BenchError("drives_select: a scratch file cannot become swap. Select drives.")
            wanted["swap"]["targets"] = targets
        return wanted

    def _on_windows(self) -> dict[str, Any]:
        goal, profile = self.arguments["goal"], self.inputs["nvmefleet_tuning"]
        if WINDOWS_ROLE not in self.arguments["role"]:
            return {}
        if goal == "restore":
            return self.windows.tune("none")
        return self.windows.tune(profile) if goal == "apply" and profile != "none" else {}
