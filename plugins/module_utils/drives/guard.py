"""The one gate for destruction: every descriptor that can write to a drive comes from claim()."""

from __future__ import annotations

import os
import time

from ..errors import BenchError
from ..shapes import Drive, Target
from ..system import System
from . import scratch
from .sysfs import block_folder, find_again
from .usage import END_BYTES, contents, users

PASSING_USER_S = 3  # udev opens a disk for a moment after every write.


def lasting_users(system: System, drive: Drive, claimed: bool = False) -> list[str]:
    deadline = time.monotonic() + PASSING_USER_S
    while True:
        found = users(system, drive, claimed)
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.1)


def check_writable(system: System, drive: Drive, erase_signatures: bool, claimed: bool = False) -> None:
    """Raise unless the drive may be overwritten, given consent."""
    if drive["kind"] == "nvme" and drive["transport"] != "pcie":
        raise BenchError(f"it is a fabric namespace ({drive['transport']}), which other hosts may be using")
    if system.read_int(f"{block_folder(drive)}/ro"):
        raise BenchError("it is read-only")
    _check_idle(system, drive, claimed)
    data = contents(system, drive)
    if data and not erase_signatures:
        raise BenchError(
            f"it holds data ({', '.join(data)}). To overwrite that, add {drive['id']} to drives_erase_signatures too"
        )


def _check_idle(system: System, drive: Drive, claimed: bool) -> None:
    found = lasting_users(system, drive, claimed)
    if found:
        raise BenchError(f"it is in use: {'; '.join(found)}")


class Claim:
    """An open drive. fio is given this descriptor and never a name, so it cannot reach another drive."""

    def __init__(self, system: System, target: Target, drive: Drive, descriptor: int, writable: bool) -> None:
        self.system = system
        self.target = target
        self.drive = drive
        self.descriptor = descriptor
        self.writable = writable
        self.written = False

    def admit(self, writing: bool) -> None:
        """Called just before each fio: an exclusive claim keeps out mounts, but not plain openers."""
        if writing and not self.writable:
            raise BenchError("it was not claimed for writing")
        if self.drive["kind"] != "file" and not self.target["in_use"]:
            _check_idle(self.system, self.drive, claimed=self.writable)
        self.written |= writing

    def release(self) -> None:
        """Zero both ends, so that our random data is never taken for a partition table."""
        try:
            if self.written and self.drive["kind"] != "file" and not lasting_users(self.system, self.drive, True):
                zeros = bytes(min(END_BYTES, self.drive["size_bytes"]))
                for offset in (0, self.drive["size_bytes"] - len(zeros)):
                    os.pwrite(self.descriptor, zeros, offset)
                os.fsync(self.descriptor)
        finally:
            os.close(self.descriptor)


def claim(system: System, target: Target, writing: bool) -> Claim:
    if target["drive"]["kind"] == "file":
        return Claim(system, target, target["drive"], scratch.create(target["drive"]), writable=True)
    if writing and not target["erase"]:
        raise BenchError("it is not in drives_erase")
    drive = find_again(system, target["drive"])
    if writing:
        _check_idle(system, drive, claimed=False)  # First, because it can name the user and EBUSY cannot.
    descriptor = os.open(system.path(drive["path"]), os.O_RDWR | os.O_EXCL if writing else os.O_RDONLY)
    try:
        number = os.fstat(descriptor).st_rdev
        present = system.read(f"{block_folder(find_again(system, drive))}/dev")
        if present != f"{os.major(number)}:{os.minor(number)}":
            raise BenchError(f"{drive['path']} is not the device that sysfs describes")
        if writing:
            check_writable(system, drive, target["erase_signatures"], claimed=True)
    except BaseException:
        os.close(descriptor)
        raise
    return Claim(system, target, drive, descriptor, writing)
