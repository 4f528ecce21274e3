"""Carry run folders between the controller and the archive host, to which this task is delegated."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any, ClassVar

from ansible.plugins.action import ActionBase

from ..module_utils._backends.run_archive import EVERYTHING, unzip_folders, zip_folders
from ..module_utils._common import units
from ..plugin_utils._ansible import awx
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.archive_host import ArchiveHost
from ..plugin_utils._ansible.fleet_scope import scope_of
from ..plugin_utils._ansible.gathering import own_run, published_slices, report_folder
from ..plugin_utils._config.criteria import PREVIOUS
from ..plugin_utils._results.run_folder import RunFolder


class ActionModule(BenchAction, ActionBase):
    overrides: ClassVar = {"directory": "fleet_report_archive_dir"}
    loses_its_host = False

    def act(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as scratch:
            local = Path(scratch, "runs.zip")
            return self._store(local) if self.arguments["do"] == "store" else self._fetch(local)

    def _store(self, local: Path) -> dict[str, Any]:
        zip_folders([Path(self.arguments["folder"] or report_folder(self).path)], EVERYTHING, local)
        return ArchiveHost(self).send(local, do="store", in_workflow="awx_workflow_job_id" in self.variables)

    def _fetch(self, local: Path) -> dict[str, Any]:
        folder, names = report_folder(self), [each["folder"] for each in published_slices(self)]
        baselines = self.inputs["fleet_report_baseline"], folder.exists() and folder.manifest()["criteria"]["baseline"]
        wants_previous = PREVIOUS in baselines and not (self.sliced and own_run(self))
        if not (names or wants_previous):
            return {}
        previous_to = self._about(folder) if wants_previous else None
        found = ArchiveHost(self).fetch(local, do="fetch", folders=names, previous_to=previous_to)
        copies = {path.name: str(path) for path in unzip_folders(local, folder.path.parent / ".fetched")}
        return {"baseline": copies.pop(found["previous"], None), "slices": copies}

    def _about(self, folder: RunFolder) -> dict[str, Any]:
        about = {
            "run_id": folder.path.name,
            "started": units.now(),
            "hosts": sum(each["hosts"] for each in published_slices(self)),
            "names": self.variables["ansible_play_hosts_all"],
            "is_retry": scope_of(self.variables, ())["is_partial"] or awx.launched_as(self.variables, "relaunch"),
        }
        if folder.exists():
            about.update(started=folder.manifest()["started"], hosts=len(folder.manifest()["expected"]))
        return about
