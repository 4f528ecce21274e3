"""Fetch a host's record into the run's folder."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.collecting import collect
from ..plugin_utils._results.run_folder import RunFolder, choose_run_id, folder_of


class ActionModule(BenchAction, ActionBase):
    overrides: ClassVar = {"run_id": "nvmefleet_run_id"}

    def act(self) -> dict[str, Any]:
        run_id = choose_run_id(self.inputs, self.variables)
        return collect(self, run_id, RunFolder(self.arguments["folder"] or folder_of(self.inputs, run_id)))
