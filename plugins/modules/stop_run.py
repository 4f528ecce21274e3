# GNU General Public License v3.0+ (see LICENSE)
"""End the host's run."""

from __future__ import annotations

DOCUMENTATION = """
module: stop_run
short_description: End the host's run
description:
  - Returns once fio is gone and the drives are released. Finished steps are kept.
options:
  run_id:
    description: Stop only this run. By default, whichever is running.
    type: str
extends_documentation_fragment: nvmefleet.bench.host
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: End the host's run
  nvmefleet.bench.stop_run:
"""

RETURN = """
run_id:
  description: The run that was stopped, if any.
  returned: success
  type: str
known:
  description: The ids of the runs that the host has.
  returned: success
  type: list
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.module_wrapper import run_module
from ..module_utils._host.store import Store
from ..module_utils._host.system import System
from ..module_utils._runner.launch import stop
from ..module_utils._spdk.recovery import recover
from ..module_utils._tuning.ladder_state import rung_left_on, rung_warning


def end(module: AnsibleModule, store: Store) -> dict[str, Any]:
    run_id = stop(store, module.params["run_id"], module.check_mode)
    for unreturned in [] if module.check_mode or store.running() else recover(System(), store):
        module.warn(unreturned["detail"])
    if rung := rung_left_on(System(), store.folder):
        module.warn(rung_warning(rung))
    return {"changed": run_id is not None, "run_id": run_id, "known": [run.folder.name for run in store.runs()]}


def main() -> None:
    run_module({"run_id": {"type": "str"}}, end, check_mode=True)


if __name__ == "__main__":
    main()
