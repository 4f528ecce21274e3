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


class InterruptCounter:
    """Counts the interrupts of some NVMe controllers, from the moment it is made."""

    def __init__(self, system: System, controllers: Iterable[str]) -> None:
        self._system, self._controllers = system, set(controllers)
        self._at_start = self._totals()

    def restarted(self) -> bool:
        """Whether the counts have started again.

        A controller's reset frees its lines, and the kernel counts the new ones from 0.
        """
        return self._lost_in(self._totals())

    def raised(self) -> int | None:
        """The interrupts since the start. None if the controllers have no line, or if a count was lost."""
        totals = self._totals()
        if not self._at_start or self._lost_in(totals):
            return None
        return sum(totals.values()) - sum(self._at_start.values())

    def _lost_in(self, totals: dict[int, int]) -> bool:
        return totals.keys() != self._at_start.keys() or any(totals[line] < self._at_start[line] for line in totals)

    def _totals(self) -> dict[int, int]:
        lines = read_interrupts(self._system)
        return {line.number: line.total for line in lines if self._controllers.intersection(line.nvme_controllers)}
