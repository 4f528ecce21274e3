import hashlib
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives import guard

from support.commands import sh
from support.modelled_drive.model import Model, serving
from support.paths import REPOSITORY
from support.playing import LOCAL, Played

# No telemetry, and none of the work that pays off only in a long process.
LEAN_POWERSHELL = {
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "DOTNET_TieredPGO": "0",
    "DOTNET_TC_CallCounting": "0",
    "DOTNET_EnableDiagnostics": "0",
    "DOTNET_EnableWriteXorExecute": "0",
}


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
def _guarding_in_tmp_path(monkeypatch, tmp_path):
    """Keep the state of support.guarding in the test's folder, and wait only briefly for a user to leave."""
    monkeypatch.setattr(guard, "PASSING_USER_S", 0.2)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def modelled_drive(tmp_path):
    """Serves a drive whose truth is known. Takes the fields of Model."""
    if os.geteuid() or not all(map(os.path.exists, ["/dev/fuse", "/dev/loop-control"])):
        pytest.skip("a modelled drive needs root, FUSE and loop devices")
    with ExitStack() as drives:
        names = (tmp_path / f"model{number}" for number in itertools.count())
        yield lambda **fields: drives.enter_context(serving(Model(**fields), next(names)))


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

    def make(script, name="wrapped-fio", fio="fio"):
        path = tmp_path / name
        path.write_text(f'#!/bin/sh\n[ -e job.fio ] || exec {fio} "$@"\n{script}\nexec {fio} "$@"\n')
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


@pytest.fixture(scope="session")
def caches(tmp_path_factory, worker_id):
    """The environment in which ansible-playbook uses tests/support/caches. All workers share one new folder."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "caches"
    folder.mkdir(exist_ok=True)
    return {"PYTHONPATH": str(REPOSITORY / "tests/support/caches"), "TESTS_CACHE": str(folder)}


@pytest.fixture(scope="session", autouse=True)
def _programs_spend_less_cpu(tmp_path_factory):
    """Spare fio and PowerShell the work that no test looks at.

    fio spins for 65 ms to time the CPU's clock, and once more if it chooses that clock, so it is given another.
    """
    path = tmp_path_factory.mktemp("bin") / "fio"
    path.write_text(
        f"""#!/bin/sh
[ ! -e job.fio ] || set -- --clocksource=clock_gettime "$@"
exec {shutil.which("fio")} "$@"
"""
    )
    path.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in LEAN_POWERSHELL.items():
            patch.setenv(name, value)
        patch.setenv("PATH", str(path.parent), prepend=os.pathsep)
        yield


@pytest.fixture
def play(tmp_path, caches):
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
            env={
                **os.environ,
                **caches,
                "ANSIBLE_CONFIG": str(REPOSITORY / "ansible.cfg"),
                "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true",  # So that a test can tell which tasks a play has.
                **(environment or {}),
            },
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
