"""Show where each setting stands, and which hosts reboot."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._config.tuning_inputs import settings_in
from ..plugin_utils._render.settings_text import tuning_text


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        by_task = [self.hosts.results(name) for name in self.arguments["tuning_from"]]
        results = {host: [task[host] for task in by_task] for host in by_task[0]}
        settings = {host: settings_in(each) for host, each in results.items()}
        self.show(
            "\n" + tuning_text(settings, {host: self._reboot(each[0]) for host, each in results.items() if each[0]})
        )
        return {}

    def _reboot(self, kernel: Mapping[str, Any]) -> str:
        if kernel.get("reboot") and (held := self.arguments["held"]):
            return f"a reboot is needed, but {held}"
        if kernel.get("reboot"):
            return "would reboot" if self.check_mode else "rebooted"
        if kernel.get("reboot_required") and kernel.get("is_windows"):
            return "a reboot is needed, but nvmefleet does not reboot Windows hosts. Reboot them yourself"
        if kernel.get("reboot_required") and self.sliced:
            return "a reboot is needed, but a sliced job does not reboot. Run tune.yml unsliced"
        if kernel.get("reboot_required"):
            return "a reboot is needed, but kernel_tuning_reboot is false"
        return "no reboot is needed"
