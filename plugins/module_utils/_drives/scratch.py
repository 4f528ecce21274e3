"""Scratch files. One loses its name as soon as it is made, so none outlives its run or is mistaken for ours."""

from __future__ import annotations

import os
from pathlib import Path

from .._common import units
from .._common.errors import BenchError
from .._common.files import check_can_create
from .._host.system import System
from .._model.drive import Drive
from .sysfs import blank_drive

MODEL = "scratch file"
MEMORY_MODEL = "scratch file in memory"
SPARE_BYTES = 256 * 2**20


def describe_scratch(system: System, name: str, size_bytes: int, state_dir: Path) -> Drive:
    path = Path(name)
    if os.path.lexists(path):
        raise BenchError(
            f"drives_select: {name} exists, and nvmefleet writes only to a file that it creates. Choose a new name."
        )
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or (folder != path.parent and state_dir not in path.parents):
        raise BenchError(f"drives_select: the folder {path.parent} does not exist")
    filesystem = _filesystem(system, folder)
    if filesystem in ("devtmpfs", "proc", "sysfs") or folder.resolve() == Path("/dev"):
        raise BenchError(f"drives_select: {name} is not a valid place for a scratch file. For a device, use path:.")
    check_can_create(path)
    drive = blank_drive("file", name, size_bytes)
    drive["model"] = MEMORY_MODEL if filesystem in ("tmpfs", "ramfs") else MODEL
    _check_room(drive, folder)
    return drive


def create(drive: Drive) -> int:
    path = Path(drive["path"])
    path.parent.mkdir(parents=True, exist_ok=True)
    _check_room(drive, path.parent)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        os.unlink(path)
        os.posix_fallocate(descriptor, 0, drive["size_bytes"])
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _check_room(drive: Drive, folder: Path) -> None:
    usage = os.statvfs(folder)
    free_bytes = usage.f_bavail * usage.f_frsize
    spare_bytes = min(SPARE_BYTES, usage.f_blocks * usage.f_frsize // 10)
    if drive["size_bytes"] + spare_bytes > free_bytes:
        raise BenchError(
            f"the scratch file {drive['path']} needs {units.size(drive['size_bytes'])} and "
            f"{units.size(spare_bytes)} to spare, but its filesystem has {units.size(free_bytes)} free"
        )


def _filesystem(system: System, folder: Path) -> str:
    device = folder.stat().st_dev
    mounts = (line.split(" ") for line in system.read("/proc/self/mountinfo").splitlines())
    return next((fields[-3] for fields in mounts if fields[2] == f"{os.major(device)}:{os.minor(device)}"), "")
