# GNU General Public License v3.0+ (see LICENSE)
"""Check the variables of every role."""

from __future__ import annotations

DOCUMENTATION = """
module: check_inputs
short_description: Check the variables of every role
description:
  - Fails on a wrong value or a misspelt name, before anything changes.
  - Runs on the controller, as a step of the C(nvmefleet) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Check the variables
  nvmefleet.bench.check_inputs:
"""
