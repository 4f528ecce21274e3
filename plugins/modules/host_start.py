# GNU General Public License v3.0+ (see LICENSE)
"""Start the runner for a plan."""

from __future__ import annotations

DOCUMENTATION = """
module: host_start
short_description: Start the runner for a plan (internal)
description:
  - The part of M(nvmefleet.bench.start_run) that runs on a Linux host. See there for what it returns.
options:
  plan:
    description: The plan, packed.
    type: str
    required: true
  keep_runs:
    description: How many earlier runs stay on the host.
    type: int
    required: true
  deadline_s:
    description: Seconds from now at which the runner stops by itself.
    type: float
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.host]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fio_matrix
"""

import sys
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.module_wrapper import run_module
from ..module_utils._common.packing import unpack_json
from ..module_utils._host.store import Store
from ..module_utils._host.system import System
from ..module_utils._runner.launch import launch


def start(module: AnsibleModule, store: Store) -> dict[str, Any]:
    given = module.params
    plan = unpack_json(given["plan"])
    run = store.run(plan["run_id"])
    was_running, before = bool(store.running()), (run.plan(), run.ending())
    launched = launch(System(), store, plan, given["keep_runs"], given["deadline_s"])
    has_started = launched["remaining_s"] is not None and not was_running
    return {"changed": has_started or (run.plan(), run.ending()) != before, **launched, "python": sys.executable}


def main() -> None:
    arguments = {
        "plan": {"type": "str", "required": True},
        "keep_runs": {"type": "int", "required": True},
        "deadline_s": {"type": "float"},
    }
    run_module(arguments, start, check_mode=False)


if __name__ == "__main__":
    main()
