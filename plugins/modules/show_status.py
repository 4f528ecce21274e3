# GNU General Public License v3.0+ (see LICENSE)
"""Show where the hosts are in their runs."""

from __future__ import annotations

DOCUMENTATION = """
module: show_status
short_description: Show where the hosts are in their runs (internal)
description:
  - Runs once, on the controller.
options:
  status_from:
    description: The name under which each host registered M(nvmefleet.bench.read_status).
    type: str
    default: __nvmefleet_status
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.status
"""
