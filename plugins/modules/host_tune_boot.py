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
      C(reboot) does too, and sets a trial boot's entry for the next boot.
    type: str
    choices: [configure, undo, before_reboot, reboot, after_reboot]
    default: configure
  trial:
    description: C(is_wanted), C(will_reboot) and C(timeout_s) of a trial boot, and the C(host)'s name for its warnings.
    type: dict
    default: {}
  announce:
    description: If the work would take minutes, leave it undone and name it in C(slow_steps).
    type: bool
    default: false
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
    name: nvmefleet.bench.kernel_tuning
"""

import signal
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.host_tuning import HostTuning
from ..module_utils._backends.module_wrapper import left_alone, run_module, tuning_result
from ..module_utils._host.store import Store
from ..module_utils._host.system import System
from ..module_utils._tuning.boot.trial_boot import TrialRequest


def tune(module: AnsibleModule, store: Store) -> dict[str, Any]:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # If the controller dies, the boot files must still end up whole.
    given = module.params
    if given["phase"] in ("configure", "undo") and (result := left_alone(module, store)):  # A reboot is seen through.
        return result
    tuning = HostTuning(System(), store, module.check_mode, given["rung"])
    tuned = tuning.tune_boot(given["kernel"], given["phase"], TrialRequest(**given["trial"]), given["announce"])
    slow_steps = tuned.editor.slow_steps if tuned.is_put_off else []
    return {**tuning_result(module, tuned), "trial_boot": tuned.has_trial, "slow_steps": slow_steps}


def main() -> None:
    arguments = {
        "kernel": {"type": "dict", "required": True},
        "phase": {
            "type": "str",
            "choices": ["configure", "undo", "before_reboot", "reboot", "after_reboot"],
            "default": "configure",
        },
        "trial": {"type": "dict", "default": {}},
        "announce": {"type": "bool", "default": False},
        "rung": {"type": "str"},
        "caller": {"type": "str", "default": ""},
    }
    run_module(arguments, tune, check_mode=True)


if __name__ == "__main__":
    main()
