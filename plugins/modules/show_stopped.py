# GNU General Public License v3.0+ (see LICENSE)
"""Say which runs were stopped."""

from __future__ import annotations

DOCUMENTATION = """
module: show_stopped
short_description: Say which runs were stopped
description:
  - Runs on the controller, as a step of C(stop.yml).
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Say which runs were stopped
  nvmefleet.bench.show_stopped:
  run_once: true
"""

RETURN = """
run_id:
  description: The run to collect and report, if there is just one.
  returned: success
  type: str
"""
