"""Choose the run's id, once, and open its folder."""

from __future__ import annotations

import os
import uuid
from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.action import BenchAction
from ..plugin_utils.run_folder import RunFolder, choose_run_id
from ..plugin_utils.watcher import EVENT


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"report"})

    def act(self) -> dict[str, Any]:
        hosts = self.variables["ansible_play_hosts_all"]
        # run_once repeats for each batch of a serial play, and for each role that begins a run.
        earlier = self.variables.get("__nvmefleet_run") or self.variables["hostvars"].raw_get(hosts[0]).get(
            "__nvmefleet_run"
        )
        if earlier and self.inputs["nvmefleet_run_id"] in (None, earlier["run_id"]):
            run = {name: earlier[name] for name in ("run_id", "folder", "call")}
        else:
            run_id = choose_run_id(self.inputs, self.variables)
            results = os.path.abspath(os.path.expanduser(self.inputs["nvmefleet_results_dir"]))
            run = {"run_id": run_id, "folder": os.path.join(results, run_id), "call": uuid.uuid4().hex}
        if self.check_mode:
            return run
        RunFolder(run["folder"]).begin(run["call"], hosts, self.inputs["fleet_report_max_missing"])
        return {**run, EVENT: "begun"} if self._task.args.get("report", True) else run
