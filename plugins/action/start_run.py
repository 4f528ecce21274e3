"""Start a host's runner, and leave the host alone."""

from __future__ import annotations

import math
import time
from typing import Any, ClassVar

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..module_utils._common.packing import pack_json, unpack_json
from ..module_utils._model.plan import Plan
from ..module_utils._model.setting_state import PENDING_REBOOT
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.collecting import collect
from ..plugin_utils._ansible.following import follow
from ..plugin_utils._config.tuning_inputs import settings_in
from ..plugin_utils._results.run_folder import RunFolder


class ActionModule(BenchAction, ActionBase):
    overrides: ClassVar = {"keep_runs": "nvmefleet_keep_runs"}

    def act(self) -> dict[str, Any]:
        plan, deadline = self._plan_with_settings(), self.deadline
        options = {
            "plan": pack_json(plan),
            "keep_runs": self.inputs["nvmefleet_keep_runs"],
            "deadline_s": None if deadline is None else deadline - time.time(),
        }
        if self.is_windows:
            started = self.windows.start_run(self.arguments["drives"], **options)
        else:
            started = self.on_host("host_start", **options)
        if started["errors"] and not started["remaining_s"]:  # No drive is left, so say why now and not at the end.
            return {**collect(self, plan["run_id"], RunFolder(self.arguments["folder"])), "changed": True}
        for error in started["errors"]:
            self._display.warning(f"{self.host} goes on without {error}")
        if started["remaining_s"] is None:
            return started
        allowed_s = (deadline or math.inf) - time.time()
        now = time.monotonic()
        ends_at = now + min(started["remaining_s"], allowed_s)
        ends_by = now + min(started.get("longest_s", started["remaining_s"]), allowed_s)
        news = follow(self, started.pop("python", ""), started.pop("address", ""))
        self.log_out()
        times = {"began_at": now, "ends_at": ends_at, "ends_by": ends_by, "deadline_in_s": deadline and allowed_s}
        may_end_early = any("limits" in step for step in plan["steps"])
        return {**started, **times, "news": news, "may_end_early": may_end_early}

    def _plan_with_settings(self) -> Plan:
        """Add where the tuning settings stand: to the plan, or in a ladder to the rung that is about to run."""
        plan: Plan = unpack_json(self.arguments["plan"])
        settings = settings_in([self.variables.get(name, {}) for name in self.arguments["tuning_from"]])
        rung = self.arguments["rung"]
        if not rung:
            return {**plan, "settings": settings}
        if waiting := [each["name"] for each in settings if each["state"] == PENDING_REBOOT]:
            raise BenchError(
                f"The ladder's step {rung} is not measured, because {', '.join(waiting)} waits for a reboot."
            )
        for each in plan["ladder"]:
            each["settings"] = settings if each["name"] == rung else []
        return {**plan, "rung": rung}
