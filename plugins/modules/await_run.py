# GNU General Public License v3.0+ (see LICENSE)
"""Sleep until the hosts should be done."""

from __future__ import annotations

DOCUMENTATION = """
module: await_run
short_description: Sleep until the hosts should be done
description:
  - Shows progress from the estimates, without contacting a host.
  - Runs on the controller, as a step of the C(nvmefleet) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Wait
  nvmefleet.bench.await_run:
  run_once: true
"""
