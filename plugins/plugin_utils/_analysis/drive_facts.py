"""Facts about a drive and its host, and how they differ from those of its peers or of an earlier run."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...module_utils._common.units import size
from ...module_utils._tuning.paging import MEMORY_SETTINGS
from .health import SmartReadings
from .report_format import DriveSummary

WARMER_C = 10
OF_THE_HOST = {
    "kernel": "kernel",
    "windows": "Windows",
    "cpu_model": "CPU",
    "bios": "BIOS",
    "fio": "fio",
    "poll_queues": "poll queues",
    "rcu_offloaded_cpus": "CPUs with RCU offloaded",
    "power_plan": "power plan",
    "irqbalance": "irqbalance",
    "tuned_profile": "tuned profile",
    "smt": "hyper-threading",
    "turbo": "turbo",
    "idle_states": "idle states",
}


class DriveFacts(NamedTuple):
    settings: dict[str, str]
    cmdline: str
    temperature_c: int | None
    media_errors: int
    events: list[str]  # What went wrong during the run, whatever the peers did.
    link_shortfall: float  # How many times faster the drive's own link would be.
    size_bytes: int = 0
    model: str = ""


def facts_of(drive: DriveSummary, system: Mapping[str, object]) -> DriveFacts:
    link = drive["link"]
    settings = {
        "firmware": drive["firmware"],
        "driver": drive.get("driver"),
        "link width": link.get("width") and f"x{link['width']:g}",
        "link speed": link.get("speed_gt_per_s") and f"{link['speed_gt_per_s']:g} GT/s",
        "NUMA node": drive["numa_node"],
        "slot": drive["pci_address"] and (f"behind a {drive['behind']}" if drive["behind"] else "direct"),
        "sector size": drive["sector_bytes"] if drive["kind"] == "nvme" else None,
        "memory mapped": size(drive["size_bytes"]) if drive["kind"] == "memory" else None,
        "governor": " and ".join(filter(None, drive["governors"])),
        **{name: system.get(key) for key, name in OF_THE_HOST.items()},
        **{each.name.replace("_", " "): system.get(each.name) for each in MEMORY_SETTINGS if drive["kind"] == "memory"},
    }
    smart = SmartReadings.of(drive)
    return DriveFacts(
        settings={name: str(value) for name, value in settings.items() if value not in (None, "")},
        cmdline=str(system.get("cmdline", "")),
        temperature_c=max(log["temperature_c"] for log in smart) if smart else None,
        media_errors=smart.last["media_errors"] if smart else 0,
        events=smart.events() if smart else [],
        link_shortfall=math.prod(
            max((link.get(f"max_{name}") or 0) / current, 1)
            for name in ("width", "speed_gt_per_s")
            if (current := link.get(name))
        ),
        size_bytes=drive["size_bytes"],
        model=drive["model"],
    )


class Peers:
    """The facts that are usual among some drives. They are counted once, since many drives may be outliers."""

    def __init__(self, members: Sequence[DriveFacts]) -> None:
        self._others = len(members) - 1
        self._settings = Counter(setting for member in members for setting in member.settings.items())
        self._temperatures = [member.temperature_c for member in members if member.temperature_c is not None]
        self._with_errors = sum(bool(member.media_errors) for member in members)

    def possible_causes(self, member: DriveFacts) -> list[str]:
        """List what sets one of the members apart from most of the others."""
        found = [
            f"{name} {member.settings[name]} (peers: {usual})"
            for (name, usual), count in sorted(self._settings.items())
            if 2 * count > self._others and member.settings.get(name, usual) != usual
        ]
        if member.temperature_c is not None and len(self._temperatures) > 1:
            others = list(self._temperatures)
            others.remove(member.temperature_c)
            if member.temperature_c >= statistics.median(others) + WARMER_C:
                found.append(f"temperature {member.temperature_c} C (peers: {statistics.median(others):.0f} C)")
        if member.media_errors and 2 * (self._with_errors - 1) < self._others:
            found.append(f"media errors {member.media_errors} (peers: 0)")
        return found + member.events


def changed_facts(before: DriveFacts, now: DriveFacts) -> list[str]:
    """List what has changed about a drive and its host between two runs."""
    found = [
        f"{name} {before.settings[name]} -> {value}"
        for name, value in now.settings.items()
        if before.settings.get(name, value) != value
    ]
    if before.cmdline and now.cmdline:
        old, new = ({word for word in each.cmdline.split() if "BOOT_IMAGE=" not in word} for each in (before, now))
        found += [f"boot argument {word} added" for word in sorted(new - old)]
        found += [f"boot argument {word} removed" for word in sorted(old - new)]
    if before.temperature_c and now.temperature_c and abs(now.temperature_c - before.temperature_c) >= WARMER_C:
        found.append(f"temperature {before.temperature_c} C -> {now.temperature_c} C")
    if now.media_errors > before.media_errors:
        found.append(f"media errors {before.media_errors} -> {now.media_errors}")
    return found + now.events
