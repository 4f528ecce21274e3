import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.tuning_inputs import (
    batches,
    reboot_options,
    swap_wanted,
    wanted_by,
)

from support.builders import inputs
from support.refusals import refused


def test_switches_follow_the_profile_unless_set_and_none_overrides_them():
    def cpu(**variables):
        return wanted_by("cpu_tuning", inputs(**variables))

    assert cpu() == {"runtime": {"governor": "performance", "smt": None, "turbo": None, "idle_states": None}}
    assert cpu(nvmefleet_tuning="benchmark", cpu_tuning_disable_turbo="no")["runtime"] == {
        "governor": "performance",
        "smt": "off",
        "turbo": None,
        "idle_states": "off",
    }
    assert cpu(nvmefleet_tuning="none", cpu_tuning_disable_turbo=True) == {}


def test_commas_stay_inside_boot_arguments():
    wanted = wanted_by("kernel_tuning", inputs(kernel_tuning_boot_args="isolcpus=1,2, nosmt quiet"))
    assert wanted["kernel"]["boot_args"] == ["isolcpus=1,2", "nosmt", "quiet"]


@pytest.mark.parametrize(
    "argument", ['a="b', "a=$(id)", "a;b", "--", "root=/dev/sdb", "nvme.poll-queues=64", "rcu_nocbs=1"]
)
def test_a_dangerous_boot_argument_is_refused(argument):
    with refused("kernel_tuning_boot_args"):
        wanted_by("kernel_tuning", inputs(kernel_tuning_boot_args=[argument]))


def test_reboot_options_are_checked_before_a_host_is_drained(tmp_path):
    (tmp_path / "play.yml").write_text("- hosts: all")
    for variables, message in [
        ({"kernel_tuning_reboot_batch": 0}, "neither a number"),
        ({"kernel_tuning_return_tasks": str(tmp_path / "none.yml")}, "No such file"),
        ({"kernel_tuning_drain_tasks": str(tmp_path / "play.yml")}, "not a list of tasks"),
    ]:
        with refused(message):
            reboot_options(inputs(**variables))


def test_a_ladder_reboots_a_canary_first():
    assert batches(list("abcdef"), "2") == batches(list("abcdef"), "40%") == [["a"], ["b", "c"], ["d", "e"], ["f"]]
    assert batches([], "2") == []


def test_memory_drive_technology_keeps_huge_pages_on_and_makes_no_swap():
    wanted = swap_wanted(inputs(swap_tuning_memory_drive_technology="true", swap_tuning_memory=True))
    assert list(wanted) == ["runtime"]
    assert {name: value for name, value in wanted["runtime"].items() if value} == {"transparent_hugepages": "always"}
