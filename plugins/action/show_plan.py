"""Show the fleet's plan before it starts."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.action import BenchAction
from ..plugin_utils.preview import plan_text
from ..plugin_utils.survey import check_point_names


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        results = self.of_each_host("__nvmefleet_planned", "__drives_found")
        plans = {host: planned["plan"] for host, (planned, _found) in results.items()}
        estimates = {host: planned["estimate"] for host, (planned, _found) in results.items()}
        found = {host: found for host, (_planned, found) in results.items()}
        check_point_names(plans)
        self.show(plan_text(plans, estimates, found, every_drive=self.check_mode))
        return {}
