# GNU General Public License v3.0+ (see LICENSE)
"""Choose the run's id and open its folder."""

from __future__ import annotations

DOCUMENTATION = """
module: begin_run
short_description: Choose the run's id and open its folder (internal)
description:
  - A second call in one playbook returns the same run. The task has changed something if the folder is new.
  - Runs once, on the controller.
options:
  run_id:
    description: The id of a run that hosts know already, and that is only to be collected.
    type: str
  roles:
    description: The roles that contribute to the plan.
    type: list
    elements: str
    choices: [precondition, fio_matrix, ladder]
    default: [fio_matrix]
  run_from:
    description: The name under which each host registered an earlier call of this module.
    type: str
    default: __nvmefleet_run
  stopped_from:
    description: The name under which each host registered M(nvmefleet.bench.stop_run), for use with O(run_id).
    type: str
    default: __nvmefleet_stopped
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fio_matrix
"""

RETURN = """
run_id:
  description: The run's id.
  type: str
  returned: success
folder:
  description: The run's folder on the controller.
  type: str
  returned: success
"""
