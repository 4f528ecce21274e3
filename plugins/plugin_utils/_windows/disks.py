"""Which of a Windows host's disks are meant, and what may be done to them. Its runner asks Windows again each time."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils._common.errors import AbsentError, BenchError
from ...module_utils._drives.scratch import MODEL
from ...module_utils._drives.sysfs import blank_drive
from ...module_utils._drives.targets import own_target
from ...module_utils._model.drive import Drive, Target

Disk = Mapping[str, Any]  # As NvmefleetDisks.psm1 describes it.
# DiskSpd would take C: for a whole volume, and it knows only ANSI names.
FULL_PATH = re.compile(r"[A-Za-z]:(\\[A-Za-z0-9_()+-]([ A-Za-z0-9._()+-]*[A-Za-z0-9_()+-])?)+")


def windows_path(path: str, where: str) -> str:
    if not FULL_PATH.fullmatch(path):
        raise BenchError(f"{where}: {path!r} is on a Windows host, so it must be a plain full path, as D:\\x\\y is.")
    return path


def drive_of(disk: Disk) -> Drive:
    drive = blank_drive("nvme" if disk["bus"] == "NVMe" else "block", f"#{disk['number']}", disk["size_bytes"])
    drive.update({"id": disk["serial"] or drive["path"], "serial": disk["serial"], "wwid": disk["wwid"]})
    drive.update({"model": disk["model"], "firmware": disk["firmware"], "driver": disk["driver"]})
    drive["sector_bytes"] = disk["sector_bytes"] or 512
    return drive


def selected(disks: Sequence[Disk], selectors: Sequence[Mapping[str, Any]]) -> list[Disk]:
    serials = {selector["serial"] for selector in selectors if "serial" in selector}
    return [disk for disk in disks if disk["serial"] in serials]


def find_targets(
    disks: Sequence[Disk], selectors: Sequence[Mapping[str, Any]], erase: Sequence[str]
) -> tuple[list[Target], list[dict[str, str]]]:
    targets, left_out = [], []
    for disk in selected(disks, selectors):
        target, reason = consented(drive_of(disk), erase), "; ".join(disk["obstacles"])
        if reason and target["erase"]:
            raise BenchError(f"Refusing to write to {disk['serial']}, disk {disk['number']}: {reason}.")
        if reason:
            left_out.append({"drive": disk["serial"], "reason": reason})
        else:
            targets.append(target)
    for selector in (selector for selector in selectors if "file" in selector):
        targets.append(own_target({**blank_drive("file", selector["file"], selector["size"]), "model": MODEL}))
    if not targets:
        present = ", ".join(f"{disk['serial']} ({disk['model']})" for disk in disks)
        why = " ".join(f"{each['drive']}: {each['reason']}." for each in left_out)
        raise AbsentError(f"No drive to measure. {why or f'On Windows, select by serial or file. It has {present}.'}")
    others = sorted({kind for selector in selectors for kind in selector} - {"serial", "file", "size"})
    return targets, left_out + [{"drive": f"by {kind}", "reason": "Windows has no such selector"} for kind in others]


def consented(drive: Drive, erase: Sequence[str]) -> Target:
    is_named = drive["kind"] == "file" or bool({drive["serial"], drive["wwid"]}.intersection(filter(None, erase)))
    return {**own_target(drive), "erase": is_named}
