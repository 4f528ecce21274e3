"""Make drives swap, for good, and give them back."""

from __future__ import annotations

import os
import re
import uuid
from contextlib import suppress

from .._common import units
from .._common.errors import BenchError, describe
from .._drives import guard
from .._drives.ledger import Ledger
from .._drives.sysfs import list_disks
from .._drives.usage import SWAP_LABEL, contents, own_swap_uuid
from .._host.meminfo import SwapArea, area_of, memory_bytes, swap_areas
from .._host.system import System
from .._host.topology import drives_by_socket
from .._model.drive import Drive, Target
from .._model.setting_state import ACTIVE, FAILED, WOULD_CHANGE, Outcome, outcome
from .editor import HEADER, Editor

SETTING = "swap"  # Its originals are the UUIDs of our swap headers, each with its drive.
UNITS = "swap_units"
UNIT_FOLDER = "/etc/systemd/system"
# initramfs-tools would choose the largest swap to resume from, and every boot would wait for ours once it is gone.
RESUME_FILE = "/etc/initramfs-tools/conf.d/zzz-nvmefleet"
NO_RESUME = HEADER + '[ "${RESUME:-auto}" != auto ] || RESUME=none\n'
# A header can outlive a new partition table, and paging would then overwrite the partitions.
BOOT_CHECK = """[Unit]
Description=Check that {device} holds swap and nothing else
DefaultDependencies=no
Requires={stem}.device
After={stem}.device

[Service]
Type=oneshot
TimeoutStartSec=90
ExecStart=/bin/sh -c 'held=$$(wipefs --no-act --noheadings -O TYPE {device}); echo It holds $$held; [ "$$held" = swap ]'
"""
SPARE_SHARE = 0.1  # Of all memory, which must stay available when swap goes off.


def own_drives(editor: Editor) -> dict[str, Drive]:
    """The drives that hold our swap, by UUID and under their present names.

    Under --check, also those that would become swap.
    """
    system, known = editor.system, _known(editor)
    planned = {name: drive for name, drive in editor.originals.get(SETTING, {}).items() if drive.get("planned")}
    disks = list_disks(system) if known else []
    return {**planned, **{name: disk for disk in disks if (name := own_swap_uuid(system, disk)) in known}}


def _known(editor: Editor) -> set[str]:
    """The UUIDs that this host made. Its units still tell them if the state folder is lost."""
    system = editor.system
    texts = [system.read(f"{UNIT_FOLDER}/{path.name}") for path in system.path(UNIT_FOLDER).glob("dev-disk-*.swap")]
    named = re.findall(rf"{HEADER}\[Swap]\nWhat=/dev/disk/by-uuid/([0-9a-f-]{{36}})", "\n".join(texts))
    return {*editor.originals.get(SETTING, ()), *named}


def switch_off(editor: Editor, areas: list[SwapArea]) -> None:
    """Switch off all of these swap areas, or none if memory is short.

    swapoff reads every page back, and could wake the out-of-memory killer.
    """
    system = editor.system
    used_bytes = sum(area.used_bytes for area in areas)
    room_bytes = max(memory_bytes(system, "MemAvailable") - SPARE_SHARE * memory_bytes(system, "MemTotal"), 0)
    if used_bytes > room_bytes:
        raise BenchError(
            f"{', '.join(area.path for area in areas)} stays on: {units.size(used_bytes)} of pages would have to fit "
            f"in the {units.size(room_bytes)} that memory has to spare. Free some memory, and run again"
        )
    for area in areas:
        if editor.changing(area.path, f"swap at priority {area.priority}", "no swap"):
            system.run("swapoff", area.path, timeout_s=6 * 3600)


def switch_on(editor: Editor, path: str, priority: int) -> None:
    """Switch a swap area on. A negative priority is one that the kernel chose."""
    if editor.changing(path, "no swap", f"swap at priority {priority}"):
        options = [f"--priority={priority}"] if priority >= 0 else []
        editor.system.run("swapon", *options, path)


def make_swap(editor: Editor, targets: list[Target], priority: int) -> list[Outcome]:
    """Make the targets swap.

    They must have consent. Swap that we made earlier stays, whether or not it is among them.
    """
    system, wanted = editor.system, f"priority {priority}"
    try:
        for target in targets:
            _make_ours(editor, target)
        drives = own_drives(editor)
        if not drives:
            raise BenchError("no selected drive is in drives_erase")
        if system.exists(os.path.dirname(RESUME_FILE)):
            editor.put_file(UNITS, RESUME_FILE, NO_RESUME)
        for name, drive in drives.items():
            area = area_of(system, drive["path"])
            if area and area.priority != priority:
                switch_off(editor, [area])
            if not area or area.priority != priority:
                switch_on(editor, drive["path"], priority)
            _put_unit(editor, name, priority)
        _drop_lost(editor, drives)
    except (BenchError, OSError) as error:
        return [outcome(SETTING, wanted, FAILED, describe(error))]
    editor.warnings += _warnings(editor, drives, priority)
    detail = units.counted(len(drives), "drive") + (
        "" if system.has_systemd else "; without systemd, until the next boot"
    )
    if editor.check and editor.diff:
        return [outcome(SETTING, wanted, WOULD_CHANGE, detail)]
    off = [
        drive["id"]
        for drive in drives.values()
        if getattr(area_of(system, drive["path"]), "priority", None) != priority
    ]
    return [outcome(SETTING, wanted, *((FAILED, f"/proc/swaps lacks {', '.join(off)}") if off else (ACTIVE, detail)))]


