"""What every module of ours does around its own work."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from .._common.errors import AbsentError, BenchError, describe
from .._host.store import Store
from .._host.system import System
from .._model.setting_state import PENDING_REBOOT
from .._spdk.recovery import holds_resources, recover
from .._tuning.boot.reboot import RebootProof
from .._tuning.ladder_state import rung_left_on, rung_warning, why_not_to_tune
from .host_tuning import Tuned, failed


def failure(error: BenchError | OSError) -> dict[str, Any]:
    hint = ". This needs root: use become." if isinstance(error, PermissionError) else ""
    return {"failed": True, "msg": describe(error) + hint, "nvmefleet_absent": isinstance(error, AbsentError)}


def clean_up_after_runs(module: AnsibleModule, store: Store) -> bool:
    """Give back what a dead SPDK run holds, and warn of what earlier runs have left. True if the host has changed."""
    system = System()
    must_recover = not (module.check_mode or store.running()) and holds_resources(system, store)
    unreturned = recover(system, store) if must_recover else []
    for each in unreturned:
        module.warn(each["detail"])
    if rung := rung_left_on(system, store.folder):
        module.warn(rung_warning(rung))
    return must_recover and not unreturned


def left_alone(module: AnsibleModule, store: Store) -> dict[str, Any] | None:
    """The result of a ladder's tuning task that must change nothing. None if it may go ahead."""
    reason = "" if module.check_mode else why_not_to_tune(store.folder, module.params["rung"], module.params["caller"])
    if not reason:
        return None
    module.warn(reason)
    return {"changed": False, "settings": [], "reboot_required": False, "trial_boot": False, "slow_steps": []}


def tuning_result(module: AnsibleModule, tuned: Tuned) -> dict[str, Any]:
    for warning in tuned.editor.warnings:
        module.warn(warning)
    failures = [f"{each['name']} failed: {each['detail']}" for each in failed(tuned.settings)]
    return {
        "changed": bool(tuned.editor.diff) or tuned.has_recovered,
        "settings": tuned.settings,
        "reboot_required": any(each["state"] == PENDING_REBOOT for each in tuned.settings),
        **({"diff": tuned.editor.diff} if module._diff else {}),
        **({"failed": True, "msg": "; ".join(failures)} if failures else {}),
    }


def run_module(
    arguments: dict[str, Any], work: Callable[[AnsibleModule, Store], dict[str, Any]], check_mode: bool
) -> None:
    module = AnsibleModule(
        {"state_dir": {"type": "str", "required": True}, **arguments}, supports_check_mode=check_mode
    )
    store = Store(module.params["state_dir"])
    store.notify_runner()
    try:
        result = work(module, store)
    except (BenchError, OSError) as error:
        result = failure(error)
    if not result.get("failed"):
        module.exit_json(**result)
    with suppress(BenchError, OSError):
        result["reboot_unproven"] = RebootProof(System(), store.folder).is_outstanding
    module.fail_json(**result)
