# GNU General Public License v3.0+ (see LICENSE)
"""Choose the run's id and open its folder."""

from __future__ import annotations

DOCUMENTATION = """
module: begin_run
short_description: Choose the run's id and open its folder
description:
  - A second call in one playbook returns the same run.
  - Runs on the controller, as a step of the C(nvmefleet) role, and reads the roles' variables.
options:
  run_id:
    description: The id of a run that is known already.
    type: str
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Begin the run
  nvmefleet.bench.begin_run:
  run_once: true
  register: __nvmefleet_run
"""

RETURN = """
run_id:
  description: The run's id.
  returned: success
  type: str
folder:
  description: The run's folder on the controller.
  returned: success
  type: str
"""
