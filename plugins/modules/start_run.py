# GNU General Public License v3.0+ (see LICENSE)
"""Start a host's detached runner."""

from __future__ import annotations

DOCUMENTATION = """
module: start_run
short_description: Start a host's detached runner (internal)
description:
  - Returns once every drive is guarded and tried. Attaches if the host knows the run id.
options:
  plan:
    description: The plan that M(nvmefleet.bench.make_plan) returned.
    type: str
    required: true
  folder:
    description: The run's folder on the controller, for the record of a host whose every drive fails its trial.
    type: str
    required: true
  drives:
    description: The host's result of M(nvmefleet.bench.find_drives).
    type: dict
    required: true
  rung:
    description: The name of the ladder's rung to run.
    type: str
    default: ""
  keep_runs:
    description: How many earlier runs stay on the host. By default, C(nvmefleet_keep_runs).
    type: int
  deadline:
    description: >-
      The deadline that M(nvmefleet.bench.check_inputs) returned. By default, C(nvmefleet_deadline) counted from
      now.
    type: float
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.state_dir, nvmefleet.bench.tuning_results]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fio_matrix
"""

RETURN = """
remaining_s:
  description: Seconds until the run should end; null if nothing was left to do.
  type: float
  returned: success
errors:
  description: Drives that failed their trial, with the cause.
  type: list
  returned: success
"""
