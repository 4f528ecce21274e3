"""Which drives the user means, in a selector and in a consent. Nothing is guessed."""

from __future__ import annotations

import os
import stat
from fnmatch import fnmatchcase
from typing import Any

from .._common.errors import BenchError
from .._host.system import System
from .._model.drive import Drive


def select(system: System, disks: list[Drive], selectors: list[dict[str, Any]]) -> list[Drive]:
    chosen = {disk["path"] for selector in selectors for disk in _matches(system, disks, selector)}
    return [disk for disk in disks if disk["path"] in chosen]


def is_named(system: System, disks: list[Drive], drive: Drive, names: list[str], variable: str) -> bool:
    """Whether a consent list names this drive, and no other with the same word."""
    identities = {drive["serial"], drive["wwid"]} - {""}
    unique = {name for name in identities if len(_called(disks, name)) <= 1}
    if unique.intersection(names):
        return True
    for name in names:
        if name in identities:
            raise _ambiguous(variable, name, _called(disks, name))
        if name.startswith("/") and system.resolve(name) == drive["path"]:
            if not identities:
                return True
            raise BenchError(
                f"{variable} names {name}, but device names move between boots. "
                f"Name the drive by its serial or WWID: {' or '.join(sorted(unique or identities))}"
            )
    return False


def _called(disks: list[Drive], name: str) -> list[Drive]:
    return [disk for disk in disks if name in (disk["serial"], disk["wwid"])]


def _ambiguous(variable: str, name: str, disks: list[Drive]) -> BenchError:
    candidates = ", ".join(f"{disk['path']} (WWID {disk['wwid'] or 'none'})" for disk in disks)
    return BenchError(f"{variable}: {name} fits several drives: {candidates}. Name each drive by a unique WWID.")


def _matches(system: System, disks: list[Drive], selector: dict[str, Any]) -> list[Drive]:
    if "path" in selector:
        return [_at_path(system, disks, selector["path"])]
    if "model" in selector:
        return [disk for disk in disks if disk["kind"] == "nvme" and fnmatchcase(disk["model"], selector["model"])]
    if "pci_id" in selector:
        return [disk for disk in disks if disk["pci_id"] == selector["pci_id"].lower()]
    name = selector.get("serial") or selector["wwid"]
    found = _called(disks, name)
    if len(found) > 1:
        raise _ambiguous("drives_select", name, found)
    return found


def _at_path(system: System, disks: list[Drive], path: str) -> Drive:
    try:
        node = system.path(path).stat()
    except FileNotFoundError:
        raise BenchError(f"drives_select: {path} does not exist") from None
    if not stat.S_ISBLK(node.st_mode):
        raise BenchError(f"drives_select: {path} is not a block device. For a scratch file, use file: and size:.")
    name = os.path.basename(system.resolve(f"/sys/dev/block/{os.major(node.st_rdev)}:{os.minor(node.st_rdev)}"))
    for disk in disks:
        if disk["path"] == "/dev/" + name.replace("!", "/"):
            return disk
    raise BenchError(f"drives_select: {path} is a partition or has no medium. Only whole drives are measured.")
