"""/proc/interrupts."""

from __future__ import annotations

import re
from typing import Iterable, NamedTuple

from .system import System


class Interrupt(NamedTuple):
    number: int
    total: int
    nvme_controllers: list[str]


def read_interrupts(system: System) -> list[Interrupt]:
    header, *lines = system.read("/proc/interrupts").splitlines() or [""]
    cpus = len(header.split())
    interrupts = []
    for line in lines:
        number, _colon, rest = line.strip().partition(":")
        if number.isdigit():
            words = rest.split()
            controllers = re.findall(r"\b(nvme\d+)q\d+\b", " ".join(words[cpus:]))
            interrupts.append(Interrupt(int(number), sum(map(int, words[:cpus])), controllers))
    return interrupts


def nvme_interrupts(system: System, controllers: Iterable[str]) -> int | None:
    """How many interrupts these controllers have raised; None if they have no line."""
    wanted = set(controllers)
    totals = [line.total for line in read_interrupts(system) if wanted.intersection(line.nvme_controllers)]
    return sum(totals) if totals else None
