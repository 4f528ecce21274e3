"""Who uses a disk, and what it holds. What cannot be found out counts as a use."""

from __future__ import annotations

import ctypes
import errno
import mmap
import os
import re
import signal
import stat
import struct
import uuid
from contextlib import suppress
from os.path import basename
from pathlib import Path
from typing import Iterator

from .._common.errors import BenchError, describe
from .._common.units import duration
from .._host.meminfo import area_of, swap_areas
from .._host.store import Store, remaining_after_restart_s
from .._host.system import System
from .._model.drive import Drive
from .sysfs import block_folder

STATX = getattr(ctypes.CDLL(None), "statx", None)
AT_FDCWD, AT_STATX_DONT_SYNC, STATX_TYPE = -100, 0x4000, 0x1
END_BYTES = 2**20  # Partition tables and signatures live within this distance of a disk's ends.
SECTOR_BYTES = 512
SWAP_LABEL = "nvmefleet"
SAMPLES = 64
FEWEST_VALUES_IN_NOISE = 170  # A random sector has 221 different bytes, give or take 5.


def users(system: System, drive: Drive, claimed: bool = False) -> list[str]:
    """As find_users(), but a failure to find out counts as a use. Only the lack of root is still an error."""
    try:
        return find_users(system, drive, claimed)
    except OSError as error:
        if isinstance(error, PermissionError) and os.geteuid():
            raise
        return [f"cannot tell whether it is in use ({describe(error)})"]


def find_users(system: System, drive: Drive, claimed: bool = False) -> list[str]:
    """Every use of the disk or its partitions. `claimed` says that this process holds it exclusively."""
    folders = [block_folder(drive), *_partitions(system, drive)]
    names = {system.read(f"{folder}/dev"): basename(folder) for folder in folders}
    # NVMe's generic character device reaches the same blocks.
    generic = basename(drive["path"]).replace("nvme", "ng")
    nodes = {(stat.S_IFBLK, number): name for number, name in names.items()}
    nodes[stat.S_IFCHR, system.read(f"/sys/class/nvme-generic/{generic}/dev")] = generic
    found = [*_holders(system, folders), *_swaps_and_loops(system, nodes), *_openers(system, nodes)]
    if not claimed and _is_claimed(system, drive):
        found = [*_mounts(system, names), *found] or ["the kernel holds it for a filesystem, a pool or a driver"]
    return list(dict.fromkeys(found))


