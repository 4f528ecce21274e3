# GNU General Public License v3.0+ (see LICENSE)
"""Collect a host's record."""

from __future__ import annotations

DOCUMENTATION = """
module: collect_run
short_description: Collect a host's record
description:
  - Blocks, at no cost to the host, until the runner has ended. Fails if a step failed.
  - A step of the C(nvmefleet) role. Its action plugin fills in the options from the roles' variables.
options:
  run_id:
    description: The run.
    type: str
    required: true
  host:
    description: The host's name in the inventory.
    type: str
    required: true
extends_documentation_fragment: nvmefleet.bench.host
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Collect the record
  nvmefleet.bench.collect_run:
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
