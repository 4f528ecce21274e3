"""Look at a host's run. No module runs there, because that would start the point under way again."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible import losses
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._results.host_status import read_status, status_command
from ..plugin_utils._results.run_folder import RunFolder


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        if self.is_windows:
            return {"status": {"run_id": "", "state": "not shown for Windows", "remaining_s": None, "failures": []}}
        ran = self._low_level_execute_command(status_command(self.state_dir()))
        self.log_out()
        status, record = read_status(self.host, ran["stdout"] or ran["stderr"])
        folder = RunFolder(losses.noted().path / "status")
        if record:
            folder.save_record(record)
        return {"status": status, "folder": str(folder.path)}
