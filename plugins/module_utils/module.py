"""What every module of ours does around its own work."""

from __future__ import annotations

from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from .errors import BenchError, NoDriveError, describe
from .run.store import Store


def run_module(
    arguments: dict[str, Any], work: Callable[[AnsibleModule, Store], dict[str, Any]], check_mode: bool
) -> None:
    module = AnsibleModule(
        {"state_dir": {"type": "str", "required": True}, **arguments}, supports_check_mode=check_mode
    )
    try:
        store = Store(module.params["state_dir"])
        store.announce_visit()
        result = work(module, store)
    except PermissionError as error:
        module.fail_json(msg=f"{describe(error)}. This needs root: use become.")
    except (BenchError, OSError) as error:
        module.fail_json(msg=describe(error), nvmefleet_no_drive=isinstance(error, NoDriveError))
    else:
        (module.fail_json if result.get("failed") else module.exit_json)(**result)
