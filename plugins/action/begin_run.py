"""Choose the run's id, once, and open its folder."""

from __future__ import annotations

import uuid
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import BenchError
from ..plugin_utils import slices
from ..plugin_utils.action import BenchAction
from ..plugin_utils.judging import read_judging, read_judging_again
from ..plugin_utils.run_folder import RunFolder, choose_run_id, folder_of
from ..plugin_utils.watcher import EVENT


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"run_id"})

    def act(self) -> dict[str, Any]:
        hosts, stopping = self.variables["ansible_play_hosts_all"], self._task.args.get("run_id")
        stopped = self.of_each_host("__nvmefleet_stopped", lost_too=True) if stopping else {}
        if stopping:  # A host that did not answer may be part of it.
            hosts = [host for host, (result,) in stopped.items() if stopping in result.get("known", [stopping])]
        if len(self.variables["ansible_play_batch"]) < len(self.variables["ansible_play_hosts"]):
            raise BenchError("All hosts measure together, so this play cannot have `serial`.")
        earlier = self.variables.get("__nvmefleet_run")
        if earlier and self.inputs["nvmefleet_run_id"] in (None, earlier["run_id"]):
            run = {name: earlier[name] for name in ("run_id", "folder", "call")}
        else:
            run_id = stopping or choose_run_id(self.inputs, self.variables)
            name = slices.folder_name(run_id, self.variables["ansible_play_hosts_all"]) if self.sliced else run_id
            run = {"run_id": run_id, "folder": str(folder_of(self.inputs, name)), "call": uuid.uuid4().hex}
        if self.inputs["fleet_report_sources"]:
            raise BenchError("fleet_report_sources is for report.yml. A run that measures reports on itself.")
        folder = RunFolder(run["folder"])
        # Stored now, because the callback reports if no host is left to run a task.
        if stopping and folder.exists():
            judging = read_judging_again(self, folder, hosts)
        else:
            judging = read_judging(self, folder, {*hosts, *(folder.manifest()["expected"] if folder.exists() else ())})
        if self.check_mode:
            return run
        folder.begin(run["call"], hosts)
        folder.note(**judging, run_id=run["run_id"], is_slice=self.sliced)
        if any(result.get("run_id") for (result,) in stopped.values()):
            folder.note(measured=True)
        return {**run, EVENT: "begun"} if self.measures_points else run
