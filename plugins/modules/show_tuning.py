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
  tuning_from:
    description: >-
      The names under which each host registered M(nvmefleet.bench.tune). The first two are the kernel's results
      from before and after its reboot.
    type: list
    elements: str
    default:
      - __kernel_tuning_applied
      - __kernel_tuning_proven
      - __cpu_tuning_applied
      - __irq_tuning_applied
      - __swap_tuning_applied
      - __windows_tuning_applied
  held:
    description: Why no host was allowed to reboot, as M(nvmefleet.bench.allow_reboots) returned it.
    type: str
    default: ""
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.tune
"""
