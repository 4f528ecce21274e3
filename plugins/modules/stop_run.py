# GNU General Public License v3.0+ (see LICENSE)
"""End a host's run."""

from __future__ import annotations

DOCUMENTATION = """
module: stop_run
short_description: End a host's run (internal)
description:
  - Returns once fio is gone and the drives are released. Finished steps are kept.
options:
  run_id:
    description: Stop only this run. By default, C(nvmefleet_run_id), and without that whichever is running.
    type: str
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.state_dir]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.stop
"""

RETURN = """
run_id:
  description: The run that was stopped, if any.
  type: str
  returned: success
rung:
  description: The step of a ladder whose settings the host still has, if any. Empty if O(run_id) names another run.
  type: str
  returned: on Linux
known:
  description: The ids of the runs that the host has.
  type: list
  returned: success
"""