def remove_swap(editor: Editor) -> list[Outcome]:
    system = editor.system
    try:
        drives = own_drives(editor)
        editor.remember(SETTING, drives)
        _drop_lost(editor, drives)
        switch_off(editor, [area for drive in drives.values() if (area := area_of(system, drive["path"]))])
        for name, drive in drives.items():
            _put_unit(editor, name, None)
            wiping = editor.changing(drive["id"], "a swap header", "blank")
            if wiping and not guard.wipe_own_swap(system, Ledger(editor.state_dir), drive, name):
                editor.warnings.append(
                    f"{drive['id']} holds something besides the swap that nvmefleet created, so it was not wiped."
                )
            del editor.originals[SETTING][name]
        editor.put_file(UNITS, RESUME_FILE, None)
    except (BenchError, OSError) as error:
        return [outcome(SETTING, "as it was", FAILED, describe(error))]
    if not editor.originals.get(SETTING):
        editor.forget(SETTING)
    editor.forget(UNITS)
    return []


def _make_ours(editor: Editor, target: Target) -> None:
    system, ledger, drive = editor.system, Ledger(editor.state_dir), target["drive"]
    if name := own_swap_uuid(system, drive):
        guard.check_local(drive)
        editor.remember(SETTING, {name: drive})
        return
    name = str(uuid.uuid4())
    if not editor.changing(drive["id"], ", ".join(target["holds"]) or "blank", "a swap header"):
        editor.remember(SETTING, {name: {**drive, "planned": True}})
        return
    if not system.which("mkswap"):
        raise BenchError("mkswap is not installed")
    claim = guard.claim(system, ledger, target, writing=True)
    try:
        editor.remember(SETTING, {name: claim.drive})
        claim.admit(writing=True)
        ledger.forget_preconditioning(claim.drive)
    finally:
        claim.release()
    system.run("mkswap", f"--label={SWAP_LABEL}", f"--uuid={name}", str(system.path(claim.drive["path"])))


def _put_unit(editor: Editor, name: str, priority: int | None) -> None:
    """Write a drive's swap unit.

    It goes by the header's UUID, so that neither a name that moves nor a drive that was wiped is taken for swap.
    """
    system, device = editor.system, f"/dev/disk/by-uuid/{name}"
    if not system.has_systemd:
        return
    stem = device[1:].replace("-", "\\x2d").replace("/", "-")
    unit, check = f"{stem}.swap", f"nvmefleet-swap-{name}.service"
    texts = {
        check: BOOT_CHECK.format(device=device, stem=stem),
        # [Swap] comes first, where _known looks for it.
        unit: f"[Swap]\nWhat={device}\nPriority={priority}\n\n[Unit]\nRequires={check}\nAfter={check}\n",
    }
    changed = [
        editor.put_file(UNITS, f"{UNIT_FOLDER}/{file}", None if priority is None else HEADER + text)
        for file, text in texts.items()
    ]
    link = system.path(f"{UNIT_FOLDER}/swap.target.wants/{unit}")
    if priority is None and link.is_symlink() and editor.changing(unit, "enabled", "disabled"):
        link.unlink()
        with suppress(OSError):  # Others' links are in it.
            link.parent.rmdir()
    elif priority is not None and not link.is_symlink() and editor.changing(unit, "disabled", "enabled"):
        link.parent.mkdir(exist_ok=True)
        os.symlink(f"{UNIT_FOLDER}/{unit}", link)
    if any(changed) and not editor.check:
        system.run("systemctl", "daemon-reload")
        if priority is None:
            with suppress(BenchError):  # systemd remembers the check only if it failed.
                system.run("systemctl", "reset-failed", check)


def _warnings(editor: Editor, drives: dict[str, Drive], priority: int) -> list[str]:
    found, system = [], editor.system
    counts = drives_by_socket(system, drives.values())
    if len(set(counts)) > 1:
        found.append(
            f"The sockets have {' and '.join(map(str, counts))} swap drives. "
            "Paging scales best with the same number on each socket."
        )
    ours = {drive["path"] for drive in drives.values()}
    for area in (area for area in swap_areas(system) if system.resolve(area.path) not in ours):
        if area.priority >= priority:
            found.append(
                f"{area.path} is swap at priority {area.priority}, "
                "so the kernel uses it before or alongside the swap that nvmefleet created."
            )
        if _is_encrypted(system, os.path.basename(system.resolve(area.path))):
            found.append(f"{area.path} is encrypted swap. The swap that nvmefleet creates is not encrypted.")
    return found


def _is_encrypted(system: System, name: str) -> bool:
    folder = f"/sys/class/block/{name}"
    below = map(os.path.basename, system.glob(f"{folder}/slaves/*"))
    return system.read(f"{folder}/dm/uuid").startswith("CRYPT-") or any(_is_encrypted(system, each) for each in below)


def _drop_lost(editor: Editor, drives: dict[str, Drive]) -> None:
    """Remove the units of swap that is gone, so that the boot does not wait for it.

    An absent drive stays on record, since it may return with our header.
    """
    saved, lost = editor.originals.get(SETTING, {}), _known(editor) - drives.keys()
    disks = list_disks(editor.system) if lost else []
    for name in lost:
        serial = saved.get(name, {}).get("id", name)
        present = [disk for disk in disks if disk["id"] == serial]
        for disk in present:
            contents(editor.system, disk)  # Raises if it cannot be read, and so may well be ours.
        _put_unit(editor, name, None)
        if present:
            del saved[name]
        if serial not in (drive["id"] for drive in drives.values()):
            editor.warnings.append(
                f"{serial} was nvmefleet's swap drive, but is no longer {'that swap' if present else 'on this host'}."
            )
