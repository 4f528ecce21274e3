# GNU General Public License v3.0+ (see LICENSE)
"""Write the report."""

from __future__ import annotations

DOCUMENTATION = """
module: write_report
short_description: Write the report (internal)
description:
  - Publishes a summary as the statistic C(nvmefleet), which AWX keeps as an artifact.
  - The task reports no change if it only repeats the report of a run that had finished earlier.
  - Runs once, on the controller.
options:
  run_from:
    description: The name under which each host registered M(nvmefleet.bench.begin_run).
    type: str
    default: __nvmefleet_run
  fetched:
    description: The result of M(nvmefleet.bench.archive) with C(do=fetch).
    type: dict
    default: {}
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fleet_report
"""

RETURN = """
verdict:
  description: C(pass), C(incomplete) or C(fail).
  type: str
  returned: success
path:
  description: Where C(report.json) is.
  type: str
  returned: success
"""
