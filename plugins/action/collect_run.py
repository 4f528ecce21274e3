"""Fetch a host's record into the run's folder."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.collecting import collect


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        return collect(self)
