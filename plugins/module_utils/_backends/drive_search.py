"""Find the drives for a run, and all else that the controller must know of a host to plan it."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from .._common.files import check_can_create
from .._drives.guard import shared_scan
from .._drives.memory import describe_memory
from .._drives.smart import read_smart
from .._drives.state import powered_s
from .._drives.targets import (
    Consent,
    find_targets,
    own_target,
    refuse_unless_formattable,
    refuse_unless_writable,
    renew_consent,
)
from .._fio.fio_program import check_engines, has_sprandom
from .._host.store import Store
from .._host.system import System
from .._host.topology import permitted_cpus, physical_cores
from .._model.drive import Drive, Target, is_device
from .._model.drive_names import is_named_only_locally
from .._model.found_drives import FoundDrives
from .._model.plan import Paging, Plan, Spdk
from .._model.step import needs_consent
from .._runner.host_state import machine_id
from .._runner.launch import check_same_consent, what_was_asked
from .._runner.pending import finished_steps, pending_steps
from .._spdk.binding import refuse_unless_bindable
from .._spdk.spdk_resources import huge_page_kb
from .._spdk.spdk_tools import find_tool
from .._tuning.boot.trial_boot import why_no_trial
from .._tuning.editor import Editor
from .._tuning.ladder_state import boot_is_tuned, forget_stop


class DriveSearch(NamedTuple):
    """The options of the module host_drives."""

    select: list[dict[str, Any]]
    run_id: str
    consent: Consent
    fio: str
    format_to: int | None
    paging: Paging | None
    spdk: Spdk | None


@shared_scan()
def find_drives(system: System, store: Store, search: DriveSearch, check: bool) -> FoundDrives:
    store.refuse_if_busy(unless_run=search.run_id)
    check_can_create(store.folder / "runs")
    run, has_fio = store.run(search.run_id), bool(system.which(search.fio))
    earlier = run.plan()
    if not (check or store.running()):
        forget_stop(store.folder)
    if earlier:
        targets, left_out = _earlier_targets(system, store, earlier, search.consent, check), earlier["left_out"]
        finished = {each["drive"]["id"]: sorted(finished_steps(run, earlier, each)) for each in earlier["targets"]}
    else:
        (targets, left_out), finished = _new_targets(system, store, search), {}
        if has_fio and not search.consent.for_swap:
            check_engines(system, search.fio)
    return {
        "targets": targets,
        "left_out": left_out,
        "smart": {each["drive"]["id"]: read_smart(system, each["drive"]) for each in ([] if earlier else targets)},
        "attached": bool(earlier),
        "asked_earlier": what_was_asked(earlier) if earlier else None,
        "machine": machine_id(system),
        "state_dir": os.path.realpath(store.folder),
        "finished_steps": finished,
        "running_rung": earlier["rung"] if earlier and store.running() else "",
        "boot_is_tuned": boot_is_tuned(system, store.folder),
        "powered_s": powered_s(system, store.folder),
        "cores": physical_cores(system, permitted_cpus(system)),
        "has_fio": has_fio,
        "no_trial_boot": why_no_trial(Editor(system, store.folder, check=True)),
        "has_sprandom": has_fio and has_sprandom(system, search.fio),
    }


def names_of(system: System, disks: list[Drive]) -> list[dict[str, str]]:
    """What the controller needs to find the drives that several hosts see. Containers share their machine's boot id."""
    return [
        {
            "serial": disk["serial"],
            "wwid": disk["wwid"],
            "local_to": system.boot_id if is_named_only_locally(disk) else "",
        }
        for disk in disks
        if disk["serial"] or disk["wwid"]
    ]


def _earlier_targets(system: System, store: Store, earlier: Plan, consent: Consent, check: bool) -> list[Target]:
    """The drives of the run that is being attached to, under today's consent."""
    targets = renew_consent(system, earlier["targets"], consent)
    if store.running():
        check_same_consent(earlier, targets)
    elif check:  # No runner will guard them.
        for target in targets:
            pending = pending_steps(store.run(earlier["run_id"]), earlier, target)
            if is_device(target["drive"]) and any(map(needs_consent, pending)):
                refuse_unless_writable(system, target, store.folder)
    return targets


def _new_targets(system: System, store: Store, search: DriveSearch) -> tuple[list[Target], list[dict[str, str]]]:
    memory = [own_target(describe_memory(system, search.paging))] if search.paging else []
    if memory and not search.select:
        return memory, []
    targets, left_out = find_targets(system, search.select, search.consent, store.folder, bool(memory))
    if search.format_to:
        for target in targets:
            refuse_unless_formattable(system, target, search.format_to)
    if search.spdk:
        find_tool(system, search.spdk)
        refuse_unless_bindable(system, targets)
        huge_page_kb(system)
    return targets + memory, left_out
