"""Show the fleet's plan before it starts."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.packing import unpack_json
from ..module_utils._model.plan import Plan
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.judging import read_judging_from_hosts
from ..plugin_utils._common.text import section
from ..plugin_utils._config.criteria import Limit, check_matches, limits_of
from ..plugin_utils._plan.costs import check_wear
from ..plugin_utils._plan.fleet_checks import check_point_names
from ..plugin_utils._render.plan_preview import no_limit_lines, no_trial_lines, plan_text
from ..plugin_utils._results.expected_work import expect_plans
from ..plugin_utils._results.run_folder import RunFolder


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        planned = self.hosts.results(self.arguments["plans_from"])
        found = self.hosts.results(self.arguments["drives_from"], lost_too=True)
        plans = {host: unpack_json(result["plan"]) for host, result in planned.items()}
        estimates = {host: result["estimate"] for host, result in planned.items()}
        check_point_names(plans)
        run = self.arguments["run"]
        is_whole_fleet = not run["is_partial"] and plans.keys() >= set(self.variables["ansible_play_hosts_all"])
        for limit in limits_of({host: self.hosts.inputs_of(host) for host in plans}):
            check_matches(limit, [plans[host] for host in limit["hosts"]], is_whole_fleet)
        no_trial = {host: result["no_trial_boot"] for host, result in planned.items() if result["no_trial_boot"]}
        remarks = list(dict.fromkeys(remark for result in planned.values() for remark in result["remarks"]))
        text = plan_text(plans, estimates, found, self.check_mode)
        no_limit = no_limit_lines(plans, self._limits_in_force(plans))
        self.show("\n".join(["", text, *no_limit, *section("Job files", remarks, most=60), *no_trial_lines(no_trial)]))
        if self.check_mode:  # Otherwise make_plan has refused each such host already.
            for host, plan in plans.items():
                check_wear(plan, estimates[host])
        if self.deadline and max(each["length_s"] for each in estimates.values()) > self.deadline - time.time():
            self._display.warning("The plan is longer than nvmefleet_deadline allows. The rest will be skipped.")
        if self.check_mode:
            return {}
        folder = RunFolder(run["folder"])
        if run["folder_is_new"] and any(found[host]["attached"] for host in plans):
            stored = {host: plan["judged_by"] for host, plan in plans.items()}
            folder.note(**read_judging_from_hosts(self, folder, stored))
        expect_plans(folder, plans, {host: result["own_points"] for host, result in planned.items()})
        return {}

    def _limits_in_force(self, plans: dict[str, Plan]) -> list[Limit]:
        """The limits, with those that an earlier call gave and this one does not repeat."""
        given = {host: plan["judged_by"]["others"] | plan["judged_by"]["extra"] for host, plan in plans.items()}
        return limits_of({host: self.hosts.inputs_of(host).overridden(own) for host, own in given.items()})
