"""Show where the hosts are in their runs, and the fleet table of the points that are finished."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._analysis.fleet import Fleet
from ..plugin_utils._analysis.rows import build_rows
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._common.text import by_text, printable, section
from ..plugin_utils._render.latency_table import latency_table
from ..plugin_utils._render.status_text import status_lines
from ..plugin_utils._results.host_status import HostStatus
from ..plugin_utils._results.run_folder import RunFolder

NO_ANSWER: HostStatus = {"run_id": "", "state": "no answer", "remaining_s": None, "failures": []}


class ActionModule(BenchAction, ActionBase):
    loses_its_host = False

    def act(self) -> dict[str, Any]:
        results = self.hosts.results(self.arguments["status_from"], lost_too=True)
        hosts = {host: result.get("status", NO_ANSWER) for host, result in results.items()}
        lines = status_lines(hosts)
        for run_id, names in by_text((host, own["run_id"]) for host, own in hosts.items() if own["run_id"]).items():
            fleet = Fleet()
            fleet.load_all(RunFolder(results[names[0]]["folder"]), names)
            rows = build_rows([pool for pool in fleet.pools() if not pool.in_use], {})
            if table := latency_table({"points": [row.summary for row in rows], "unpooled": []}, has_page=False):
                lines += ["", printable(f"The finished points of run {run_id}. Nothing is judged yet."), *table]
            lines += section("Left out", [f"{host}: {why}" for host, why in fleet.unreadable.items()])
        self.show("\n".join(lines))
        return {}
