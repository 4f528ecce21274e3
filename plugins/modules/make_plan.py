# GNU General Public License v3.0+ (see LICENSE)
"""Make a host's plan."""

from __future__ import annotations

DOCUMENTATION = """
module: make_plan
short_description: Make a host's plan
description:
  - Expands the preconditioning method and the points into steps for each drive.
  - Runs on the controller, as a step of the C(nvmefleet) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Make the plan
  nvmefleet.bench.make_plan:
"""

RETURN = """
plan:
  description: The plan, packed.
  returned: success
  type: str
estimate:
  description: Its length, and the most that it will write.
  returned: success
  type: dict
"""
