"""Apply one tuning role's settings."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import BenchError
from ..plugin_utils.action import BenchAction
from ..plugin_utils.tuning_inputs import UNDONE, reboot_options, wanted_by


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"role", "about_to_reboot", "expect_drives"})

    def act(self) -> dict[str, Any]:
        arguments = dict(self._task.args)
        role = arguments.pop("role")
        wanted = UNDONE[role] if self.variables.get("__nvmefleet_restoring") else wanted_by(role, self.inputs)
        if arguments.get("about_to_reboot") and self.deadline is not None and self.deadline <= time.time():
            raise BenchError("Not rebooting: nvmefleet_deadline has passed.")
        untouched = {"settings": [], "drives": [], "reboot_required": False}
        result = self.on_host("tune", **wanted, **arguments) if wanted else untouched
        return {
            **result,
            "reboot": result["reboot_required"] and self.inputs["kernel_tuning_reboot"],
            **reboot_options(self.inputs),
        }