def _is_claimed(system: System, drive: Drive) -> bool:
    """Whether something holds the disk exclusively. That shows every mount in every namespace, also of a partition."""
    try:
        os.close(os.open(system.path(drive["path"]), os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        if error.errno == errno.EBUSY:
            return True
        raise
    return False


def contents(system: System, drive: Drive) -> list[str]:
    """Partitions and signatures: data at rest, which no process needs to hold."""
    path = system.path(drive["path"])
    try:
        # wipefs takes a disk that it cannot read for an empty one.
        _ends(system, drive)
        listing = system.run("wipefs", "--no-act", "--parsable", str(path), timeout_s=120)
    except (OSError, BenchError) as error:
        raise BenchError(f"cannot tell what it holds ({describe(error)})") from error
    signatures = [line.rpartition(",")[2] for line in listing.splitlines() if line and not line.startswith("#")]
    partitions = [f"partition {basename(folder)}" for folder in _partitions(system, drive)]
    return [*dict.fromkeys(signatures), *partitions]


def own_swap_uuid(system: System, drive: Drive) -> str:
    """The UUID of our swap on this drive, whether on or off; else empty.

    A header alone is not enough, since it can outlive a new partition table.
    """
    try:
        with system.path(drive["path"]).open("rb") as disk:
            header = disk.read(mmap.PAGESIZE)
    except OSError:
        return ""
    ours = header.endswith(b"SWAPSPACE2") and header[1052:1068].rstrip(b"\0") == SWAP_LABEL.encode()
    if ours and (area_of(system, drive["path"]) or contents(system, drive) == ["swap"]):
        return str(uuid.UUID(bytes=header[1036:1052]))
    return ""


def _ends(system: System, drive: Drive) -> bytes:
    with system.path(drive["path"]).open("rb") as disk:
        head = disk.read(END_BYTES)
        disk.seek(max(drive["size_bytes"] - END_BYTES, 0))
        return head + disk.read(END_BYTES)


def _is_blank(data: bytes) -> bool:
    """Whether the bytes are all zeros or all ones. Some drives read as ones after a format."""
    return not data.strip(b"\0") or not data.strip(b"\xff")


def ends_are_blank(system: System, drive: Drive) -> bool:
    return _is_blank(_ends(system, drive))


def ends_are_blank_or_noise(system: System, drive: Drive) -> bool:
    ends = _ends(system, drive)
    sectors = (ends[start : start + SECTOR_BYTES] for start in range(0, len(ends), SECTOR_BYTES))
    # spdk_nvme_perf writes one byte over and over.
    return all(not 1 < len(set(sector)) < FEWEST_VALUES_IN_NOISE for sector in sectors)


def holds_noise(system: System, drive: Drive) -> bool:
    """Whether the drive holds our random data, at evenly spaced places between its ends."""
    stride = max(drive["size_bytes"] - 2 * END_BYTES, 0) // SAMPLES // 4096 * 4096
    with system.path(drive["path"]).open("rb", buffering=0) as disk:
        sectors = [os.pread(disk.fileno(), SECTOR_BYTES, END_BYTES + index * stride) for index in range(SAMPLES)]
    return all(len(set(sector)) >= FEWEST_VALUES_IN_NOISE for sector in sectors)


def _partitions(system: System, drive: Drive) -> list[str]:
    return [os.path.dirname(marker) for marker in system.glob(f"{block_folder(drive)}/*/partition")]


def _holders(system: System, folders: list[str]) -> Iterator[str]:
    for folder in folders:
        for holder in system.glob(f"{folder}/holders/*"):
            yield f"{basename(folder)} is part of {system.read(f'{holder}/dm/name') or basename(holder)}"


def _processes(system: System) -> list[Path]:
    return [entry for entry in system.path("/proc").iterdir() if entry.name.isdigit()]


def _mounts(system: System, names: dict[str, str]) -> Iterator[str]:
    by_source = {f"/dev/{name}": name for name in names.values()}  # btrfs shows a made-up device number.
    views = set()
    for process in _processes(system):
        try:
            # A process sees only the mounts of its namespace that are below its root.
            view = os.readlink(process / "ns/mnt"), (process / "root").stat().st_dev
            table = "" if view in views else (process / "mountinfo").read_text(errors="replace")
        except OSError:
            continue  # This only finds a name for a claim that is known already.
        views.add(view)
        for line in table.splitlines():
            fields = line.split(" ")
            name = names.get(fields[2]) or by_source.get(fields[-2])
            if name:
                yield f"{name} is mounted on {fields[4]}"


def _node_name(path: str | Path, nodes: dict[tuple[int, str], str]) -> str | None:
    try:
        kind, major, minor = _device_of(path)
    except OSError as error:
        # A file that has gone, or one on a broken or private mount, is not our device node.
        if error.errno in (errno.ENOENT, errno.ESRCH, errno.ESTALE, errno.ENOTCONN, errno.EACCES):
            return None
        raise
    return nodes.get((kind, f"{major}:{minor}"))


def _device_of(path: str | Path) -> tuple[int, int, int]:
    """A file's kind and device number, from the kernel's cache: stat() would hang on a dead NFS or FUSE server."""
    answer = ctypes.create_string_buffer(256)
    if STATX and STATX(AT_FDCWD, os.fsencode(path), AT_STATX_DONT_SYNC, STATX_TYPE, answer) == 0:
        mode, major, minor = struct.unpack_from("=28xH98xII", answer)
        return stat.S_IFMT(mode), major, minor
    node = os.stat(path)
    return stat.S_IFMT(node.st_mode), os.major(node.st_rdev), os.minor(node.st_rdev)


def _swaps_and_loops(system: System, nodes: dict[tuple[int, str], str]) -> Iterator[str]:
    uses = [(area.path, "is swap") for area in swap_areas(system)]
    uses += [
        (system.read(file), f"backs {file.split('/')[3]}") for file in system.glob("/sys/block/*/loop/backing_file")
    ]
    for path, use in uses:
        name = _node_name(system.path(path), nodes)
        if name:
            yield f"{name} {use}"


def _openers(system: System, nodes: dict[tuple[int, str], str]) -> Iterator[str]:
    """The processes that have the disk open.

    Databases and virtual machines do not claim it, so only /proc shows them.
    """
    for process in _processes(system):
        if process.name == str(os.getpid()):
            continue
        try:
            names = [name for name in _open_nodes(process, nodes) if name]
        except (FileNotFoundError, ProcessLookupError):
            continue
        except PermissionError:
            # The init of some sandboxes hides its files even from root. Any other hidden process is a doubt.
            if process.name == "1" and os.geteuid() == 0 == process.stat().st_uid:
                continue
            raise
        for name in names:
            stuck = (
                ", which is stuck in the kernel though killed: see dmesg" if _was_killed(system, process.name) else ""
            )
            yield f"{name} is open in {_process_name(system, process.name)} (pid {process.name}){stuck}"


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


def _open_nodes(process: Path, nodes: dict[tuple[int, str], str]) -> Iterator[str | None]:
    for descriptor in os.listdir(process / "fd"):
        link = f"{process}/fd/{descriptor}"
        with suppress(FileNotFoundError):  # Closed meanwhile.
            if os.readlink(link).startswith("/"):
                yield _node_name(link, nodes)
    # A mapping outlives its descriptor. Only /dev is looked up, because another path could lead to a dead server.
    for path in set(re.findall(rb"^[^/\n]*/(dev/.*)", (process / "maps").read_bytes(), re.MULTILINE)):
        yield _node_name(process / "root" / os.fsdecode(path), nodes) or _node_name(f"/{os.fsdecode(path)}", nodes)
