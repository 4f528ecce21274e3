# GNU General Public License v3.0+ (see LICENSE)
"""Count a host as lost to the run."""

from __future__ import annotations

DOCUMENTATION = """
module: note_loss
short_description: Count a host as lost to the run (internal)
description:
  - A rescued task does not lose its host. This says that the report must name the host as failed all the same.
  - Runs on the controller.
options:
  reason:
    description: What failed.
    type: str
    required: true
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.ladder
"""
