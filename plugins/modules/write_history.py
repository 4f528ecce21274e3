# GNU General Public License v3.0+ (see LICENSE)
"""Follow each drive over many runs."""

from __future__ import annotations

DOCUMENTATION = """
module: write_history
short_description: Follow each drive over many runs (internal)
description:
  - Writes C(history.json), C(history.html) and C(history.prom), and prints a summary.
  - Runs once, on the controller. If the runs are on the archive host, it is delegated to that.
options: {}
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fleet_history
"""

RETURN = """
path:
  description: Where C(history.json) is.
  type: str
  returned: success
verdict:
  description: C(pass), C(fail), or C(incomplete) while there are too few runs.
  type: str
  returned: success
host_failures:
  description: For each host that is to fail, why.
  type: dict
  returned: success
"""
