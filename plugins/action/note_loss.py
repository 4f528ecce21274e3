"""Count a host as lost to the run, although a rescue keeps it in the playbook."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible import losses
from ..plugin_utils._ansible.action import BenchAction


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        if not losses.noted().loss(self.host):  # One of our own actions may have given a better reason.
            losses.noted().save_loss(self.host, losses.loss_of({"msg": self.arguments["reason"]}))
        return {}
