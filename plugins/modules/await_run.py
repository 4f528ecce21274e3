# GNU General Public License v3.0+ (see LICENSE)
"""Sleep until the hosts should be done."""

from __future__ import annotations

DOCUMENTATION = """
module: await_run
short_description: Sleep until the hosts should be done (internal)
description:
  - Shows progress from the estimates, without contacting a host.
  - Runs once, on the controller.
options:
  run:
    description: The result of M(nvmefleet.bench.begin_run).
    type: dict
    required: true
  started_from:
    description: The name under which each host registered M(nvmefleet.bench.start_run).
    type: str
    default: __nvmefleet_started
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fio_matrix
"""
