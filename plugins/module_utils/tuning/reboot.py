"""What must hold before a host is rebooted, and after."""

from __future__ import annotations

import time
from collections import Counter

from ..drives.sysfs import list_disks
from ..errors import BenchError
from ..system import System
from .bootloader import find_boot_loader
from .editor import Editor

PROBE_WAIT_S = 90  # A large drive can take a minute to become ready.


def check_bootable(editor: Editor) -> None:
    loader = find_boot_loader(editor)
    try:
        if loader:
            loader.check_bootable()
    except BenchError as error:
        raise BenchError(f"Not rebooting: {error}.") from error


def local_drives(system: System) -> list[str]:
    return [
        " ".join(filter(None, (disk["serial"], disk["wwid"])))
        for disk in list_disks(system)
        if disk["transport"] == "pcie"
    ]


def check_drives_are_back(system: System, before: list[str], wait_s: float = PROBE_WAIT_S) -> None:
    deadline = time.monotonic() + wait_s
    while True:
        lost = Counter(before) - Counter(local_drives(system))
        if not lost:
            return
        if time.monotonic() > deadline:
            raise BenchError(f"Lost at the reboot: the drive {', '.join(lost)}. Look at dmesg on this host.")
        time.sleep(2)
