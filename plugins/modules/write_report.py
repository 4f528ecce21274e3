# GNU General Public License v3.0+ (see LICENSE)
"""Write the report."""

from __future__ import annotations

DOCUMENTATION = """
module: write_report
short_description: Write the report
description:
  - Publishes a summary as the statistic C(nvmefleet), which AWX keeps as an artifact.
  - Runs on the controller, as a step of the C(fleet_report) role, and reads the roles' variables.
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Write the report
  nvmefleet.bench.write_report:
  run_once: true
"""

RETURN = """
verdict:
  description: C(pass), C(incomplete) or C(fail).
  returned: always
  type: str
path:
  description: Where C(report.json) is.
  returned: always
  type: str
"""
