# GNU General Public License v3.0+ (see LICENSE)
"""End the runner."""

from __future__ import annotations

DOCUMENTATION = """
module: host_stop
short_description: End the runner (internal)
description:
  - The part of M(nvmefleet.bench.stop_run) that runs on a Linux host. See there for what it returns.
options:
  run_id:
    description: Stop only this run. By default, whichever is running.
    type: str
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.host]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its playbook
  ansible.builtin.import_playbook: nvmefleet.bench.stop
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.module_wrapper import clean_up_after_runs, run_module
from ..module_utils._host.store import Store
from ..module_utils._host.system import System
from ..module_utils._runner.launch import rung_to_undo, stop


def end(module: AnsibleModule, store: Store) -> dict[str, Any]:
    run_id = stop(store, module.params["run_id"], module.check_mode)
    has_recovered = clean_up_after_runs(module, store)
    return {
        "changed": run_id is not None or has_recovered,
        "run_id": run_id,
        "rung": rung_to_undo(System(), store, module.params["run_id"]),
        "known": [run.folder.name for run in store.runs()],
    }


def main() -> None:
    run_module({"run_id": {"type": "str"}}, end, check_mode=True)


if __name__ == "__main__":
    main()
