"""Where the fleet's settings stand, with the hosts that agree taken together."""

from __future__ import annotations

from typing import Any

from ...module_utils._model.setting_state import Outcome


def grouped_settings(settings: dict[str, list[Outcome]]) -> list[dict[str, Any]]:
    groups: dict[tuple[str, ...], dict[str, Any]] = {}
    for host in sorted(settings):
        for outcome in settings[host]:
            key = (outcome["name"], outcome["state"], outcome["wanted"], outcome["detail"])
            groups.setdefault(key, {**outcome, "hosts": []})["hosts"].append(host)
    return [groups[key] for key in sorted(groups)]
