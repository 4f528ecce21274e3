# GNU General Public License v3.0+ (see LICENSE)
"""Compare the drives of all hosts."""

from __future__ import annotations

DOCUMENTATION = """
module: compare_drives
short_description: Compare the drives of all hosts
description:
  - Finds drives that several hosts see, and warns of serials that fit no drive.
  - Runs on the controller, as a step of the C(drives) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Compare the drives
  nvmefleet.bench.compare_drives:
  run_once: true
"""

RETURN = """
shared:
  description: The hosts of each WWID that several hosts see.
  returned: success
  type: dict
"""
