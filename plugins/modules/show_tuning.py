# GNU General Public License v3.0+ (see LICENSE)
"""Show where each setting stands."""

from __future__ import annotations

DOCUMENTATION = """
module: show_tuning
short_description: Show where each setting stands
description:
  - Hosts that agree share a line. Also says which hosts reboot.
  - Runs on the controller, as a step of the C(nvmefleet) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Show the settings
  nvmefleet.bench.show_tuning:
  run_once: true
"""
