"""The module, the filter and the callback in playbooks that have none of our roles."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

from support.commands import sh
from support.paths import REPOSITORY
from support.playing import BIN, CLEAN

NVME = [path for path in Path("/sys/block").glob("nvme*") if "c" not in path.name]
WITH_CALLBACK = {"ANSIBLE_CALLBACKS_ENABLED": "nvmefleet.bench.fleet_latency"}
FIO = "fio --name=p --filename={{ inventory_hostname }}.own --size=1M --rw=randread --direct=1 --output-format=json+"


def example(kind, name):
    name, environment = f"nvmefleet.bench.{name}", CLEAN | {"ANSIBLE_CONFIG": str(REPOSITORY / "ansible.cfg")}
    return json.loads(sh(BIN / "ansible-doc", "--json", "-t", kind, name, env=environment))[name]["examples"]


def playbook(folder, *tasks, more=()):
    plays = [{"hosts": "all", "gather_facts": False, "tasks": list(tasks)}, *more]
    (folder / "own.yml").write_text(yaml.safe_dump(plays))
    return folder / "own.yml"


def drives_by_block_size(text):
    return {size: int(drives) for size, drives in re.findall(r"^randread-(\w+)-qd1 +psync +(\d+)", text, re.MULTILINE)}


@pytest.mark.skipif(bool(NVME and os.geteuid()), reason="the example needs root to read this machine's drives")
def test_the_modules_example_in_check_mode(play, tmp_path):
    (tmp_path / "example.yml").write_text(example("module", "nvme_info"))
    count = {"debug": {"msg": "{{ nvme.drives | length }} drives"}}
    own = playbook(tmp_path, {"import_tasks": "example.yml"}, count)
    played = play("--check", playbook=own, environment=WITH_CALLBACK)
    assert (played.code, f"{len(NVME)} drives" in played.words, "changed=0" in played.output) == (0, True, True)
    assert "FLEET LATENCY" not in played.output


def test_the_filters_example_gives_the_rows_of_the_report_and_names_a_lost_host(play, tmp_path, read):
    (tmp_path / "example.yml").write_text(example("filter", "fleet_percentiles"))
    merge = next(task for task in yaml.safe_load((tmp_path / "example.yml").read_text()) if "vars" in task)
    save = {"copy": {"content": "{{ [fio.stdout, points] | to_json }}", "dest": "{{ inventory_hostname }}.json"}}
    # The shell makes the job's name look like a template, and the range of sizes makes it the point's name.
    odd = {"shell": FIO + """ --bsrange=4k-8k | sed 's/"p"/"<< 7*191 >>"/' | tr '<>' '{}'""", "register": "odd"}
    of_odd = (
        "{{ {'h': hostvars | dict2items | map(attribute='value.odd') | first} | nvmefleet.bench.fleet_percentiles }}"
    )
    name = [odd, {"set_fact": {"rows": of_odd}}, {"debug": {"msg": "name: {{ rows[0].name }}"}}]
    with_a_lost_host = [{"add_host": {"name": "lost"}}]
    again = [{"meta": "end_host", "when": "inventory_hostname == 'lost'"}, merge]
    own = playbook(
        tmp_path,
        {"import_tasks": "example.yml"},
        save,
        {"block": name, "run_once": True},
        *with_a_lost_host,
        more=[{"hosts": "all", "gather_facts": False, "tasks": again}],
    )
    played = play(playbook=own, hosts=["host0", "host1"])
    saved = [json.loads((tmp_path / f"host{number}.json").read_text()) for number in range(2)]
    rows = saved[0][1]
    assert rows == read(*(text for text, _rows in saved))["points"]
    assert f"randread-4k-qd1 on 2 drives: p99 is {rows[0]['latency_ns']['p99']} ns" in played.words
    assert "name: {{ 7*191 }}" in played.words
    assert "Cannot use the output of lost: it has no value" in played.words


def test_the_callbacks_example(play, tmp_path, down):
    (tmp_path / "probe.yml").write_text(example("callback", "fleet_latency"))
    played = play(playbook="probe.yml", hosts={"a": None, "b": None, "down": down}, environment=WITH_CALLBACK)
    table = played.output.partition("FLEET LATENCY")[2]
    assert drives_by_block_size(table) == {"4k": 2, "64k": 2}
    assert "Missing hosts\n  down\n" in table and "unreachable" in table
    assert not re.search("Verdict|Notes", table)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hosts.json", "probe.yml"]


def test_each_kind_of_task_counts_once_and_stays_out_of_a_run_of_the_roles(play, tmp_path):
    status = {"async_status": {"jid": "{{ job.ansible_job_id }}"}, "register": "asked"}
    (tmp_path / "measure.sh").write_text('#!/bin/sh\nexec "$@"\n')
    own = playbook(
        tmp_path,
        {"command": f"{FIO} --bs=8k", "async": 60, "poll": 0, "register": "job"},
        {"raw": f"{FIO} --bs=16k"},
        {"script": f"measure.sh {FIO} --bs=32k"},
        status | {"until": "asked is finished", "retries": 60, "delay": 1},
        status,
        {"command": f"{FIO} --bs=64k", "delegate_to": "{{ item }}", "loop": ["a", "localhost"]},
        {"command": f"{FIO} --bs={{{{ item }}}}", "loop": ["128k"], "no_log": True},
        {"name": "Cut", "shell": f"{FIO} | head -c 900"},
        {"name": "Fail", "shell": f"{FIO} --bs=256k; exit 3", "ignore_errors": True},
        more=[{"import_playbook": str(REPOSITORY / "playbooks/benchmark.yml")}],
    )
    played = play(playbook=own, environment=WITH_CALLBACK, ansible_async_dir=str(tmp_path / "async"))
    others, ours = played.output.partition("FIO IN OTHER TASKS")[2].split("FLEET LATENCY")
    assert drives_by_block_size(others) == {"8k": 1, "16k": 1, "32k": 1, "64k": 2, "256k": 1}
    assert re.findall(r'^  a: task "(\w+)"', others, re.MULTILINE) == ["Cut", "Fail"]
    assert "Notes" not in others
    assert ours.partition("\n")[2].split() == (played.folder / "report.txt").read_text().split()
    assert ([row["model"] for row in played.report["points"]], played.report["verdict"]) == (["scratch file"], "pass")
