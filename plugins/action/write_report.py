"""Write the report, and publish its summary. A callback cannot do the latter."""

from __future__ import annotations

import gc
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import BenchError
from ..plugin_utils.action import BenchAction
from ..plugin_utils.analysis.fleet import Fleet
from ..plugin_utils.analysis.report import build_report
from ..plugin_utils.inputs import check_spelling
from ..plugin_utils.judging import judge_again, read_judging
from ..plugin_utils.readers.sources import expand, read_sources
from ..plugin_utils.render.artifact import artifact
from ..plugin_utils.render.files import write_report
from ..plugin_utils.run_folder import RunFolder, choose_run_id, folder_of
from ..plugin_utils.text import printable
from ..plugin_utils.watcher import EVENT, Watcher


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        check_spelling(self.variables)
        gc.disable()  # This process ends with the task, and looking for cycles among a fleet's figures is slow.
        own = self._this_run()
        folder, fleet = (own, Watcher.merged(own)) if own else self._other_sources()
        report = build_report(folder, fleet)
        table = write_report(folder, report)
        if not Watcher.active:  # A playbook of the user's own, without the callback.
            self.show(table)
        verdict, reasons = report.summary["verdict"], report.summary["reasons"]
        return {
            EVENT: "reported",
            "ansible_stats": {"data": {"nvmefleet": artifact(report.summary)}, "per_host": False, "aggregate": False},
            "msg": f"The fleet's verdict is {verdict}" + (f": {printable(reasons[0])}" if verdict == "fail" else ""),
            "verdict": verdict,
            "folder": str(folder.path),
            "path": str(folder.report_file),
        }

    def _this_run(self) -> RunFolder | None:
        # This task may have fallen to a host that was lost before the run began.
        run = next((run for (run,) in self.of_each_host("__nvmefleet_run").values() if "folder" in run), None)
        if not run or self.inputs["fleet_report_sources"]:
            return None
        folder = RunFolder(run["folder"])
        judge_again(self, folder)
        return folder

    def _other_sources(self) -> tuple[RunFolder, Fleet]:
        given = [str(source) for source in self.inputs["fleet_report_sources"]]
        folder = RunFolder(folder_of(self.inputs, choose_run_id(self.inputs, self.variables)))
        paths, empty = expand(given, folder.path)
        own = [path for path in paths if path.resolve() == folder.path.resolve()]
        if not given or (own and len(paths) == 1 and not empty):
            if not folder.exists():
                raise BenchError(
                    "There is nothing to report. Name run folders or fio's files in fleet_report_sources, "
                    f"or an earlier run in {folder.path.parent} in nvmefleet_run_id."
                )
            judge_again(self, folder)
            return folder, Fleet()
        if own:
            raise BenchError(f"{folder.path} is among the sources, so choose another nvmefleet_run_id for the report.")
        folder.check_can_gather()
        sources = read_sources(paths, empty)
        judging = read_judging(self, folder, sources.hosts, sources.groups)
        fleet = sources.store_in(folder, given)
        folder.note(**judging)
        return folder, fleet
