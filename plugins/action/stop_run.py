"""End a host's run."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction


class ActionModule(BenchAction, ActionBase):
    overrides: ClassVar = {"run_id": "nvmefleet_run_id"}

    def act(self) -> dict[str, Any]:
        run_id = self.inputs["nvmefleet_run_id"]
        return self.windows.stop_run(run_id) if self.is_windows else self.on_host("host_stop", run_id=run_id)
