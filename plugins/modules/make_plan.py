# GNU General Public License v3.0+ (see LICENSE)
"""Make a host's plan."""

from __future__ import annotations

DOCUMENTATION = """
module: make_plan
short_description: Make a host's plan (internal)
description:
  - Expands the preconditioning method and the points into steps for each drive.
  - Runs on the controller.
options:
  run:
    description: The result of M(nvmefleet.bench.begin_run).
    type: dict
    required: true
  drives:
    description: The host's result of M(nvmefleet.bench.find_drives).
    type: dict
    required: true
  compared:
    description: The result of M(nvmefleet.bench.compare_drives).
    type: dict
    required: true
  roles:
    description: The roles that contribute to the plan.
    type: list
    elements: str
    choices: [precondition, fio_matrix, ladder]
    default: [fio_matrix]
  variables:
    description: Values that replace the roles' variables of those names, such as another role's parameters.
    type: dict
    default: {}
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

RETURN = """
plan:
  description: The plan, packed.
  type: str
  returned: success
estimate:
  description: Its length, and the most that it will write.
  type: dict
  returned: success
rungs:
  description: A ladder's rungs, each with its name and variables.
  type: list
  returned: success
rungs_left:
  description: The names of those that this host has still to measure.
  type: list
  returned: success
"""
