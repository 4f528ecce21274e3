# GNU General Public License v3.0+ (see LICENSE)
"""Show where each setting stands."""

from __future__ import annotations

DOCUMENTATION = """
module: show_tuning
short_description: Show where each setting stands (internal)
description:
  - Hosts that agree share a line. Also says which hosts reboot.
  - Runs once, on the controller.
options:
  held:
    description: Why no host was allowed to reboot, as M(nvmefleet.bench.allow_reboots) returned it.
    type: str
    default: ""
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.tuning_results]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.tune
"""
