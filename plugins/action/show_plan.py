"""Show the fleet's plan before it starts."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.packing import unpack_json
from ..plugin_utils.action import BenchAction
from ..plugin_utils.criteria import check_matches, lines_of
from ..plugin_utils.preview import plan_text
from ..plugin_utils.survey import check_point_names


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        planned = {host: result for host, (result,) in self.of_each_host("__nvmefleet_planned").items()}
        found = {host: result for host, (result,) in self.of_each_host("__drives_found", lost_too=True).items()}
        plans = {host: unpack_json(result["plan"]) for host, result in planned.items()}
        estimates = {host: result["estimate"] for host, result in planned.items()}
        check_point_names(plans)
        for line in lines_of({host: self.inputs_of(host) for host in plans}):
            check_matches(line, [step for host in line["hosts"] for step in plans[host]["steps"]])
        self.show(plan_text(plans, estimates, found, every_drive=self.check_mode))
        if self.deadline and max(each["length_s"] for each in estimates.values()) > self.deadline - time.time():
            self._display.warning("The plan is longer than nvmefleet_deadline allows. The rest will be skipped.")
        return {}
