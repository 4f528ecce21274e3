# GNU General Public License v3.0+ (see LICENSE)
"""Look at a host's run."""

from __future__ import annotations

DOCUMENTATION = """
module: read_status
short_description: Look at a host's run (internal)
description:
  - Reads the runner's files with one shell command, so that no point starts again.
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.state_dir]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.status
"""
