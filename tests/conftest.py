import hashlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.store import Store
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from fleets import check_schema, report_on
from hypothesis import settings
from trees import Tree

REPOSITORY = Path(__file__).resolve().parents[1]
CORPUS = Path(os.environ.get("NVMEFLEET_CORPUS", REPOSITORY.parent / "shared/corpus"))
published = pytest.mark.skipif(not CORPUS.is_dir(), reason="NVMEFLEET_CORPUS names no folder of published results")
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
    "fio_matrix_runtime": 0.3,
}
ODD_TOKENS = ["", "0", "-1", "0.5", "1e25", "1e999", "9" * 19, "null", "true", "[]", "{}", '""', '"x"', '"\\ud800"']

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def sh(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True, **options).stdout


def until(condition):
    deadline = time.monotonic() + 240  # Only against a hang: a busy machine is slow.
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def mutated(text, noise, token=r'("[^"]*"|[\d.]+|\n)', most_changes=12):
    """With some tokens swapped for odd ones, and now and then cut short."""
    pieces = re.split(token, text)
    for _change in range(noise.randint(1, most_changes)):
        pieces[noise.randrange(1, len(pieces), 2)] = noise.choice([*ODD_TOKENS, noise.choice(pieces[1::2])])
    return "".join(pieces[: noise.choice([None, None, None, noise.randrange(len(pieces))])])


def said(report):
    return " ".join([*report["reasons"], *report["warnings"], *(each["reason"] for each in report["hosts"]["missing"])])


@pytest.fixture
def folder(tmp_path):
    return RunFolder(tmp_path / "r1")


@pytest.fixture
def read(tmp_path):
    def run(*contents, **variables):
        paths = [tmp_path / f"host{number}.out" for number in range(len(contents))]
        for path, each in zip(paths, contents, strict=True):
            path.write_bytes(
                each if isinstance(each, bytes) else (each if isinstance(each, str) else json.dumps(each)).encode()
            )
        return report_on(RunFolder(tmp_path / "report"), *paths, **variables)

    return run


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "state")


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "root").mkdir()
    return Tree(tmp_path / "root")


@dataclass
class Loop:
    path: str
    backing: Path

    def checksum(self):
        return hashlib.sha256(Path(self.path).read_bytes()).hexdigest()


@pytest.fixture
def make_loop(tmp_path):
    if os.geteuid() or not os.path.exists("/dev/loop-control"):
        pytest.skip("loop devices need root")
    made = []

    def make(size_bytes=16 * 2**20 + 512):
        backing = tmp_path / f"disk{len(made)}.img"
        with backing.open("wb") as image:
            image.truncate(size_bytes)
        made.append(Loop(sh("losetup", "--find", "--show", "--partscan", backing).strip(), backing))
        return made[-1]

    yield make
    for loop in made:
        sh("losetup", "--detach", loop.path)


@pytest.fixture
def loop(make_loop):
    return make_loop()


@pytest.fixture
def small_disk(tmp_path):
    if os.geteuid():
        pytest.skip("mounting needs root")
    folder = tmp_path / "small"
    folder.mkdir()
    sh("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder)
    yield folder
    sh("umount", "--lazy", folder)


@pytest.fixture
def fio_wrapper(tmp_path):
    """A program that runs some shell lines in the step's folder and then the real fio."""

    def make(script, name="wrapped-fio"):
        path = tmp_path / name
        path.write_text(f'#!/bin/sh\n[ -e job.fio ] || exec fio "$@"\n{script}\nexec fio "$@"\n')
        path.chmod(0o755)
        return str(path)

    return make


@pytest.fixture
def down():
    """A host whose SSH port is ours, and closed."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": reserved.getsockname()[1]} | {
            "nvmefleet_state_dir": "/nonexistent",
            "drives_select": [{"serial": "NONE"}],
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


@pytest.fixture
def play(tmp_path):
    """Run ansible-playbook in the test's own folder, on local hosts with scratch files and one short point."""

    def run(*arguments, hosts=("a",), playbook=REPOSITORY / "site.yml", environment=None, meanwhile=None, **variables):
        members = hosts if isinstance(hosts, dict) else dict.fromkeys(hosts)
        inventory = {"optane_hosts": {"hosts": members, "vars": {**LOCAL, **variables}}}
        (tmp_path / "hosts.json").write_text(json.dumps(inventory))
        process = subprocess.Popen(
            [
                shutil.which("ansible-playbook", path=(environment or {}).get("PATH", Path(sys.executable).parent)),
                "-i",
                "hosts.json",
                playbook,
                *arguments,
            ],
            cwd=tmp_path,
            env={**os.environ, "ANSIBLE_CONFIG": str(REPOSITORY / "ansible.cfg"), **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        try:
            if meanwhile:
                meanwhile(process)
            output = process.communicate(timeout=300)[0]
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        print(output)
        assert "Traceback" not in output
        assert "Failure using method" not in output
        return Played(process.returncode, output, tmp_path / "results" / (variables.get("nvmefleet_run_id") or "r1"))

    return run
