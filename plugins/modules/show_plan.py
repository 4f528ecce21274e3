# GNU General Public License v3.0+ (see LICENSE)
"""Show the fleet's plan."""

from __future__ import annotations

DOCUMENTATION = """
module: show_plan
short_description: Show the fleet's plan
description:
  - Lists the drives, what happens to each, the length and the writes.
  - Runs on the controller, as a step of the C(nvmefleet) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Show the plan
  nvmefleet.bench.show_plan:
  run_once: true
"""
