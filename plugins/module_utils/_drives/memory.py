"""The host's memory as something to measure: how much of it a paging point maps, and whether there is room."""

from __future__ import annotations

import os
import re

from .._common import units
from .._common.errors import BenchError
from .._host.meminfo import memory_bytes, swap_areas
from .._host.system import System
from .._model.drive import Drive
from .._model.plan import Paging
from .sysfs import blank_drive, list_disks

MEMORY_DRIVE_MODEL = "Memory Drive Technology"
LEAST_BYTES, USUAL_MOST_BYTES = 64 * 2**20, 8 * 2**30
SPARE = 1.1  # For page tables, and the benchmark itself.


def describe_memory(system: System, paging: Paging) -> Drive:
    """Describe memory as a drive. Its size is what a point maps, which is twice what the point may keep in RAM."""
    allowed_bytes = paging["allowed_bytes"] or _usual_allowance(system)
    drive = blank_drive("memory", "memory", 2 * allowed_bytes)
    drive["model"] = MEMORY_DRIVE_MODEL if paging["memory_drive"] else f"swap on {_swap_models(system)}"
    try:
        check_can_page(system, paging, drive)
    except BenchError as error:
        raise BenchError(f"Paging cannot be measured: {error}.") from error
    return drive


def limit_bytes(paging: Paging, drive: Drive) -> int:
    """The memory limit of a paging point.

    Under Memory Drive Technology the kernel must keep all that is mapped, and the paging happens below it.
    """
    return int(SPARE * drive["size_bytes"]) if paging["memory_drive"] else drive["size_bytes"] // 2


def check_can_page(system: System, paging: Paging, drive: Drive) -> None:
    mapped_bytes, less = drive["size_bytes"], "Set fio_matrix_paging_memory lower"
    if not paging["memory_drive"] and not swap_areas(system):
        raise BenchError("this host has no swap. Run swap.yml to create it")
    if not system.has_systemd or os.geteuid():
        raise BenchError("limiting the benchmark's memory needs systemd and root")
    if paging["pmbench"] and not system.which(paging["pmbench"]):
        raise BenchError(f"this host has no program {paging['pmbench']} (fio_matrix_pmbench)")
    # All that is mapped, so that other work is safe even where the kernel ignores the limit.
    for what, free_bytes in {
        "memory": memory_bytes(system, "MemAvailable"),
        **({} if paging["memory_drive"] else {"swap": memory_bytes(system, "SwapFree")}),
    }.items():
        if free_bytes < SPARE * mapped_bytes:
            advice = (
                less
                if mapped_bytes > 2 * LEAST_BYTES
                else f"That is the smallest test, so the host needs more free {what}"
            )
            raise BenchError(
                f"the benchmark maps {units.size(mapped_bytes)}, and only {units.size(free_bytes)} of {what} is free. "
                f"{advice}"
            )
    if not paging["memory_drive"] and system.read("/proc/sys/vm/swappiness") == "0":
        raise BenchError(
            "with vm.swappiness at 0, the kernel kills a process at its memory limit instead of paging. Raise it"
        )


def _usual_allowance(system: System) -> int:
    """The default RAM for a paging point.

    It comes from totals and is a power of two, so that it stays the same from run to run.
    """
    most_bytes = min(memory_bytes(system, "MemTotal") // 8, memory_bytes(system, "SwapTotal") // 3, USUAL_MOST_BYTES)
    return max(1 << max(most_bytes.bit_length() - 1, 0), LEAST_BYTES)


def _swap_models(system: System) -> str:
    """The models of the drives under the swap that is used first."""
    areas, disks = swap_areas(system), list_disks(system)[::-1]  # nvme0n11 before nvme0n1.
    first = [system.resolve(area.path) for area in areas if area.priority == max(each.priority for each in areas)]
    models = {
        next((disk["model"] for disk in disks if re.fullmatch(rf"{re.escape(disk['path'])}(p?\d+)?", path)), "a file")
        for path in first
    }
    return " and ".join(sorted(models))
