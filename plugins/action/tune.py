"""Apply one tuning role's settings."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.action import BenchAction
from ..plugin_utils.tuning_inputs import wanted_by


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"role"})

    def act(self) -> dict[str, Any]:
        wanted = wanted_by(self._task.args["role"], self.inputs)
        result = self.on_host("tune", **wanted) if wanted else {"settings": [], "reboot_required": False}
        return {
            **result,
            "reboot": result["reboot_required"] and self.inputs["kernel_tuning_reboot"],
            "reboot_timeout_s": self.inputs["kernel_tuning_reboot_timeout"],
        }
