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
  state_dir:
    description: The host's folder for plans, results and saved originals.
    type: str
    required: true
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
  fio:
    description: The fio program.
    type: str
    default: fio
author: nvmefleet.bench maintainers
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

from ..module_utils.drives.smart import read_smart
from ..module_utils.drives.sysfs import list_disks
from ..module_utils.drives.targets import Consent, find_targets, renew_consent
from ..module_utils.module import run_module
from ..module_utils.run.store import Store
from ..module_utils.system import System
from ..module_utils.topology import physical_cores


def find(module: AnsibleModule, store: Store) -> dict[str, Any]:
    system, given = System(), module.params
    if given["select"] is None:
        return {"disks": list_disks(system)}
    store.refuse_if_busy(unless_run=given["run_id"])
    consent = Consent(given["erase"], given["erase_signatures"], given["read_in_use"])
    earlier = store.run(given["run_id"]).plan()
    if earlier:
        targets, left_out = renew_consent(system, earlier["targets"], consent), earlier["left_out"]
    else:
        targets, left_out = find_targets(system, given["select"], consent, store.folder)
    return {
        "targets": targets,
        "left_out": left_out,
        "smart": {each["drive"]["id"]: read_smart(system, each["drive"]) for each in ([] if earlier else targets)},
        "attached": bool(earlier),
        "earlier_inputs": earlier["inputs"] if earlier else {},
        "cores": physical_cores(system, os.sched_getaffinity(0)),
        "has_fio": bool(system.which(given["fio"])),
    }


def main() -> None:
    arguments = {
        "select": {"type": "list", "elements": "dict"},
        "run_id": {"type": "str"},
        "erase": {"type": "list", "elements": "str", "default": []},
        "erase_signatures": {"type": "list", "elements": "str", "default": []},
        "read_in_use": {"type": "bool", "default": False},
        "fio": {"type": "str", "default": "fio"},
    }
    run_module(arguments, find, check_mode=True)


if __name__ == "__main__":
    main()
