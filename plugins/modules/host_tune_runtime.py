# GNU General Public License v3.0+ (see LICENSE)
"""Apply and prove the settings of the running system."""

from __future__ import annotations

DOCUMENTATION = """
module: host_tune_runtime
short_description: Apply and prove the settings of the running system (internal)
description:
  - The part of M(nvmefleet.bench.tune) that runs on a Linux host. See there for what it returns.
options:
  runtime:
    description: The wanted value of each setting; null puts back its original.
    type: dict
    required: true
  swap:
    description: The C(targets) to make swap, and its C(priority). Empty, it removes our swap.
    type: dict
  rung:
    description: A ladder's rung, whose settings do not become the host's own. C(@end) goes back to the host's own.
    type: str
  caller:
    description: Tells this playbook from another that returns the host to its own tuning.
    type: str
    default: ""
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.host]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.cpu_tuning
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.host_tuning import HostTuning
from ..module_utils._backends.module_wrapper import left_alone, run_module, tuning_result
from ..module_utils._host.store import Store
from ..module_utils._host.system import System


def tune(module: AnsibleModule, store: Store) -> dict[str, Any]:
    given = module.params
    if result := left_alone(module, store):
        return result
    tuning = HostTuning(System(), store, module.check_mode, given["rung"])
    return tuning_result(module, tuning.tune_running_system(given["runtime"], given["swap"]))


def main() -> None:
    arguments = {
        "runtime": {"type": "dict", "required": True},
        "swap": {"type": "dict"},
        "rung": {"type": "str"},
        "caller": {"type": "str", "default": ""},
    }
    run_module(arguments, tune, check_mode=True)


if __name__ == "__main__":
    main()
