# GNU General Public License v3.0+ (see LICENSE)
"""Say which runs were stopped."""

from __future__ import annotations

DOCUMENTATION = """
module: show_stopped
short_description: Say which runs were stopped (internal)
description:
  - Runs once, on the controller.
options:
  stopped_from:
    description: The name under which each host registered M(nvmefleet.bench.stop_run).
    type: str
    default: __nvmefleet_stopped
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.stop
"""

RETURN = """
run_id:
  description: The run to collect and report, if there is just one.
  type: str
  returned: success
"""
