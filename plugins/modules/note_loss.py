# GNU General Public License v3.0+ (see LICENSE)
"""Count a host as lost to the run."""

from __future__ import annotations

DOCUMENTATION = """
module: note_loss
short_description: Count a host as lost to the run
description:
  - A rescued task does not lose its host. This says that the report must name the host as failed all the same.
  - Runs on the controller, as a step of the C(ladder) role.
options:
  reason:
    description: What failed.
    type: str
    required: true
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Count the host as lost
  nvmefleet.bench.note_loss:
    reason: "{{ ansible_failed_result.msg }}"
"""
