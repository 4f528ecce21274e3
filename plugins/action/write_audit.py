"""Show the fleet's audit, and save it with a consent file to review."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common.files import write_bytes, write_json
from ..module_utils._common.units import counted
from ..plugin_utils._analysis.fleet_audit import build_audit, erasable
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._config.spelling import AUDIT_ARTIFACT
from ..plugin_utils._render.audit_outputs import audit_artifact, consent_file, render_audit
from ..plugin_utils._results.run_folder import choose_run_id, folder_of


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        hosts = {host: result["audit"] for host, result in self.hosts.results(self.arguments["audits_from"]).items()}
        missing = [host for host in self.variables["ansible_play_hosts_all"] if host not in hosts]
        audit = build_audit(
            hosts, missing, "benchmark" if self.inputs["nvmefleet_tuning"] == "benchmark" else "production"
        )
        self.show(render_audit(audit))
        drives = counted(sum(map(len, erasable(audit).values())), "drive")
        published = {
            "ansible_stats": {"data": {AUDIT_ARTIFACT: audit_artifact(audit)}, "per_host": False, "aggregate": False}
        }
        if self.under_awx:  # The files go with the job's container.
            self.show(f"\nConsent to review, for {drives}. It is also in the artifact {AUDIT_ARTIFACT}.")
            self.show(consent_file(audit))
        if self.check_mode:
            return published
        folder = folder_of(self.inputs, choose_run_id(self.inputs, self.variables, reserve=True))
        write_json(folder / "audit.json", audit)
        write_bytes(folder / "consent.yml", consent_file(audit).encode())
        if not self.under_awx:
            self.show(f"\nAudit: {folder / 'audit.json'}\nConsent to review, for {drives}: {folder / 'consent.yml'}")
        return {**published, "changed": True, "path": str(folder / "audit.json")}
