"""The fleet's settings as text."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils._common import units
from ...module_utils._model.setting_state import ACTIVE, Outcome
from .._analysis.fleet_settings import grouped_settings
from .._analysis.report_format import SettingEntry
from .._common.text import by_text, join_names, section


def setting_lines(groups: Iterable[SettingEntry]) -> list[str]:
    lines = []
    for group in groups:
        wanted = group["wanted"] if "=" in group["wanted"] else f"{group['name']}={group['wanted']}"
        hosts = units.counted(len(group["hosts"]), "host") if group["state"] == ACTIVE else join_names(group["hosts"])
        lines.append(f"{wanted}: {group['state']} on {hosts}" + (f" ({group['detail']})" if group["detail"] else ""))
    return lines


def tuning_text(settings: dict[str, list[Outcome]], reboots: dict[str, str]) -> str:
    reboot_lines = [f"{join_names(hosts)}: {text}" for text, hosts in by_text(reboots.items()).items()]
    lines = section("Settings", setting_lines(grouped_settings(settings)) or ["nothing is tuned"], most=60)
    return "\n".join([*lines, *section("Reboot", reboot_lines)]).lstrip("\n")
