# GNU General Public License v3.0+ (see LICENSE)
"""Collect a host's record."""

from __future__ import annotations

DOCUMENTATION = """
module: collect_run
short_description: Collect a host's record (internal)
description:
  - Waits, at no cost to the host, until the runner has ended. Fails if a step failed.
  - The task has changed something if the run's folder did not have this record.
options:
  run_id:
    description: The run. By default, C(nvmefleet_run_id).
    type: str
  folder:
    description: The run's folder on the controller. By default, the one in C(nvmefleet_results_dir).
    type: str
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.state_dir]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fio_matrix
"""

RETURN = """
cut_short:
  description: Whether the deadline or C(stop.yml) ended the run.
  type: bool
  returned: success
"""
