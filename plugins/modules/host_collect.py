# GNU General Public License v3.0+ (see LICENSE)
"""Wait for the runner, and read its results."""

from __future__ import annotations

DOCUMENTATION = """
module: host_collect
short_description: Wait for the runner, and read its results (internal)
description:
  - The part of M(nvmefleet.bench.collect_run) that runs on a Linux host.
options:
  run_id:
    description: The run.
    type: str
    required: true
  host:
    description: The host's name in the inventory.
    type: str
    required: true
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.host]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fio_matrix
"""

RETURN = """
record:
  description: The record, as JSON.
  type: str
  returned: success
"""

import json
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.module_wrapper import run_module
from ..module_utils._host.store import Store
from ..module_utils._runner.collection import collect


def fetch(module: AnsibleModule, store: Store) -> dict[str, Any]:
    # As one string, so that Ansible does not walk through it.
    return {"record": json.dumps(collect(store, module.params["run_id"], module.params["host"]))}


def main() -> None:
    arguments = {"run_id": {"type": "str", "required": True}, "host": {"type": "str", "required": True}}
    run_module(arguments, fetch, check_mode=False)


if __name__ == "__main__":
    main()
