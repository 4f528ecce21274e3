"""The one gate for destruction: every descriptor that can write to a drive comes from here."""

from __future__ import annotations

import os
import stat
import tempfile
import time
from contextlib import contextmanager, suppress
from typing import Iterator

from .._common.errors import DRIVE_ERRNOS, BenchError, DriveIoError
from .._host.system import System
from .._model.drive import Drive, Target
from . import scratch
from .host_scan import HostScan
from .ledger import SHARED, WRITING, ZEROED, Ledger
from .sysfs import block_folder, find_again
from .usage import END_BYTES, FOUND_IN_NOISE, contents, ends_are_blank, ends_are_blank_or_noise, own_swap_uuid
from .users import users
from .write_watch import WriteWatch

OWN_SWAP = "it is swap that swap.yml made. Run restore.yml to release it"
PASSING_USER_S = 3  # udev opens a disk for a moment after every write.
SCAN_SERVES_TIMES_ITS_COST, SCAN_SERVES_AT_MOST_S = 10, 5

_shared_scans: list[list[HostScan]] = []  # Inside shared_scan(), one list: its first scan and its latest.


@contextmanager
def shared_scan() -> Iterator[None]:
    """Let the checks of all drives inside share a scan of the host's open files.

    The block may be long or nested. A scan is repeated once it is old, and when it shows a user that may be passing.
    """
    _shared_scans.append(_shared_scans[-1] if _shared_scans else [])
    try:
        yield
    finally:
        _shared_scans.pop()


def current_scan(system: System, fresh: bool = False) -> HostScan:
    scans = _shared_scans[-1] if _shared_scans else []
    if fresh or not scans or _is_old(scans[-1]):
        scans[1:] = [HostScan(system)]
    return scans[-1]


def _is_old(scan: HostScan) -> bool:
    serves_s = min(SCAN_SERVES_TIMES_ITS_COST * scan.cost_s, SCAN_SERVES_AT_MOST_S)
    return time.monotonic() > scan.began + scan.cost_s + serves_s


def lasting_users(system: System, drive: Drive, claimed: bool = False, shares_wait: bool = True) -> list[str]:
    """The drive's users, if it still has any after PASSING_USER_S.

    With `shares_wait`, a user that the shared scans have shown for that long already is not waited for again.
    """
    with shared_scan():
        deadline, scan = time.monotonic() + PASSING_USER_S, current_scan(system)
        first = _shared_scans[-1][0]
        while (found := users(scan, drive, claimed)) and scan.began < deadline:
            time.sleep(0.1)
            has_waited = shares_wait and scan.began - first.began >= PASSING_USER_S
            if has_waited and set(found) & set(users(first, drive, claimed)):
                break
            scan = current_scan(system, fresh=True)
        return found


def data_at_rest(system: System, drive: Drive, ledger: Ledger) -> list[str]:
    found, ends = contents(system, drive), ledger.ends(drive)
    if ends == WRITING:
        found = [name for name in found if name not in FOUND_IN_NOISE]
    if found:
        return found
    if ends == SHARED:
        return ["possible writes by another process that opened it during an nvmefleet run"]
    if ends == WRITING and not ends_are_blank_or_noise(system, drive):
        return ["something without a signature, written since an nvmefleet run was cut short"]
    if ends == ZEROED and not ends_are_blank(system, drive):
        return ["something without a signature, written since nvmefleet left it blank"]
    return []


def check_local(drive: Drive) -> None:
    if drive["transport"] not in ("", "pcie"):
        raise BenchError(f"it is on a fabric ({drive['transport']}), which other hosts may be using")


def check_writable(system: System, ledger: Ledger, drive: Drive, erase_signatures: bool, claimed: bool = False) -> None:
    """Raise unless the drive may be overwritten, given consent."""
    check_local(drive)
    if system.read_int(f"{block_folder(drive)}/ro"):
        raise BenchError("it is read-only")
    _check_idle(system, drive, claimed)
    if own_swap_uuid(system, drive):
        raise BenchError(OWN_SWAP)
    data = data_at_rest(system, drive, ledger)
    if data and not erase_signatures:
        raise BenchError(
            f"it holds data ({', '.join(data)}). To overwrite that, add {drive['id']} to drives_erase_signatures too"
        )


def _check_idle(system: System, drive: Drive, claimed: bool) -> None:
    found = lasting_users(system, drive, claimed, shares_wait=False)  # The scans may show a fio that has ended since.
    if found:
        raise BenchError(f"it is in use: {'; '.join(found)}")


