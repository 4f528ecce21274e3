# GNU General Public License v3.0+ (see LICENSE)
"""Check the variables of every role."""

from __future__ import annotations

DOCUMENTATION = """
module: check_inputs
short_description: Check the variables of every role (internal)
description:
  - Fails on a wrong value or a misspelt name, before anything changes.
  - Runs on the controller.
options:
  roles:
    description: The roles that contribute to the plan.
    type: list
    elements: str
    choices: [precondition, fio_matrix, ladder]
    default: [fio_matrix]
  follow_tags:
    description: Whether to drop from O(roles) those that C(--tags) or C(--skip-tags) leave out.
    type: bool
    default: false
  variables:
    description: Values that replace the roles' variables of those names, such as another role's parameters.
    type: dict
    default: {}
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
"""

RETURN = """
deadline:
  description: When C(nvmefleet_deadline) comes, in seconds since 1970. Null without one.
  type: float
  returned: success
roles:
  description: The roles that are to contribute to the plan.
  type: list
  returned: success
unselected:
  description: The roles that C(--tags) or C(--skip-tags) leave out.
  type: list
  returned: success
needs:
  description: What the plan will need of the host, as options for M(nvmefleet.bench.find_drives).
  type: dict
  returned: success
"""
