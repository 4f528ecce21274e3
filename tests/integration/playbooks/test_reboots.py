"""The order of reboots. Under --check, with hosts that cannot be reached, so that nothing can really reboot."""

import json

import pytest

from support.paths import REPOSITORY

HOSTS = [f"h{number}" for number in range(1, 7)]


@pytest.fixture
def reboot(play, down, tmp_path):
    def run(batch, failing=None):
        for hook in ("drain", "return"):
            tasks = [
                {
                    "ansible.builtin.debug": {
                        "msg": f"<{hook} {{{{ inventory_hostname }}}} of {{{{ ansible_play_batch | length }}}}>"
                    }
                },
                {"ansible.builtin.fail": {}, "when": f"inventory_hostname == '{failing}'"},
            ]
            (tmp_path / f"{hook}.yml").write_text(json.dumps(tasks))
        configure = {
            "ansible.builtin.import_role": {"name": "nvmefleet.bench.kernel_tuning", "tasks_from": "configure"}
        }
        gather = {"ansible.builtin.group_by": {"key": "__nvmefleet_rebooting"}, "when": "inventory_hostname != 'h6'"}
        plays = [
            {"hosts": "all", "gather_facts": False, "tasks": [configure, gather]},
            {"ansible.builtin.import_playbook": str(REPOSITORY / "playbooks/parts/reboot.yml")},
            {"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.debug": {"msg": "<measure>"}}]},
        ]
        (tmp_path / "own.yml").write_text(json.dumps(plays))
        hooks = {f"kernel_tuning_{hook}_tasks": f"{hook}.yml" for hook in ("drain", "return")}
        played = play(
            "--check",
            playbook=tmp_path / "own.yml",
            hosts=dict.fromkeys(HOSTS, down),
            kernel_tuning_reboot_batch=batch,
            **hooks,
        )
        return played.code, [part.partition(">")[0] for part in played.output.split("msg: <")[1:]]

    return run


@pytest.mark.parametrize("batch", [2, "40%"])
def test_a_canary_goes_first_and_each_batch_is_returned_before_the_next_is_drained(reboot, batch):
    code, events = reboot(batch)
    assert code == 0
    shape = [f"{event.split()[0]} {event.split()[-1]}" for event in events[:10]]
    assert shape == ["drain 1", "return 1"] + ["drain 2", "drain 2", "return 2", "return 2"] * 2
    assert sorted(event.split()[1] for event in events if event.startswith("drain")) == HOSTS[:5]
    assert events[10:] == ["measure"] * 6


def test_one_failure_in_a_batch_stops_everything(reboot):
    code, events = reboot(2, failing="h2")
    assert code != 0
    assert sorted(events) == ["drain h1 of 1", "drain h2 of 2", "drain h3 of 2", "return h1 of 1"]
