# GNU General Public License v3.0+ (see LICENSE)
"""Find, describe and guard the selected drives."""

from __future__ import annotations

DOCUMENTATION = """
module: find_drives
short_description: Find, describe and guard the selected drives (internal)
description:
  - Fails if a drive has consent and the guard refuses it. For a run id that the host knows, returns that run's drives.
  - Changes nothing, except that it gives back to the kernel any drive that a dead SPDK run still holds.
  - To list a host's drives in a playbook of your own, use M(nvmefleet.bench.nvme_info).
options:
  select:
    description: Which drives. By default, C(drives_select).
    type: list
    elements: dict
  run_id:
    description: The run that is about to start or attach. By default, C(nvmefleet_run_id).
    type: str
  erase:
    description: Consent to overwrite. By default, C(drives_erase).
    type: list
    elements: str
  erase_signatures:
    description: Consent to overwrite data at rest. By default, C(drives_erase_signatures).
    type: list
    elements: str
  read_in_use:
    description: Whether a drive in use may be read. By default, C(drives_read_in_use).
    type: bool
  fio:
    description: The fio program. By default, C(nvmefleet_fio).
    type: str
  memory_only:
    description: Whether every point measures paging, so that no drive is selected.
    type: bool
    default: false
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.state_dir, nvmefleet.bench.drive_needs]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.drives
"""

RETURN = """
targets:
  description: Each drive to measure, with what may be done to it.
  type: list
  returned: success
left_out:
  description: Selected drives that are not measured, with the reason.
  type: list
  returned: success
smart:
  description: Each NVMe target's health log.
  type: dict
  returned: success
attached:
  description: Whether the host knows the run id.
  type: bool
  returned: success
has_fio:
  description: Whether fio is installed.
  type: bool
  returned: success
"""
