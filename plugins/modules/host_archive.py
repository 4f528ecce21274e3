# GNU General Public License v3.0+ (see LICENSE)
"""Unpack a run into the archive, or pack runs from it."""

from __future__ import annotations

DOCUMENTATION = """
module: host_archive
short_description: Unpack a run into the archive, or pack runs from it (internal)
description:
  - The part of M(nvmefleet.bench.archive) and M(nvmefleet.bench.write_history) that runs on a Linux host.
options:
  do:
    description: >-
      C(store) unpacks O(zip_file) into the archive, and C(fetch) packs runs into that file. C(list) names the runs, and
      packs the history's index. C(store_history) replaces the history's files.
    type: str
    choices: [store, fetch, list, store_history]
    required: true
  directory:
    description: The archive.
    type: path
    required: true
  zip_file:
    description: The file in which the folders travel.
    type: path
    required: true
  folders:
    description: The runs or slices to fetch.
    type: list
    elements: str
    default: []
  previous_to:
    description: >-
      Also fetch the run before the one with this C(run_id), C(started) and number of C(hosts), preferring one that
      did not leave out any of the hosts in C(names) nor, with C(is_retry), find one worse.
    type: dict
  in_workflow:
    description: Whether to fail if another job of this AWX workflow has stored other hosts under this run's id.
    type: bool
    default: false
extends_documentation_fragment: [nvmefleet.bench.internal]
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Use this step through its role
  ansible.builtin.import_role:
    name: nvmefleet.bench.fleet_report
"""

RETURN = """
previous:
  description: The name of the previous run, if there is one.
  type: str
  returned: on fetch
runs:
  description: For each run's folder, a text that changes when the run does.
  type: dict
  returned: on list
"""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._backends.run_archive import RECORDS, previous_run, replace_files, unzip_folders, zip_folders
from ..module_utils._backends.run_listing import HISTORY, INDEX, fingerprint, run_folders
from ..module_utils._common.errors import BenchError, describe


def main() -> None:
    module = AnsibleModule(
        {
            "do": {"type": "str", "choices": ["store", "fetch", "list", "store_history"], "required": True},
            "directory": {"type": "path", "required": True},
            "zip_file": {"type": "path", "required": True},
            "folders": {"type": "list", "elements": "str", "default": []},
            "previous_to": {"type": "dict"},
            "in_workflow": {"type": "bool", "default": False},
        }
    )
    given = module.params
    archive, zip_file = Path(given["directory"]), Path(given["zip_file"])
    try:
        if given["do"] == "store":
            module.exit_json(changed=True, msg=f"Stored as {unzip_folders(zip_file, archive, given['in_workflow'])[0]}")
        if given["do"] == "store_history":
            replace_files(zip_file, archive / HISTORY)
            module.exit_json(changed=True)
        if given["do"] == "list":
            zip_folders([archive / HISTORY], (INDEX,), zip_file)
            module.exit_json(runs={str(run.relative_to(archive)): fingerprint(run) for run in run_folders(archive)})
        previous = given["previous_to"] and previous_run(archive, **given["previous_to"])
        zip_folders([*(archive / name for name in given["folders"]), *filter(None, [previous])], RECORDS, zip_file)
        module.exit_json(previous=previous and previous.name)
    except (BenchError, OSError) as error:
        module.fail_json(msg=describe(error))


if __name__ == "__main__":
    main()
