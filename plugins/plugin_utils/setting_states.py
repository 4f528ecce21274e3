"""Where the fleet's settings stand, with the hosts that agree taken together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..module_utils import units
from ..module_utils.shapes import Outcome
from ..module_utils.tuning.outcome import ACTIVE
from .text import by_text, section, some


def grouped_settings(settings: dict[str, list[Outcome]]) -> list[dict[str, Any]]:
    groups: dict[tuple[str, ...], dict[str, Any]] = {}
    for host in sorted(settings):
        for result in settings[host]:
            key = (result["name"], result["state"], result["wanted"], result["detail"])
            groups.setdefault(key, {**result, "hosts": []})["hosts"].append(host)
    return [groups[key] for key in sorted(groups)]


def setting_lines(groups: Iterable[dict[str, Any]]) -> list[str]:
    lines = []
    for group in groups:
        wanted = group["wanted"] if "=" in group["wanted"] else f"{group['name']}={group['wanted']}"
        hosts = units.counted(len(group["hosts"]), "host") if group["state"] == ACTIVE else some(group["hosts"])
        lines.append(f"{wanted}: {group['state']} on {hosts}" + (f" ({group['detail']})" if group["detail"] else ""))
    return lines


def tuning_text(settings: dict[str, list[Outcome]], reboots: dict[str, str]) -> str:
    reboot_lines = [f"{some(hosts)}: {text}" for text, hosts in by_text(reboots.items()).items()]
    lines = section("Settings", setting_lines(grouped_settings(settings)) or ["nothing is tuned"], most=60)
    return "\n".join([*lines, *section("Reboot", reboot_lines)]).lstrip("\n")
