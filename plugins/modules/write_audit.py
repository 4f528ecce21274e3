# GNU General Public License v3.0+ (see LICENSE)
"""Show and save the fleet's audit."""

from __future__ import annotations

DOCUMENTATION = """
module: write_audit
short_description: Show and save the fleet's audit
description:
  - Runs on the controller, as a step of C(audit.yml). Also writes a consent file, which nothing applies.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Show and save the fleet's audit
  nvmefleet.bench.write_audit:
  run_once: true
"""

RETURN = """
path:
  description: Where C(audit.json) is.
  returned: success
  type: str
"""
