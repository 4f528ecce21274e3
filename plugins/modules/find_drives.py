# GNU General Public License v3.0+ (see LICENSE)
"""Find, describe and guard drives."""

from __future__ import annotations

DOCUMENTATION = """
module: find_drives
short_description: Find, describe and guard drives
description:
  - Changes nothing. Fails if a drive has consent and the guard refuses it.
  - For a run id that the host knows, returns that run's drives.
  - A step of the C(drives) role. Its action plugin fills in the options from the roles' variables.
options:
  select:
    description: Selectors. Without any, only lists the disks.
    type: list
    elements: dict
  run_id:
    description: The run that is about to start or attach.
    type: str
  erase:
    description: Consent to overwrite.
    type: list
    elements: str
    default: []
  erase_signatures:
    description: Consent to overwrite data at rest.
    type: list
    elements: str
    default: []
  read_in_use:
    description: Whether a drive in use may be read.
    type: bool
    default: false
  format_to:
    description: Fail unless each consented drive can be given sectors of this size.
    type: int
  for_swap:
    description: Whether the drives are to become swap, so that swap of ours is no obstacle.
    type: bool
    default: false
  paging:
    description: How paging is measured, if it is. The host's memory then becomes a target.
    type: dict
  spdk:
    description: The build, if SPDK is used. Fails unless each consented drive can be bound.
    type: dict
  fio:
    description: The fio program.
    type: str
    default: fio
extends_documentation_fragment: nvmefleet.bench.host
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Find the drives
  nvmefleet.bench.find_drives:
  register: __drives_found
"""

RETURN = """
targets:
  description: Each drive to measure, with what may be done to it.
  returned: success
  type: list
left_out:
  description: Selected drives that are not measured, with the reason.
  returned: success
  type: list
smart:
  description: Each NVMe target's health log.
  returned: success
  type: dict
attached:
  description: Whether the host knows the run id.
  returned: success
  type: bool
has_fio:
  description: Whether fio is installed.
  returned: success
  type: bool
"""

import os
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.module_wrapper import failure, run_module
from ..module_utils._common.errors import BenchError
from ..module_utils._common.files import check_can_create
from ..module_utils._drives.memory import describe_memory
from ..module_utils._drives.smart import read_smart
from ..module_utils._drives.state import powered_s
from ..module_utils._drives.sysfs import list_disks
from ..module_utils._drives.targets import (
    Consent,
    find_targets,
    own_target,
    refuse_unless_formattable,
    refuse_unless_writable,
    renew_consent,
)
from ..module_utils._fio.fio_program import check_engines
from ..module_utils._host.store import Store
from ..module_utils._host.system import System
from ..module_utils._host.topology import permitted_cpus, physical_cores
from ..module_utils._model.drive import Target, is_device
from ..module_utils._model.step import needs_consent
from ..module_utils._runner.host_state import machine_id
from ..module_utils._runner.launch import check_same_consent, what_was_asked
from ..module_utils._runner.pending import finished_steps, pending_steps
from ..module_utils._spdk.binding import refuse_unless_bindable
from ..module_utils._spdk.recovery import recover
from ..module_utils._spdk.spdk_resources import huge_page_kb
from ..module_utils._spdk.spdk_tools import find_tool
from ..module_utils._tuning.ladder_state import boot_is_tuned, rung_left_on, rung_warning


def find(module: AnsibleModule, store: Store) -> dict[str, Any]:
    system = System()
    for unreturned in [] if module.check_mode or store.running() else recover(system, store):
        module.warn(unreturned["detail"])
    disks = list_disks(system)
    if module.params["select"] is None:
        return {"disks": disks}
    try:
        if rung := rung_left_on(system, store.folder):
            module.warn(rung_warning(rung))
        found = _find(system, store, module.params, module.check_mode)
    except (BenchError, OSError) as error:
        found = failure(error)
    # Also from a host that fails: it may be the one that is using a drive which another host sees as idle.
    identities = [{"serial": disk["serial"], "wwid": disk["wwid"]} for disk in disks if disk["serial"] or disk["wwid"]]
    return {**found, "disks": identities}


def _find(system: System, store: Store, given: dict[str, Any], check: bool) -> dict[str, Any]:
    store.refuse_if_busy(unless_run=given["run_id"])
    check_can_create(store.folder / "runs")
    consent = Consent(given["erase"], given["erase_signatures"], given["read_in_use"], given["for_swap"])
    earlier = store.run(given["run_id"]).plan()
    if earlier:
        targets, left_out = renew_consent(system, earlier["targets"], consent), earlier["left_out"]
        if store.running():
            check_same_consent(earlier, targets)
        elif check:  # No runner will guard them.
            for target in targets:
                pending = pending_steps(store.run(given["run_id"]), earlier, target)
                if is_device(target["drive"]) and any(map(needs_consent, pending)):
                    refuse_unless_writable(system, target, store.folder)
    else:
        targets, left_out = _new_targets(system, store, given, consent)
    has_fio = bool(system.which(given["fio"]))
    if has_fio and not (earlier or given["for_swap"]):
        check_engines(system, given["fio"])
    return {
        "targets": targets,
        "left_out": left_out,
        "smart": {each["drive"]["id"]: read_smart(system, each["drive"]) for each in ([] if earlier else targets)},
        "attached": bool(earlier),
        "asked_earlier": earlier and what_was_asked(earlier),
        "machine": machine_id(system),
        "state_dir": os.path.realpath(store.folder),
        "finished_steps": {
            target["drive"]["id"]: sorted(finished_steps(store.run(given["run_id"]), earlier, target))
            for target in (earlier["targets"] if earlier else [])
            if earlier
        },
        "running_rung": earlier["rung"] if earlier and store.running() else "",
        "boot_is_tuned": boot_is_tuned(system, store.folder),
        "powered_s": powered_s(system, store.folder),
        "cores": physical_cores(system, permitted_cpus(system)),
        "has_fio": has_fio,
    }


def _new_targets(
    system: System, store: Store, given: dict[str, Any], consent: Consent
) -> tuple[list[Target], list[dict[str, str]]]:
    memory = [own_target(describe_memory(system, given["paging"]))] if given["paging"] else []
    if memory and not given["select"]:
        return memory, []
    targets, left_out = find_targets(system, given["select"], consent, store.folder, may_leave_all_out=bool(memory))
    for target in targets if given["format_to"] else []:
        refuse_unless_formattable(system, target, given["format_to"])
    if given["spdk"]:
        find_tool(system, given["spdk"])
        refuse_unless_bindable(system, targets)
        huge_page_kb(system)
    return targets + memory, left_out


def main() -> None:
    arguments = {
        "select": {"type": "list", "elements": "dict"},
        "run_id": {"type": "str"},
        "erase": {"type": "list", "elements": "str", "default": []},
        "erase_signatures": {"type": "list", "elements": "str", "default": []},
        "read_in_use": {"type": "bool", "default": False},
        "format_to": {"type": "int"},
        "for_swap": {"type": "bool", "default": False},
        "paging": {"type": "dict"},
        "spdk": {"type": "dict"},
        "fio": {"type": "str", "default": "fio"},
    }
    run_module(arguments, find, check_mode=True)


if __name__ == "__main__":
    main()
