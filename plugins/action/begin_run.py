"""Choose the run's id, once, and open its folder."""

from __future__ import annotations

import uuid
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.errors import BenchError
from ..plugin_utils._ansible import awx, losses
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.fleet_scope import scope_of
from ..plugin_utils._ansible.judging import read_judging, read_judging_again
from ..plugin_utils._ansible.watcher import EVENT
from ..plugin_utils._results import controller_claim, slices
from ..plugin_utils._results.run_folder import RunFolder, choose_run_id, folder_of


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        hosts, stopping = self.variables["ansible_play_hosts_all"], self.arguments["run_id"]
        stopped = self.hosts.results(self.arguments["stopped_from"], lost_too=True) if stopping else {}
        if stopping:  # A host that did not answer may be part of that run.
            hosts = [host for host, result in stopped.items() if stopping in result.get("known", [stopping])]
        if len(self.variables["ansible_play_batch"]) < len(self.variables["ansible_play_hosts"]):
            raise BenchError("All hosts measure together, so this play cannot have `serial`.")
        if self.inputs["fleet_report_sources"]:
            raise BenchError(
                "fleet_report_sources is for report.yml. "
                "Remove it to measure: this playbook reports only on the run that it measures."
            )
        if not (self.sliced or stopping):
            awx.refuse_unexpected_slice(self.variables)
        run = self._name_the_run(stopping)
        folder = RunFolder(run["folder"])
        with folder.removed_if_unused():  # Read now, because the callback reports if no host is left to run a task.
            fields = self._fields(folder, hosts, run["run_id"])
        run |= {
            "changed": not folder.exists(),
            "folder_is_new": not folder.exists(),
            "is_partial": fields["is_partial"],
        }
        if self.check_mode:
            return run
        with controller_claim.claiming(folder.path) as other:
            if other and not stopping:
                self._refuse_to_mix(folder, other, hosts, fields)
            folder.begin(run["call"], hosts)
            folder.note(**fields)
        losses.begin_run(self.variables["ansible_play_hosts"])
        if any(result.get("run_id") for result in stopped.values()):
            folder.note(measured=True)
        if "fio_matrix" not in self.arguments["roles"]:  # Without points, the callback has no table to print.
            return run
        return {**run, EVENT: "begun", "files_last": not self.under_awx}

    def _name_the_run(self, stopping: str | None) -> dict[str, Any]:
        earlier = self.variables.get(self.arguments["run_from"])
        if earlier and self.inputs["nvmefleet_run_id"] in (None, earlier["run_id"]):
            return {name: earlier[name] for name in ("run_id", "folder", "call")}
        run_id = stopping or choose_run_id(self.inputs, self.variables, reserve=not (self.check_mode or self.sliced))
        name = slices.folder_name(run_id, self.variables["ansible_play_hosts_all"]) if self.sliced else run_id
        return {"run_id": run_id, "folder": str(folder_of(self.inputs, name)), "call": uuid.uuid4().hex}

    def _fields(self, folder: RunFolder, hosts: list[str], run_id: str) -> dict[str, Any]:
        """The fields that this call sets in the run's manifest."""
        judging = (read_judging_again if folder.exists() else read_judging)(self, folder, hosts)
        scope = scope_of(self.variables, folder.manifest()["expected"] if folder.exists() else ())
        scope["is_partial"] |= self.sliced
        return {**judging, **scope, "run_id": run_id, "is_slice": self.sliced}

    def _refuse_to_mix(self, folder: RunFolder, other: str, hosts: list[str], fields: dict[str, Any]) -> None:
        """Attaching beside the first controller does no harm, as long as it is to the same run."""
        stored: dict[str, Any] = dict(folder.manifest())
        judged_alike = all(stored[name] == fields[name] for name in ("criteria", "max_missing", "fail_on"))
        if not (judged_alike and set(hosts) <= set(stored["expected"])):
            raise BenchError(
                f"Another ansible-playbook ({other}) is using {folder.path}, with other hosts or limits. "
                "Choose another nvmefleet_run_id. "
                f"If that process has ended, remove the file {controller_claim.FILE_NAME} there."
            )
