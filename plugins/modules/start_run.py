# GNU General Public License v3.0+ (see LICENSE)
"""Start the detached runner."""

from __future__ import annotations

DOCUMENTATION = """
module: start_run
short_description: Start the detached runner
description:
  - Returns once every drive is guarded and tried. Attaches if the host knows the run id.
  - A step of the C(nvmefleet) role. Its action plugin fills in the options from the roles' variables.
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
extends_documentation_fragment: nvmefleet.bench.host
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Start the runner
  nvmefleet.bench.start_run:
"""

RETURN = """
remaining_s:
  description: Seconds until the run should end; null if nothing was left to do.
  returned: success
  type: float
errors:
  description: Drives that failed their trial, with the cause.
  returned: success
  type: list
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.module_wrapper import run_module
from ..module_utils._common.packing import unpack_json
from ..module_utils._host.store import Store
from ..module_utils._host.system import System
from ..module_utils._runner.launch import launch


def start(module: AnsibleModule, store: Store) -> dict[str, Any]:
    given = module.params
    launched = launch(System(), store, unpack_json(given["plan"]), given["keep_runs"], given["deadline_s"])
    return {"changed": launched["remaining_s"] is not None, **launched}


def main() -> None:
    arguments = {
        "plan": {"type": "str", "required": True},
        "keep_runs": {"type": "int", "required": True},
        "deadline_s": {"type": "float"},
    }
    run_module(arguments, start, check_mode=False)


if __name__ == "__main__":
    main()
