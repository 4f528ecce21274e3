"""Start a host's runner, and leave the host alone."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.action import BenchAction
from ..plugin_utils.collecting import collect
from ..plugin_utils.tuning_inputs import REGISTERED, settings_in


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        settings = settings_in([self.variables.get(name, {}) for name in REGISTERED])
        started = self.on_host(
            "start_run", plan={**self.variables["__nvmefleet_planned"]["plan"], "settings": settings}
        )
        if started["errors"] and not started["remaining_s"]:
            return collect(self)  # No drive is left, so say why now and not when the fleet is done.
        for error in started["errors"]:
            self._display.warning(f"{self.variables['inventory_hostname']} goes on without {error}")
        if started["remaining_s"] is None:
            return started
        ends_at = time.monotonic() + started["remaining_s"]
        if self._connection.transport == "ssh":
            self._connection.reset()  # Or the login would time out, and be torn down, during a point.
        return {**started, "ends_at": ends_at}
