"""Start a host's runner, and leave the host alone."""

from __future__ import annotations

import math
import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..module_utils._common.packing import pack_json, unpack_json
from ..module_utils._model.setting_state import PENDING_REBOOT
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.collecting import collect
from ..plugin_utils._config.tuning_inputs import REGISTERED, settings_in


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        settings = settings_in([self.variables.get(name, {}) for name in REGISTERED])
        plan = {**unpack_json(self.variables["__nvmefleet_planned"]["plan"]), "settings": settings}
        if self.rung:
            waiting = [each["name"] for each in settings if each["state"] == PENDING_REBOOT]
            if waiting:
                raise BenchError(
                    f"The rung {self.rung} is not measured, since {', '.join(waiting)} waits for a reboot."
                )
            ladder = [{**rung, "settings": settings if rung["name"] == self.rung else []} for rung in plan["ladder"]]
            plan.update(settings=[], rung=self.rung, ladder=ladder)
        deadline = self.deadline
        started = self.on_host(
            "start_run",
            plan=pack_json(plan),
            keep_runs=self.inputs["nvmefleet_keep_runs"],
            deadline_s=None if deadline is None else deadline - time.time(),
        )
        if started["errors"] and not started["remaining_s"]:
            return collect(self)  # No drive is left, so say why now and not when the fleet is done.
        for error in started["errors"]:
            self._display.warning(f"{self.variables['inventory_hostname']} goes on without {error}")
        if started["remaining_s"] is None:
            return started
        ends_at = time.monotonic() + min(started["remaining_s"], (deadline or math.inf) - time.time())
        self.log_out()
        return {**started, "ends_at": ends_at}
