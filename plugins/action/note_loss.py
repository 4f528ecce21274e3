"""Count a host as lost to the run, although a rescue keeps it in the playbook."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible import losses
from ..plugin_utils._ansible.action import BenchAction


class ActionModule(BenchAction, ActionBase):
    _VALID_ARGS = frozenset({"reason"})

    def act(self) -> dict[str, Any]:
        host = self.variables["inventory_hostname"]
        if not losses.noted().loss(host):  # One of our own actions has given a better reason.
            losses.noted().save_loss(host, losses.loss_of({"msg": self._task.args["reason"]}))
        return {}
