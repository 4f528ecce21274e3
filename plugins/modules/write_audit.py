# GNU General Public License v3.0+ (see LICENSE)
"""Show and save the fleet's audit."""

from __future__ import annotations

DOCUMENTATION = """
module: write_audit
short_description: Show and save the fleet's audit (internal)
description:
  - Also writes a consent file, which nothing applies.
  - Runs once, on the controller.
options:
  audits_from:
    description: The name under which each host registered M(nvmefleet.bench.audit_host).
    type: str
    default: __nvmefleet_audited
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.audit
"""

RETURN = """
path:
  description: Where C(audit.json) is.
  type: str
  returned: success
"""
