"""Group the outcomes of the tuning settings, with one entry for all the hosts that agree."""

from __future__ import annotations

from ...module_utils._model.setting_state import Outcome
from .report_format import SettingEntry


def grouped_settings(settings: dict[str, list[Outcome]]) -> list[SettingEntry]:
    groups: dict[tuple[str, ...], SettingEntry] = {}
    for host in sorted(settings):
        for outcome in settings[host]:
            key = (outcome["name"], outcome["state"], outcome["wanted"], outcome["detail"])
            groups.setdefault(key, {**outcome, "hosts": []})["hosts"].append(host)
    return [groups[key] for key in sorted(groups)]
