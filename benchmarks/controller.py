"""What a host costs the controller. The hosts are real sshds on loopback, whose own work is not counted."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median

from measuring import PLAYBOOK, REPOSITORY, Line, cost_of, write_inventory
from sshds import sshds

HOSTS = 20
FORKS = 10
# A file of its own: bare fio leaves it behind, and the guard refuses a scratch file that exists.
LOOPED = "fio --name=p --filename={{ scratch }}.looped --size=1M --direct=1 --rw=randread --ioengine=libaio"
LOOPED += " --iodepth={{ item }} --time_based --runtime=100ms --output-format=json+"


def measure(folder: Path) -> Iterator[Line]:
    runs = count()

    def cpu_s(playbook: Path, hosts: int, points: int = 0) -> float:
        own = {
            "nvmefleet_run_id": f"r{next(runs)}",
            "fio_matrix_points": [{"rw": "randread", "iodepth": [f"1..{points}"]}],
        }
        limit = ",".join(list(members)[:hosts])
        return cost_of(
            PLAYBOOK, "-i", inventory, playbook, "-f", FORKS, "-l", limit, "-e", json.dumps(own), folder=folder
        ).cpu_s

    def a_host_s(playbook: Path, points: int = 0) -> float:
        """Without what a playbook costs once, however many hosts there are."""
        return (cpu_s(playbook, HOSTS, points) - cpu_s(playbook, 1, points)) / (HOSTS - 1)

    def playbook_of(name: str, task: dict[str, object]) -> Path:
        (folder / name).write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": [task]}]))
        return folder / name

    with sshds(folder, HOSTS) as members:
        inventory = write_inventory(
            folder,
            members,
            scratch=f"{folder}/{{{{ inventory_hostname }}}}.scratch",
            drives_select=[{"file": "{{ scratch }}", "size": "1M"}],
            nvmefleet_state_dir=f"{folder}/state/{{{{ inventory_hostname }}}}",
            nvmefleet_settle=0,
            fio_matrix_suites=[],
            fio_matrix_runtime=0.1,
            precondition_method="none",
        )
        pinging, ours = playbook_of("ping.yml", {"ansible.builtin.ping": {}}), REPOSITORY / "playbooks/benchmark.yml"

        def short_turns() -> list[tuple[float, float]]:
            return [(a_host_s(pinging), a_host_s(ours, 1)) for _turn in range(2)]

        # On both sides of the long one, because a shared machine's speed drifts.
        before, fifty, after = short_turns(), a_host_s(ours, 50), short_turns()
        ping, one = map(median, zip(*before, *after, strict=True))
        task: dict[str, object] = {"ansible.builtin.command": LOOPED, "loop": list(range(1, 51)), "register": "results"}
        looped = a_host_s(playbook_of("looped.yml", task))
    what, found = "Controller CPU a host, 50 points", f"{1000 * fifty:.0f} ms"
    yield Line(what, f"{found}, {fifty / ping:.1f} times a ping's {1000 * ping:.0f} ms", "6 times", fifty <= 6 * ping)
    yield Line(what, f"{fifty / one:.2f} times that of 1 point", "1.3 times", fifty <= 1.3 * one)
    found = f"{looped / fifty:.1f} times less than a looped task's {1000 * looped:.0f} ms"
    yield Line(f"The same, {HOSTS} hosts on {FORKS} forks", found, "4 times", looped >= 4 * fifty)
