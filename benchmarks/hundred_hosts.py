"""A whole run on 100 hosts, with far fewer forks."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from measuring import PLAYBOOK, REPOSITORY, Line, cost_of, write_inventory
from sshds import sshds


def measure(folder: Path) -> Iterator[Line]:
    with sshds(folder, 100) as hosts:
        inventory = write_inventory(
            folder,
            hosts,
            drives_select=[{"file": f"{folder}/{{{{ inventory_hostname }}}}.scratch", "size": "4M"}],
            nvmefleet_state_dir=f"{folder}/state/{{{{ inventory_hostname }}}}",
            nvmefleet_run_id="r1",
            nvmefleet_settle=1,
            fio_matrix_suites=["quick"],
            fio_matrix_runtime=0.5,
        )
        cost = cost_of(PLAYBOOK, "-i", inventory, REPOSITORY / "site.yml", "-f", 10, folder=folder)
    report = json.loads((folder / "results/r1/report.json").read_text())
    reported, whole = report["hosts"]["reported"], [row["drives"] for row in report["points"]] == [100] * 4
    yield Line("site.yml on 100 sshds, 10 forks", f"{reported} reported, in {cost.wall_s:.0f} s", "all", whole)
