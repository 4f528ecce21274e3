"""Write the report, and publish its summary. A callback cannot do the latter."""

from __future__ import annotations

import gc
from contextlib import suppress
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..module_utils._common.files import read_json
from ..plugin_utils._analysis.against_baseline import WORSE_THAN_BEFORE
from ..plugin_utils._analysis.report import Report, build_report
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.failed_hosts import job_outcome
from ..plugin_utils._ansible.gathering import gather, own_run
from ..plugin_utils._ansible.watcher import EVENT, Watcher
from ..plugin_utils._render.artifact import artifact
from ..plugin_utils._render.report_files import write_report
from ..plugin_utils._results import controller_claim, slices
from ..plugin_utils._results.run_folder import RunFolder


class ActionModule(BenchAction, ActionBase):
    loses_its_host = False

    def act(self) -> dict[str, Any]:
        gc.disable()  # This process ends with the task, and looking for cycles among a fleet's figures is slow.
        if not own_run(self):  # Else that was done before the run.
            self.check_playbook()
        folder, fleet = gather(self)
        published = self._publish_slice(folder) if folder.manifest()["is_slice"] else {}
        report = build_report(folder, fleet)
        ours = [row for row in report.summary["points"] if not row["foreign"]]
        worse_hosts = sorted({each.host for each in report.findings if each.host and each.code in WORSE_THAN_BEFORE})
        folder.note(
            is_routine=bool(ours) and not (report.summary["ladder"] or report.summary["accepting"]),
            worse_hosts=worse_hosts,
        )
        # An attempt to attach that collected nothing must not displace the run in the archive.
        archives = bool(self.inputs["fleet_report_archive_host"] and (fleet.hosts or not own_run(self)))
        changed = self._says_something_new(folder, report)
        table = write_report(folder, report, self._kept_at(folder, archives))
        controller_claim.release(folder.path)
        if not Watcher.active:  # A playbook of the user's own, without the callback.
            self.show(table)
        data = published or {"nvmefleet": artifact(report.summary)}
        return {
            **job_outcome(report, self.variables, self.under_awx),
            "changed": changed,
            EVENT: "reported",
            "ansible_stats": {"data": data, "per_host": False, "aggregate": False},
            "verdict": report.summary["verdict"],
            "archives": archives,
            "folder": str(folder.path),
            "path": str(folder.report_file),
        }

    def _says_something_new(self, folder: RunFolder, report: Report) -> bool:
        """Repeating a finished run writes its report again. That is no change, so that a run is idempotent."""
        if not own_run(self) or folder.manifest()["measured"] or not folder.report_file.is_file():
            return True
        with suppress(BenchError, LookupError, TypeError):
            earlier = read_json(folder.report_file)
            return (earlier["verdict"], earlier["reasons"]) != (report.summary["verdict"], report.summary["reasons"])
        return True

    def _publish_slice(self, folder: RunFolder) -> dict[str, Any]:
        published = slices.publish(folder)
        if not (self.inputs["fleet_report_archive_host"] or all(each["files"] for each in published.values())):
            error = "this slice is too large for an artifact. Use more slices, or an archive host"
            folder.note(errors=[*folder.manifest()["errors"], error])
        return published

    def _kept_at(self, folder: RunFolder, archives: bool) -> str | None:
        if not self.under_awx:
            return str(folder.path)
        host, directory = self.inputs["fleet_report_archive_host"], self.inputs["fleet_report_archive_dir"]
        return f"{host}:{directory.rstrip('/')}/{folder.path.name}" if archives else None
