"""Write the report, and publish its summary. A callback cannot do the latter."""

from __future__ import annotations

import gc
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.shapes import FOREIGN_MODEL
from ..plugin_utils import slices
from ..plugin_utils.action import BenchAction
from ..plugin_utils.analysis.report import build_report
from ..plugin_utils.gathering import gather
from ..plugin_utils.inputs import check_spelling
from ..plugin_utils.render.artifact import artifact
from ..plugin_utils.render.files import write_report
from ..plugin_utils.text import printable
from ..plugin_utils.watcher import EVENT, Watcher


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        gc.disable()  # This process ends with the task, and looking for cycles among a fleet's figures is slow.
        check_spelling(self.variables)
        folder, fleet = gather(self)
        report = build_report(folder, fleet)
        ours = [row for row in report.summary["points"] if row["model"] != FOREIGN_MODEL]
        folder.note(is_routine=bool(ours) and not report.summary["ladder"])
        table = write_report(folder, report)
        if not Watcher.active:  # A playbook of the user's own, without the callback.
            self.show(table)
        verdict, reasons = report.summary["verdict"], report.summary["reasons"]
        published = slices.publish(folder) if folder.manifest()["is_slice"] else {"nvmefleet": artifact(report.summary)}
        if (
            any(each.get("files", "") is None for each in published.values())
            and not self.inputs["fleet_report_archive_host"]
        ):
            verdict, reasons = "fail", ["this slice is too large for an artifact. Use more slices, or an archive host"]
        return {
            EVENT: "reported",
            "ansible_stats": {"data": published, "per_host": False, "aggregate": False},
            "msg": f"The fleet's verdict is {verdict}" + (f": {printable(reasons[0])}" if verdict == "fail" else ""),
            "verdict": verdict,
            "folder": str(folder.path),
            "path": str(folder.report_file),
        }
