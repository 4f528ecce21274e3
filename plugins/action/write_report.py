"""Write the report, and fail if its verdict is fail. A callback cannot do the latter."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import BenchError
from ..plugin_utils.action import BenchAction
from ..plugin_utils.fleet import Fleet
from ..plugin_utils.report import build_report, write_report
from ..plugin_utils.run_folder import RunFolder
from ..plugin_utils.table import render
from ..plugin_utils.watcher import EVENT, Watcher


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        # This task may have fallen to a host that was lost before the run began.
        runs = (run for (run,) in self.of_each_host("__nvmefleet_run").values() if "folder" in run)
        run = next(runs, None)
        if run is None:
            raise BenchError("There is no run to report: fleet_report has to follow fio_matrix in the playbook.")
        folder = RunFolder(run["folder"])
        report = build_report(folder, Fleet())
        write_report(folder, report)
        if not Watcher.active:  # A playbook of the user's own, without the callback.
            self.show(render(report, folder.report_file))
        failed = report["verdict"] == "fail"
        return {
            EVENT: "reported",
            "failed": failed,
            "msg": f"The fleet's verdict is {report['verdict']}" + (f": {report['reasons'][0]}" if failed else ""),
            "verdict": report["verdict"],
            "path": str(folder.report_file),
        }
