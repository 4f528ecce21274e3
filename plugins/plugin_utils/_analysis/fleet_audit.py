"""The hosts' audits as one: what agrees is collapsed, and what stands out is named."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._common import units
from .._common.text import by_text
from .fleet_settings import grouped_settings

AUDIT_FORMAT = 1
NOT_COMPARED = ("uptime_s", "cmdline")


def build_audit(hosts: Mapping[str, Mapping[str, Any]], missing: list[str], profile: str) -> dict[str, Any]:
    return {
        "format": AUDIT_FORMAT,
        "finished": units.now(),
        "profile": profile,
        "missing": sorted(missing),
        "settings": grouped_settings({host: found["settings"] for host, found in hosts.items()}),
        "differences": list(_differences(hosts)),
        "hosts": {host: hosts[host] for host in sorted(hosts)},
    }


def _differences(hosts: Mapping[str, Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    values: dict[str, list[tuple[str, str]]] = {}
    for host, found in sorted(hosts.items()):
        for name, value in found["system"].items():
            if name not in NOT_COMPARED:
                values.setdefault(name, []).append((host, "none" if value in (None, "") else str(value)))
        for drive in found["drives"]:
            values.setdefault(f"firmware of {drive['model']}", []).append((host, drive["firmware"]))
    for name, pairs in values.items():
        (usual, usual_hosts), *others = sorted(by_text(pairs).items(), key=lambda group: (-len(group[1]), group[0]))
        for value, names in others:
            yield {
                "name": name,
                "value": value,
                "hosts": sorted(set(names)),
                "usual": usual,
                "usual_hosts": len(set(usual_hosts)),
            }


def erasable(audit: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """The selected drives that are idle and empty, and that a consent can name for good."""
    drives = [(host, drive) for host, found in audit["hosts"].items() for drive in found["drives"]]
    seen_on = by_text((host, drive["wwid"]) for host, drive in drives)
    chosen: dict[str, list[dict[str, Any]]] = {}
    for host, drive in drives:
        local = drive["transport"] in ("", "pcie") and not (drive["wwid"] and len(seen_on[drive["wwid"]]) > 1)
        nameable = drive["id"] != drive["path"] or not (drive["serial"] or drive["wwid"])
        if drive["selected"] and local and nameable and not drive["users"] and not drive["contents"]:
            chosen.setdefault(host, []).append(drive)
    return chosen
