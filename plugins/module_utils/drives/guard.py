"""The one gate for destruction: every descriptor that can write to a drive comes from claim()."""

from __future__ import annotations

import os
import time

from ..errors import BenchError
from ..shapes import Drive, Target
from ..system import System
from . import scratch
from .ledger import WRITING, ZEROED, Ledger
from .sysfs import block_folder, find_again
from .usage import END_BYTES, contents, ends_are_blank, users

FOUND_IN_NOISE = ("atari",)  # A partition table without a magic number, which random data can pass for.
PASSING_USER_S = 3  # udev opens a disk for a moment after every write.


def lasting_users(system: System, drive: Drive, claimed: bool = False) -> list[str]:
    deadline = time.monotonic() + PASSING_USER_S
    while True:
        found = users(system, drive, claimed)
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.1)


def data_at_rest(system: System, drive: Drive, ledger: Ledger) -> list[str]:
    found, state = contents(system, drive), ledger.state(drive)
    if state == WRITING:
        return [name for name in found if name not in FOUND_IN_NOISE]
    if state == ZEROED and not found and not ends_are_blank(system, drive):
        return ["something without a signature, written since we left it blank"]
    return found


def check_writable(system: System, ledger: Ledger, drive: Drive, erase_signatures: bool, claimed: bool = False) -> None:
    """Raise unless the drive may be overwritten, given consent."""
    if drive["transport"] not in ("", "pcie"):
        raise BenchError(f"it is on a fabric ({drive['transport']}), which other hosts may be using")
    if system.read_int(f"{block_folder(drive)}/ro"):
        raise BenchError("it is read-only")
    _check_idle(system, drive, claimed)
    data = data_at_rest(system, drive, ledger)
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

    def __init__(
        self, system: System, ledger: Ledger, target: Target, drive: Drive, descriptor: int, writable: bool
    ) -> None:
        self.system = system
        self.ledger = ledger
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
        if writing and not self.written and self.drive["kind"] != "file":
            self.ledger.note(self.drive, WRITING)
            self.written = True

    def release(self) -> None:
        """Zero both ends, so that our random data is never taken for a partition table, and later data shows."""
        try:
            if self.written and not lasting_users(self.system, self.drive, True):
                zeros = bytes(min(END_BYTES, self.drive["size_bytes"]))
                for offset in (0, self.drive["size_bytes"] - len(zeros)):
                    os.pwrite(self.descriptor, zeros, offset)
                os.fsync(self.descriptor)
                self.ledger.note(self.drive, ZEROED)
        finally:
            os.close(self.descriptor)


def claim(system: System, ledger: Ledger, target: Target, writing: bool) -> Claim:
    if target["drive"]["kind"] == "file":
        return Claim(system, ledger, target, target["drive"], scratch.create(target["drive"]), writable=True)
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
            check_writable(system, ledger, drive, target["erase_signatures"], claimed=True)
    except BaseException:
        os.close(descriptor)
        raise
    return Claim(system, ledger, target, drive, descriptor, writing)
