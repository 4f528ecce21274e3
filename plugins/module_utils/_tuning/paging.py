"""The settings around swap: other swap, the kernel's paging, and the queues of our swap drives."""

from __future__ import annotations

from os.path import basename

from .._host.meminfo import area_of, swap_areas
from .._host.system import System
from .._model.setting_state import ACTIVE, WOULD_CHANGE, Outcome, UnsupportedError, outcome
from .editor import Editor
from .setting import Attributes, Setting, read_attribute
from .swap import own_drives, switch_off, switch_on

HUGE_PAGES = "/sys/kernel/mm/transparent_hugepage"
QUEUE = {"scheduler": "mq-deadline", "nr_requests": "64", "max_sectors_kb": "32"}  # The first resets the second.


class OtherSwap(Setting):
    """Switches off the swap that is not ours, again at each boot.

    So fstab stays as it is, and a host whose drive has failed keeps its old swap.
    """

    name = "other_swap"

    def apply(self, editor: Editor, wanted: str) -> Outcome:
        system, drives = editor.system, own_drives(editor).values()
        if not any(editor.check or area_of(system, drive["path"]) for drive in drives):
            raise UnsupportedError("no swap that nvmefleet created is active, so the other swap stays on")
        ours = {drive["path"] for drive in drives}
        others = [area for area in swap_areas(system) if system.resolve(area.path) not in ours]
        editor.of_this_boot(self.name)
        editor.remember(self.name, {area.path: area.priority for area in others})
        switch_off(editor, others)
        return outcome(self.name, wanted, WOULD_CHANGE if others and editor.check else ACTIVE)

    def undo(self, editor: Editor) -> None:
        editor.of_this_boot(self.name)
        active = {area.path for area in swap_areas(editor.system)}
        for path, priority in sorted(editor.originals.get(self.name, {}).items(), key=lambda each: -each[1]):
            if path not in active and editor.system.exists(path):
                switch_on(editor, path, priority)
        editor.forget(self.name)


class KernelValue(Attributes):
    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self._path = path

    def attributes(self, system: System, wanted: str) -> dict[str, str]:
        if not system.read(self._path):
            raise UnsupportedError(f"this kernel has no {self._path}")
        return {self._path: wanted}

    def observe(self, system: System) -> str:
        return read_attribute(system, self._path) or "unsupported"


class SwapQueues(Attributes):
    name = "swap_queues"

    def apply(self, editor: Editor, wanted: str) -> Outcome:
        drives = own_drives(editor).values()
        self._disks = [disk for drive in drives for disk in [*drive["queues"], basename(drive["path"])]]
        values = self.attributes(editor.system, wanted)
        editor.of_this_boot(self.name)
        editor.remember(self.name, {path: read_attribute(editor.system, path) for path in values})
        return super().apply(editor, wanted)

    def undo(self, editor: Editor) -> None:
        editor.of_this_boot(self.name)
        super().undo(editor)

    def attributes(self, system: System, wanted: str) -> dict[str, str]:
        if not self._disks:
            raise UnsupportedError("nvmefleet has created no swap drive")
        return {
            f"/sys/block/{disk}/queue/{name}": value
            for disk in self._disks
            for name, value in QUEUE.items()
            if name == "max_sectors_kb" or system.exists(f"/sys/block/{disk}/mq")  # A multipath head has no queue.
        }


MEMORY_SETTINGS = (
    KernelValue("page_cluster", "/proc/sys/vm/page-cluster"),
    KernelValue("transparent_hugepages", f"{HUGE_PAGES}/enabled"),
    KernelValue("hugepage_defrag", f"{HUGE_PAGES}/defrag"),
    KernelValue("numa_balancing", "/proc/sys/kernel/numa_balancing"),
    KernelValue("watermark_scale_factor", "/proc/sys/vm/watermark_scale_factor"),
)
PAGING_SETTINGS = (OtherSwap(), *MEMORY_SETTINGS, SwapQueues())
