# GNU General Public License v3.0+ (see LICENSE)
"""Apply and prove tuning settings."""

from __future__ import annotations

DOCUMENTATION = """
module: tune
short_description: Apply and prove tuning settings
description:
  - Saves each original first. Idempotent; supports check mode and diff.
  - A setting that the host lacks is C(unsupported), which is neither a failure nor a change.
  - A step of the tuning roles. Its action plugin fills in the options from the roles' variables.
options:
  role:
    description: Given to the action plugin, the role whose variables to apply.
    type: str
    choices: [kernel_tuning, cpu_tuning, irq_tuning, swap_tuning, windows_tuning]
  kernel:
    description: C(rcu_nocbs), C(poll_queues) and C(boot_args).
    type: dict
  runtime:
    description: The wanted value of each setting of the running system; null puts back its original.
    type: dict
  swap:
    description: The C(targets) to make swap, and its C(priority). Empty, it removes our swap.
    type: dict
  about_to_reboot:
    description: Also fail unless the default boot entry has all that it needs.
    type: bool
    default: false
  after_reboot:
    description: Whether this call follows our own reboot.
    type: bool
    default: false
  rung:
    description: A ladder's rung, whose settings do not become the host's own. C(@end) goes back to the host's own.
    type: str
  restoring:
    description: Go ahead though a drive was lost at an earlier reboot, which undoing may bring back.
    type: bool
    default: false
extends_documentation_fragment: nvmefleet.bench.host
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Tune the CPUs
  nvmefleet.bench.tune:
    role: cpu_tuning
"""

RETURN = """
settings:
  description: Each setting's name, wanted value, state and detail.
  returned: always
  type: list
reboot_required:
  description: Whether a setting waits for a reboot.
  returned: always
  type: bool
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.module_wrapper import run_module
from ..module_utils._host.store import Store
from ..module_utils._host.system import System
from ..module_utils._model.setting_state import FAILED, PENDING_REBOOT, Outcome
from ..module_utils._spdk.recovery import recover
from ..module_utils._tuning.boot.kernel import tune_kernel
from ..module_utils._tuning.boot.reboot import Proof, check_bootable
from ..module_utils._tuning.editor import Editor, editing
from ..module_utils._tuning.hybrid import undo_hybrid
from ..module_utils._tuning.ladder_state import to_apply
from ..module_utils._tuning.runtime import tune_runtime
from ..module_utils._tuning.swap import make_swap, remove_swap


def tune(module: AnsibleModule, store: Store) -> dict[str, Any]:
    kernel, runtime = module.params["kernel"], module.params["runtime"]
    store.refuse_if_busy()
    system = System()
    unreturned = [] if module.check_mode else recover(system, store)
    proof = Proof(system, store.folder)
    after_reboot = module.params["after_reboot"]
    proving = kernel and (after_reboot or not (module.params["about_to_reboot"] or module.params["restoring"]))
    if proving:
        proof.check_drives_are_back()
    with editing(system, store.folder, module.check_mode) as editor:
        undo_hybrid(editor)
        wanted = to_apply(editor, kernel or runtime, module.params["rung"])
        settings = tune_kernel(editor, **wanted) if kernel else _tune_running(editor, wanted, module.params["swap"])
        if module.params["about_to_reboot"]:
            check_bootable(editor)
    if module.params["swap"] == {}:  # The last step of restoring, so that all else is back before the host fails.
        settings += unreturned
    failures = [f"{each['name']} failed: {each['detail']}" for each in settings if each["state"] == FAILED]
    if not (failures or module.check_mode):
        if module.params["about_to_reboot"]:
            proof.expect()
        elif proving:
            proof.settle(after_reboot)
    for warning in editor.warnings:
        module.warn(warning)
    return {
        "changed": bool(editor.diff),
        "settings": settings,
        "reboot_required": any(each["state"] == PENDING_REBOOT for each in settings),
        **({"diff": editor.diff} if module._diff else {}),
        **({"failed": True, "msg": "; ".join(failures)} if failures else {}),
    }


def _tune_running(editor: Editor, wanted: dict[str, Any], swap: dict[str, Any] | None) -> list[Outcome]:
    """Ours comes on before other swap goes off, and the other way round."""
    made = make_swap(editor, **swap) if swap else []
    if any(each["state"] == FAILED for each in made):
        return made
    return made + tune_runtime(editor, wanted) + (remove_swap(editor) if swap == {} else [])


def main() -> None:
    arguments = {
        "role": {
            "type": "str",
            "choices": ["kernel_tuning", "cpu_tuning", "irq_tuning", "swap_tuning", "windows_tuning"],
        },
        "swap": {"type": "dict"},
        "kernel": {"type": "dict"},
        "runtime": {"type": "dict"},
        "about_to_reboot": {"type": "bool", "default": False},
        "after_reboot": {"type": "bool", "default": False},
        "rung": {"type": "str"},
        "restoring": {"type": "bool", "default": False},
    }
    run_module(arguments, tune, check_mode=True)


if __name__ == "__main__":
    main()
