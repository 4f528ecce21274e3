# GNU General Public License v3.0+ (see LICENSE)
"""Show the fleet's plan."""

from __future__ import annotations

DOCUMENTATION = """
module: show_plan
short_description: Show the fleet's plan (internal)
description:
  - Lists the drives, what happens to each, the length and the writes. Notes in the run's folder what is expected.
  - Runs once, on the controller.
options:
  run:
    description: The result of M(nvmefleet.bench.begin_run).
    type: dict
    required: true
  drives_from:
    description: The name under which each host registered M(nvmefleet.bench.find_drives).
    type: str
    default: __drives_found
  plans_from:
    description: The name under which each host registered M(nvmefleet.bench.make_plan).
    type: str
    default: __nvmefleet_planned
  deadline:
    description: >-
      The deadline that M(nvmefleet.bench.check_inputs) returned. By default, C(nvmefleet_deadline) counted from
      now.
    type: float
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fio_matrix
"""
