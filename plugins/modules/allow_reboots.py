# GNU General Public License v3.0+ (see LICENSE)
"""Decide whether hosts may reboot."""

from __future__ import annotations

DOCUMENTATION = """
module: allow_reboots
short_description: Decide whether hosts may reboot
description:
  - Holds all reboots while more than C(kernel_tuning_reboot_max_down) hosts are unreachable or failed an earlier one.
  - Runs on the controller, as a step of the C(nvmefleet) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Decide whether hosts may reboot
  nvmefleet.bench.allow_reboots:
  run_once: true
"""

RETURN = """
held:
  description: Why no host may reboot. Empty if they may.
  returned: always
  type: str
batches:
  description: In a ladder, the hosts that reboot together, the canary first.
  returned: always
  type: list
"""
