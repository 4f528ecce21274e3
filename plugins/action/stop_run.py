"""End a host's run."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        return self.on_host("stop_run", run_id=self.inputs["nvmefleet_run_id"])
