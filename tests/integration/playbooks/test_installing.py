import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from support.commands import sh
from support.paths import REPOSITORY
from support.playing import BIN, CLEAN, checkout


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    sh(BIN / "ansible-builder", "create", "--context", tmp_path, cwd=REPOSITORY)
    assert (tmp_path / "_build/requirements.txt").read_text() == "jmespath\n"


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_the_installed_collection_runs_from_any_directory(play, tmp_path, source):
    clone, environment = checkout(tmp_path / "clone"), CLEAN | {"ANSIBLE_HOME": f"{tmp_path}/home"}
    commands = re.search(r"```sh\n(ansible-galaxy.*?)```", (clone / "README.md").read_text(), re.DOTALL)[1]
    if source == "git":
        commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t\n"
        commands = commit + re.sub(r'"\$clone/\S+"', "git+file://$clone", commands)
    sh("sh", "-ec", commands, cwd=clone, env=environment)
    shutil.rmtree(clone)
    without_ours = {
        "ANSIBLE_CONFIG": os.devnull + ".cfg",
        "PYTHONPATH": "",
    }  # No cache may hide a file that is lacking.
    played = play(playbook="nvmefleet.bench.site", environment=environment | without_ours)
    assert (played.code, played.output.count("FLEET LATENCY"), "DEPRECATION" in played.output) == (0, 1, False)
    for kind, pattern in (
        ("module", "plugins/modules/*.py"),
        ("callback", "plugins/callback/*.py"),
        ("role", "roles/*"),
    ):
        names = {f"nvmefleet.bench.{path.stem}" for path in REPOSITORY.glob(pattern)}
        assert (
            json.loads(sh(BIN / "ansible-doc", "--json", "-t", kind, *names, cwd=tmp_path, env=environment)).keys()
            == names
        )


def test_an_old_ansible_core_is_refused_by_name():
    """Only the version is a stand-in here. `make cores` tries a real one."""
    code = "import ansible.release as r; r.__version__ = '2.15.12'; import ansible_collections.nvmefleet.bench.plugins."
    environment = {**os.environ, "PYTHONPATH": str(REPOSITORY / "collections")}
    done = subprocess.run(
        [sys.executable, "-c", f"{code}action.check_inputs"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "needs ansible-core 2.16 or later, on Python 3.10 or later. This is ansible-core 2.15.12 on" in done.stderr
