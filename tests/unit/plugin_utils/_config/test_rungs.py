import re

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.rungs import on_rung, read_rungs
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.tuning_inputs import ROLES, UNDONE, wanted_by

from support.builders import inputs


def test_each_rung_adds_one_setting_to_stock_whatever_the_profile():
    given = inputs(kernel_tuning_reboot=True, nvmefleet_tuning="benchmark", kernel_tuning_boot_args=["a=1"])
    wanted = [{role: wanted_by(role, on_rung(given, rung)) for role in ROLES} for rung in read_rungs(given)]
    assert wanted[0] == wanted[-1] == {role: UNDONE[role] for role in ROLES}
    on = [
        {name for role in rung.values() for part in role.values() for name, value in part.items() if value}
        for rung in wanted
    ]
    assert [sorted(on[index] ^ on[index - 1]) for index in range(1, 8)] == [
        [name]
        for name in ("governor", "irqbalance", "irq_affinity", "poll_queues", "rcu_nocbs", "idle_states", "turbo")
    ]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "is empty"),
        ("governer", "Did you mean governor?"),
        ("turbo, turbo", "a unique name"),
        ("poll_queues", "poll_queues needs a reboot"),
        ("affinity", "irqbalance would undo"),
        ([{"name": "x"}], "is not a step"),
        ([{"name": "x", "drives_erase": ["A"]}], "not a variable that a step can set"),
        ([{"name": "x", "cpu_tuning_disable_smt": "maybe"}], "neither true nor false"),
    ],
)
def test_a_bad_ladder_is_refused_by_name(steps, message):
    with pytest.raises(BenchError, match=re.escape(message)):
        read_rungs(inputs(ladder_steps=steps))
