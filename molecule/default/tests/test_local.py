import json
import os
from pathlib import Path

import pytest

testinfra_hosts = ["ansible://optane_hosts"]
WORK = Path(os.environ["MOLECULE_EPHEMERAL_DIRECTORY"]) / "work"
RUN = WORK / "results/local"


@pytest.fixture
def name(host):
    return host.ansible.get_variables()["inventory_hostname"]


def test_the_report_pools_every_host():
    report = json.loads((RUN / "report.json").read_text())
    assert (report["verdict"], report["hosts"]["reported"]) == ("pass", 3)
    assert len({row["name"] for row in report["points"]}) == 5
    assert {(row["drives"], row["model"], row["preconditioned"]) for row in report["points"]} == {
        (3, "scratch file", True)
    }


def test_each_host_has_a_record_of_every_step(name):
    (drive,) = json.loads((RUN / f"hosts/{name}.json").read_text())["drives"]
    assert [step["status"] for step in drive["steps"]] == ["done"] * 7


def test_nothing_is_tuned_and_nothing_is_left_running(host, name):
    state = WORK / name
    assert host.file(f"{state}/runs/local/plan.json").is_file
    assert not host.file(f"{state}/originals.json").exists
    assert not host.file(f"{state}/scratch").exists
    assert host.run("flock --nonblock %s true", f"{state}/runner.lock").succeeded
