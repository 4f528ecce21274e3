# GNU General Public License v3.0+ (see LICENSE)
"""Audit a host's settings and drives."""

from __future__ import annotations

DOCUMENTATION = """
module: audit_host
short_description: Audit a host's settings and drives (internal)
description:
  - Changes and installs nothing.
options:
  select:
    description: Which drives. By default, C(drives_select).
    type: list
    elements: dict
  wanted:
    description: >-
      The C(kernel) and C(runtime) settings to compare a Linux host with. By default, those of the tuning roles'
      variables.
    type: dict
  fio:
    description: The fio program. By default, C(nvmefleet_fio).
    type: str
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.state_dir]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.audit
"""

RETURN = """
audit:
  description: The host's state, settings, findings and drives.
  type: dict
  returned: success
"""
