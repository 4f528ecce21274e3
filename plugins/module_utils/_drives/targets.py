"""From the user's selectors and consent to what may be done to each drive."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .._common.errors import AbsentError, BenchError
from .._host.system import System
from .._model.drive import Drive, Target, is_device
from .formatting import find_format
from .guard import OWN_SWAP, check_writable, data_at_rest, lasting_users, shared_scan
from .ledger import Ledger
from .scratch import describe_scratch
from .selection import is_named, select
from .state import kept_method
from .sysfs import find_again, list_disks
from .usage import own_swap_uuid


class Consent(NamedTuple):
    erase: list[str]
    erase_signatures: list[str]
    read_in_use: bool
    for_swap: bool = False  # Then swap of ours is no obstacle.


@shared_scan()
def find_targets(
    system: System, selectors: list[dict[str, Any]], consent: Consent, state_dir: Path, may_leave_all_out: bool = False
) -> tuple[list[Target], list[dict[str, str]]]:
    """The drives to measure, and those that were selected but are left out."""
    disks = list_disks(system)
    files = [describe_scratch(system, item["file"], item["size"], state_dir) for item in selectors if "file" in item]
    targets, left_out = [], []
    for drive in select(system, disks, [item for item in selectors if "file" not in item]):
        target = _target(system, disks, drive, consent)
        if own_swap_uuid(system, drive):
            target["erase"] &= consent.for_swap
            target["in_use"] = [OWN_SWAP]
        elif target["erase"]:
            refuse_unless_writable(system, target, state_dir)
        else:
            target["in_use"] = lasting_users(system, drive)
        if target["in_use"] and not (consent.read_in_use or consent.for_swap):
            users = OWN_SWAP if OWN_SWAP in target["in_use"] else f"it is in use: {'; '.join(target['in_use'])}"
            reason = f"{users}. To read it anyway, set drives_read_in_use to true"
            left_out.append({"drive": drive["id"], "reason": reason})
        else:
            with suppress(BenchError):  # Where it matters, the guard has refused already.
                target["holds"] = data_at_rest(system, drive, Ledger(state_dir))
                if not (target["holds"] or target["in_use"]):
                    target["state"] = kept_method(system, Ledger(state_dir), drive)
            targets.append(target)
    targets += [_target(system, disks, drive, consent) for drive in files]
    if not targets and not (left_out and may_leave_all_out):
        raise AbsentError(_why_none(disks, selectors, left_out))
    return targets, left_out


def refuse_unless_writable(system: System, target: Target, state_dir: Path) -> None:
    drive = target["drive"]
    try:
        check_writable(system, Ledger(state_dir), find_again(system, drive), target["erase_signatures"])
    except BenchError as error:
        name = " at ".join(dict.fromkeys([drive["id"], drive["path"]]))
        raise BenchError(f"Refusing to write to {name}: {error}.") from error


def refuse_unless_formattable(system: System, target: Target, sector_bytes: int) -> None:
    drive = target["drive"]
    if not target["erase"] or drive["kind"] == "file" or drive["sector_bytes"] == sector_bytes:
        return
    try:
        if drive["kind"] != "nvme":
            raise BenchError("it is not an NVMe drive")
        with system.path(drive["path"]).open("rb") as disk:
            find_format(disk.fileno(), sector_bytes)
    except BenchError as error:
        raise BenchError(f"precondition_format_bytes: refusing to format {drive['id']}: {error}.") from error


def renew_consent(system: System, targets: list[Target], consent: Consent) -> list[Target]:
    """An earlier call's drives under today's consent. The runner guards them when it claims them."""
    disks = list_disks(system)
    renewed = [_target(system, disks, _as_named_now(system, target["drive"]), consent) for target in targets]
    for before, after in zip(targets, renewed):
        after["state"] = before["state"]
        after["erase"] &= OWN_SWAP not in before["in_use"]
        after["in_use"] = before["in_use"] if consent.read_in_use and not after["erase"] else []
    return renewed


def _as_named_now(system: System, drive: Drive) -> Drive:
    try:
        return find_again(system, drive)
    except BenchError:  # A scratch file; or a drive that is gone, which the runner will say.
        return drive


def own_target(drive: Drive) -> Target:
    """The target for a scratch file or for memory. We make those ourselves, so they need no consent."""
    return {"drive": drive, "erase": True, "erase_signatures": False, "in_use": [], "holds": [], "state": ""}


def _target(system: System, disks: list[Drive], drive: Drive, consent: Consent) -> Target:
    if not is_device(drive):
        return own_target(drive)
    return {
        "drive": drive,
        "erase": is_named(system, disks, drive, consent.erase, "drives_erase"),
        "erase_signatures": is_named(system, disks, drive, consent.erase_signatures, "drives_erase_signatures"),
        "in_use": [],
        "holds": [],
        "state": "",
    }


def _why_none(disks: list[Drive], selectors: list[dict[str, Any]], left_out: list[dict[str, str]]) -> str:
    if left_out:
        return "No drive to measure. " + " ".join(f"{item['drive']}: {item['reason']}." for item in left_out)
    present = ", ".join(f"{disk['id']} ({disk['model']})" for disk in disks if disk["kind"] == "nvme")
    has = f"This host has {present}" if present else "This host has no NVMe drive"
    asked = ", ".join(f"{kind}: {value}" for each in selectors[:5] for kind, value in each.items()) or "its queries"
    return f"No drive matches drives_select ({asked}). {has}."
