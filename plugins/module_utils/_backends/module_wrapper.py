"""What every module of ours does around its own work."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from .._common.errors import AbsentError, BenchError, describe
from .._host.store import Store
from .._host.system import System
from .._tuning.boot.reboot import Proof


def failure(error: BenchError | OSError) -> dict[str, Any]:
    hint = ". This needs root: use become." if isinstance(error, PermissionError) else ""
    return {"failed": True, "msg": describe(error) + hint, "nvmefleet_absent": isinstance(error, AbsentError)}


def run_module(
    arguments: dict[str, Any], work: Callable[[AnsibleModule, Store], dict[str, Any]], check_mode: bool
) -> None:
    module = AnsibleModule(
        {"state_dir": {"type": "str", "required": True}, **arguments}, supports_check_mode=check_mode
    )
    store = Store(module.params["state_dir"])
    store.announce_visit()
    try:
        result = work(module, store)
    except (BenchError, OSError) as error:
        result = failure(error)
    if not result.get("failed"):
        module.exit_json(**result)
    with suppress(BenchError, OSError):
        result["reboot_unproven"] = Proof(System(), store.folder).is_owed
    module.fail_json(**result)
