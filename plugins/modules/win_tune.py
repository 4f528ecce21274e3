# GNU General Public License v3.0+ (see LICENSE)
"""The documentation of win_tune.ps1."""

from __future__ import annotations

DOCUMENTATION = """
module: win_tune
short_description: Apply, prove and undo settings on Windows (internal)
description:
  - A preview, which has not run on Windows. Saves each original first. Supports check mode and diff.
  - The action plugins of this collection call it on Windows hosts, and fill in the options.
options:
  settings:
    description: Each setting with its items and whether it is wanted, as JSON.
    type: str
    required: true
  only_look:
    description: Change nothing, and do not fail for a setting.
    type: bool
    default: false
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.host]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Tune
  ansible.builtin.import_role:
    name: nvmefleet.bench.windows_tuning
"""