def _open_unwatched(system: System, descriptor: int) -> int:
    """Open the device through a node without a name, which udev does not watch, if we may make one.

    fio opens and closes a drive just before it starts. udev watches the node in /dev, and answers the close of a
    writer by reading the drive, which would land in the point's tail.
    """
    held = os.fstat(descriptor)
    if stat.S_ISBLK(held.st_mode):
        with suppress(OSError), tempfile.TemporaryDirectory(prefix=".nvmefleet-", dir=system.path("/dev")) as folder:
            os.mknod(f"{folder}/drive", stat.S_IFBLK | 0o600, held.st_rdev)
            return os.open(f"{folder}/drive", os.O_RDONLY)
    return os.dup(descriptor)


class Claim:
    """An open drive. fio is given a descriptor and never a name, so it cannot reach another drive."""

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
        self.is_held = True
        self._unwatched: int | None = None
        self._watch = WriteWatch(system, drive, descriptor) if writable and drive["kind"] != "file" else None
        self._other_writer = ""

    def for_fio(self) -> int:
        if not self.writable:
            return self.descriptor
        if self._unwatched is None:
            self._unwatched = _open_unwatched(self.system, self.descriptor)
        return self._unwatched

    @property
    def fio_wakes_udev(self) -> bool:
        return self.writable and self.drive["kind"] != "file" and os.path.sameopenfile(self.for_fio(), self.descriptor)

    def admit(self, writing: bool) -> None:
        """Check the drive again, just before each fio. An exclusive claim keeps out mounts, but not plain openers."""
        if writing and not self.writable:
            raise BenchError("it was not claimed for writing")
        if self.drive["kind"] == "file" or self.target["in_use"]:
            return
        self._check_alone()
        if writing and not self.written:
            try:
                self._zero_ends()  # First, so that whatever is there after a crash is either noise or not ours.
            except OSError as error:
                if error.errno in DRIVE_ERRNOS:
                    raise DriveIoError(f"the drive returned an error in its first write: {error.strerror}") from error
                raise
            self.ledger.note(self.drive, ends=WRITING)
            self.written = True
        if writing and self._watch:
            self._watch.expect_own_writes(through_watched_node=self.fio_wakes_udev)

    def check_no_other_writer(self) -> None:
        """Raise if another process has written to the drive. Call it after each step, once its fio has ended."""
        if self._watch and not self._other_writer:
            self._other_writer = self._watch.look(start_is_ours=self.written)
        if self._other_writer:
            self._note_shared()
            raise BenchError(f"{self._other_writer} during this run, so it is left as it is")

    def suspend(self, writing: bool) -> None:
        """Close the drive, just before a driver in user space takes it."""
        self.admit(writing)
        self._close()
        self.is_held = False

    def resume(self) -> None:
        again = claim(self.system, self.ledger, self.target, self.writable)
        self.drive, self.descriptor, self._watch, self.is_held = again.drive, again.descriptor, again._watch, True

    def release(self) -> None:
        """Zero both ends, so that our random data is never taken for a partition table, and later data shows."""
        if not self.is_held:
            return
        try:
            if self.written and self.ledger.ends(self.drive) != SHARED:
                with suppress(BenchError):
                    self._check_alone()
                    self._zero_ends()
                    self.ledger.note(self.drive, ends=ZEROED)
        finally:
            self._close()

    def _close(self) -> None:
        if self._watch:
            self._watch.close()
            self._watch = None
        if self._unwatched is not None:
            os.close(self._unwatched)
            self._unwatched = None
        os.close(self.descriptor)  # udev now looks at what we left.
        self.descriptor = -1  # Its number may go to another drive.

    def _check_alone(self) -> None:
        try:
            _check_idle(self.system, self.drive, claimed=self.writable)
        except BenchError:
            if self.written:
                self._note_shared()
            raise
        self.check_no_other_writer()

    def _note_shared(self) -> None:
        self.ledger.note(self.drive, ends=SHARED, stage=None, method="")

    def _zero_ends(self) -> None:
        zeros = bytes(min(END_BYTES, self.drive["size_bytes"]))
        for offset in (0, self.drive["size_bytes"] - len(zeros)):
            os.pwrite(self.descriptor, zeros, offset)
        os.fsync(self.descriptor)


def wipe_own_swap(system: System, ledger: Ledger, drive: Drive, uuid: str) -> bool:
    """Wipe a drive that holds only our swap, which needs no consent. False if it holds anything else."""
    _check_idle(system, drive, claimed=False)
    target: Target = {"drive": drive, "erase": True, "erase_signatures": True, "in_use": [], "holds": [], "state": ""}
    held = Claim(system, ledger, target, drive, os.open(system.path(drive["path"]), os.O_RDWR | os.O_EXCL), True)
    try:
        if own_swap_uuid(system, drive) == uuid:
            held.admit(writing=True)
    finally:
        held.release()
    return held.written


@shared_scan()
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
        if ledger.entry(drive) and (target["in_use"] or data_at_rest(system, drive, ledger)):
            ledger.forget_preconditioning(drive)
        return Claim(system, ledger, target, drive, descriptor, writing)
    except BaseException:
        os.close(descriptor)
        raise
