# GNU General Public License v3.0+ (see LICENSE)
"""Wait until the hosts are done."""

from __future__ import annotations

DOCUMENTATION = """
module: await_run
short_description: Wait until the hosts are done (internal)
description:
  - Shows the progress that the runners report between points, without contacting a host.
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
