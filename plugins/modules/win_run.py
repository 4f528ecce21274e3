# GNU General Public License v3.0+ (see LICENSE)
"""The documentation of win_run.ps1."""

from __future__ import annotations

DOCUMENTATION = """
module: win_run
short_description: Find disks on Windows, and start, collect or stop DiskSpd's runner (internal)
description:
  - A preview, which has not run on Windows.
  - The action plugins of this collection call it on Windows hosts, and fill in the options.
options:
  do:
    description: What to do.
    type: str
    required: true
    choices: [look, find, start, collect, stop]
  run_id:
    description: The run.
    type: str
  diskspd:
    description: The DiskSpd program.
    type: str
  files:
    description: The scratch files, as JSON.
    type: str
  plan:
    description: The plan, packed. The host only keeps it.
    type: str
  work:
    description: The plan's command lines, as JSON.
    type: str
  runner:
    description: The text of each of the runner's files.
    type: dict
  keep_runs:
    description: How many earlier runs stay on the host.
    type: int
  deadline_s:
    description: Seconds from now at which the runner stops by itself.
    type: int
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.host]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Measure
  ansible.builtin.import_role:
    name: nvmefleet.bench.diskspd
"""
