# GNU General Public License v3.0+ (see LICENSE)
"""Decide whether hosts may reboot."""

from __future__ import annotations

DOCUMENTATION = """
module: allow_reboots
short_description: Decide whether hosts may reboot (internal)
description:
  - Holds all reboots while more than C(kernel_tuning_reboot_max_down) hosts are unreachable or failed an earlier one.
  - Runs once, on the controller.
options:
  drives_from:
    description: The name under which each host registered M(nvmefleet.bench.find_drives).
    type: str
    default: __drives_found
  configured_from:
    description: The name under which each host registered the configuration of its next boot.
    type: str
    default: __kernel_tuning_applied
  proven_from:
    description: The name under which each host registered the proof after its reboot.
    type: str
    default: __kernel_tuning_proven
  rebooting_from:
    description: The name of a fact that is true from the start of a host's reboot until the host is back.
    type: str
  rung:
    description: The name of the ladder's rung for which hosts would reboot.
    type: str
    default: ""
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.tune
"""

RETURN = """
held:
  description: Why no host may reboot. Empty if they may.
  type: str
  returned: success
batches:
  description: In a ladder, the hosts that reboot together, the canary first.
  type: list
  returned: success
"""
