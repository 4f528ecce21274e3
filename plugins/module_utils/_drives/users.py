"""Who uses a disk. What cannot be found out counts as a use."""

from __future__ import annotations

import errno
import os
import re
import signal
import stat
from os.path import basename
from typing import Iterator

from .._common.errors import describe
from .._common.units import duration
from .._host.store import Store, remaining_after_restart_s
from .._host.system import System
from .._model.drive import Drive
from .file_identity import FileId
from .host_scan import HostScan
from .loops import backing_of, loops_on_the_same_bytes
from .sysfs import block_folder


def users(scan: HostScan, drive: Drive, claimed: bool = False) -> list[str]:
    """As find_users(), but a failure to find out counts as a use. Only the lack of root is still an error."""
    try:
        return find_users(scan, drive, claimed)
    except OSError as error:
        if isinstance(error, PermissionError) and os.geteuid():
            raise
        return [f"cannot tell whether it is in use ({describe(error)})"]


def find_users(scan: HostScan, drive: Drive, claimed: bool = False) -> list[str]:
    """Every use of the disk or its partitions. `claimed` says that this process holds it exclusively."""
    return list(dict.fromkeys(_uses_of_device(scan, block_folder(drive), claimed)))


def partitions(system: System, folder: str) -> list[str]:
    return [os.path.dirname(marker) for marker in system.glob(f"{folder}/*/partition")]


def nodes_of(system: System, folder: str) -> dict[FileId, str]:
    """The devices that reach a disk's blocks, with their names: itself, its partitions and NVMe's generic device."""
    folders = [folder, *partitions(system, folder)]
    nodes = {FileId(stat.S_IFBLK, system.read(f"{each}/dev")): basename(each) for each in folders}
    generic = basename(folder).replace("nvme", "ng")
    if number := system.read(f"/sys/class/nvme-generic/{generic}/dev"):
        nodes[FileId(stat.S_IFCHR, number)] = generic
    return nodes


def _uses_of_device(scan: HostScan, folder: str, claimed: bool, own_backing: FileId | None = None) -> list[str]:
    """`own_backing` is this device, if we reach it through a loop device. The loops on it are then known already."""
    system, nodes = scan.system, nodes_of(scan.system, folder)
    found = [*_holders(system, folder), *_uses_of_files(scan, nodes)]
    for loop in scan.loops:
        if loop.backing in nodes and loop.backing != own_backing:
            found.append(f"{nodes[loop.backing]} backs {loop.name}")
    if not claimed and _is_claimed(system, basename(folder)):
        found = [*_mounts(scan, nodes), *found] or ["the kernel holds it for a filesystem, a pool or a driver"]
    return [*found, *_uses_of_backing(scan, basename(folder))]


def _uses_of_backing(scan: HostScan, name: str) -> Iterator[str]:
    """The other ways to the bytes of a loop device."""
    for own in (loop for loop in scan.loops if loop.name == name):
        for other in loops_on_the_same_bytes(scan, own):
            mounts = _mounts(scan, nodes_of(scan.system, f"/sys/block/{other}"))
            yield ", and ".join([f"its backing file also backs {other}", *dict.fromkeys(mounts)])
        backing = backing_of(scan.system, own)
        if backing and backing.kind == stat.S_IFBLK:
            folder = scan.system.resolve(f"/sys/dev/block/{backing.number}")
            yield from _uses_of_device(scan, folder, claimed=False, own_backing=backing)
        elif backing:
            yield from _uses_of_files(scan, {backing: "its backing file"})


def _is_claimed(system: System, name: str) -> bool:
    """Whether something holds the disk exclusively. That shows every mount in every namespace, also of a partition."""
    try:
        os.close(os.open(system.path("/dev/" + name.replace("!", "/")), os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        if error.errno == errno.EBUSY:
            return True
        raise
    return False


def _holders(system: System, disk: str) -> Iterator[str]:
    for folder in (disk, *partitions(system, disk)):
        for holder in system.glob(f"{folder}/holders/*"):
            yield f"{basename(folder)} is part of {system.read(f'{holder}/dm/name') or basename(holder)}"


def _mounts(scan: HostScan, nodes: dict[FileId, str]) -> Iterator[str]:
    by_source = {f"/dev/{name}": name for name in nodes.values()}  # btrfs shows a made-up device number.
    for mount in scan.all_mounts:
        if name := nodes.get(FileId(stat.S_IFBLK, mount.number)) or by_source.get(mount.source):
            yield f"{name} is mounted on {mount.folder}"


def _uses_of_files(scan: HostScan, files: dict[FileId, str]) -> Iterator[str]:
    for file, name in files.items():
        if file in scan.swaps:
            yield f"{name} is swap"
        for pid in scan.openers().get(file, ()):
            stuck = ", which was killed but is stuck in the kernel: see dmesg" if _was_killed(scan.system, pid) else ""
            yield f"{name} is open in {_process_name(scan.system, pid)} (pid {pid}){stuck}"


def _was_killed(system: System, pid: str) -> bool:
    """Whether the process has been killed and is only stuck, as our own fio is on a drive that does not answer."""
    pending = re.search(r"^ShdPnd:\s*(\w+)", system.read(f"/proc/{pid}/status"), re.MULTILINE)
    return bool(pending and int(pending[1], 16) & 1 << signal.SIGKILL - 1)


def _process_name(system: System, pid: str) -> str:
    """Name a process. A runner of ours, with another state folder, is named by its run."""
    words = system.read(f"/proc/{pid}/cmdline").split("\0")
    if len(words) > 3 and words[-3].endswith("/runner.pyz"):
        status = Store(words[-2]).running()
        if status:
            return f"run {status['run_id']}, with about {duration(remaining_after_restart_s(status))} left"
    return system.read(f"/proc/{pid}/comm")
