# GNU General Public License v3.0+ (see LICENSE)
"""Apply and prove the settings that need a boot."""

from __future__ import annotations

DOCUMENTATION = """
module: host_tune_boot
short_description: Apply and prove the settings that need a boot (internal)
description:
  - The part of M(nvmefleet.bench.tune) that runs on a Linux host. See there for what it returns.
options:
  kernel:
    description: C(rcu_nocbs), C(poll_queues) and C(boot_args).
    type: dict
    required: true
  phase:
    description: >-
      C(configure) and C(after_reboot) fail if a drive was lost at a reboot of ours. C(undo) goes ahead, since
      undoing may bring the drive back. C(before_reboot) fails unless the default boot entry has all that it needs.
    type: str
    choices: [configure, undo, before_reboot, after_reboot]
    default: configure
  rung:
    description: A ladder's rung, whose settings do not become the host's own. C(@end) goes back to the host's own.
    type: str
extends_documentation_fragment: [nvmefleet.bench.internal, nvmefleet.bench.host]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.kernel_tuning
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.host_tuning import HostTuning
from ..module_utils._backends.module_wrapper import run_module, tuning_result
from ..module_utils._host.store import Store
from ..module_utils._host.system import System


def tune(module: AnsibleModule, store: Store) -> dict[str, Any]:
    given = module.params
    tuning = HostTuning(System(), store, module.check_mode, given["rung"])
    return tuning_result(module, tuning.tune_boot(given["kernel"], given["phase"]))


def main() -> None:
    arguments = {
        "kernel": {"type": "dict", "required": True},
        "phase": {
            "type": "str",
            "choices": ["configure", "undo", "before_reboot", "after_reboot"],
            "default": "configure",
        },
        "rung": {"type": "str"},
    }
    run_module(arguments, tune, check_mode=True)


if __name__ == "__main__":
    main()
