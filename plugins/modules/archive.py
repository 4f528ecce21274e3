# GNU General Public License v3.0+ (see LICENSE)
"""Store a run on the archive host, or fetch from it."""

from __future__ import annotations

DOCUMENTATION = """
module: archive
short_description: Store a run on the archive host, or fetch from it (internal)
description:
  - Runs once, delegated to the archive host.
options:
  do:
    description: C(store) copies the run's folder there. C(fetch) gets slices and the previous run.
    type: str
    choices: [store, fetch]
    required: true
  directory:
    description: The archive. By default, C(fleet_report_archive_dir).
    type: str
  folder:
    description: The folder to store. By default, the one that this playbook reports on.
    type: str
  run_from:
    description: The name under which each host registered M(nvmefleet.bench.begin_run).
    type: str
    default: __nvmefleet_run
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fleet_report
"""

RETURN = """
baseline:
  description: The controller's copy of the previous run, if there is one.
  type: str
  returned: on fetch
slices:
  description: For each slice that the archive has, the controller's copy.
  type: dict
  returned: on fetch
"""
