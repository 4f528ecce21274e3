"""Say which runs were stopped, and choose the one to report."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._common.text import by_text, join_names, section


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        results = self.hosts.results(self.arguments["stopped_from"])
        asked, known = self.inputs["nvmefleet_run_id"], {name for each in results.values() for name in each["known"]}
        if asked and asked not in known:
            raise BenchError(
                f"None of these hosts has a run {asked}. Runs on these hosts: {join_names(known) or 'none'}."
            )
        stopped = by_text((host, result["run_id"]) for host, result in results.items() if result["run_id"])
        lines = [f"{run_id} on {join_names(hosts)}" for run_id, hosts in stopped.items()]
        if len(stopped) > 1:
            lines.append("Collect each with: stop.yml -e nvmefleet_run_id=<its id>")
        if not stopped:
            lines.append("Nothing was running.")
            if known and not asked:
                lines.append(
                    "Collect a finished run with: stop.yml -e nvmefleet_run_id=<its id>. "
                    f"Runs on these hosts: {join_names(known)}."
                )
        self.show("\n".join(section("Would stop" if self.check_mode else "Stopped", lines)))
        run_id = next(iter(stopped)) if len(stopped) == 1 else asked
        return {"run_id": None if self.check_mode else run_id}
