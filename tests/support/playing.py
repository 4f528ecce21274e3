"""Running ansible-playbook, and reading what it did."""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from support.commands import sh
from support.fleets import check_schema
from support.paths import REPOSITORY

LOCAL = {
    "ansible_connection": "local",
    "ansible_become": False,
    "ansible_python_interpreter": sys.executable,
    "nvmefleet_run_id": "r1",
    "nvmefleet_tuning": "none",
    "nvmefleet_settle": 0,
    "nvmefleet_max_drive_writes": 1000,
    "nvmefleet_state_dir": "state/{{ inventory_hostname }}",
    "drives_select": [{"file": "{{ inventory_hostname }}.scratch", "size": "8M"}],
    "fio_matrix_suites": [],
    "fio_matrix_points": [{"rw": "randread"}],
    "fio_matrix_runtime": 0.1,
}


@dataclass
class Played:
    code: int
    output: str
    folder: Path

    @property
    def report(self):
        return check_schema(json.loads((self.folder / "report.json").read_text()))

    @property
    def failed_hosts(self):
        """By the recap, as AWX counts them."""
        recap = re.findall(r"^(\S+) +: ok=.* unreachable=(\d+) +failed=(\d+)", self.output, re.MULTILINE)
        return {host for host, *counts in recap if any(map(int, counts))}

    @property
    def words(self):
        """The output, with its line breaks and padding folded."""
        return " ".join(self.output.split())


BIN = Path(sys.executable).parent
REPORT = REPOSITORY / "playbooks/report.yml"
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE", "PYTHONPATH"))}
CLEAN["PATH"] = f"{BIN}:{os.environ['PATH']}"


def checkout(folder):
    for name in sh("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY).splitlines():
        if os.path.lexists(REPOSITORY / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name, follow_symlinks=False)
    return folder
