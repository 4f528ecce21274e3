"""How much memory and swap a host has."""

from __future__ import annotations

import re
from typing import NamedTuple

from .system import System


class SwapArea(NamedTuple):
    path: str
    size_bytes: int
    used_bytes: int
    priority: int


def memory_bytes(system: System, name: str) -> int:
    """A line of /proc/meminfo."""
    found = re.search(rf"^{name}: +(\d+) kB", system.read("/proc/meminfo"), re.MULTILINE)
    return 1024 * int(found[1]) if found else 0


def swap_areas(system: System) -> list[SwapArea]:
    areas = []
    for line in system.read("/proc/swaps").splitlines()[1:]:
        name, _kind, size_kb, used_kb, priority = line.split()
        path = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), name)
        areas.append(SwapArea(path, 1024 * int(size_kb), 1024 * int(used_kb), int(priority)))
    return areas


def area_of(system: System, device: str) -> SwapArea | None:
    return next((area for area in swap_areas(system) if system.resolve(area.path) == device), None)


def swap_ins(system: System) -> int:
    found = re.search(r"^pswpin (\d+)", system.read("/proc/vmstat"), re.MULTILINE)
    return int(found[1]) if found else 0
