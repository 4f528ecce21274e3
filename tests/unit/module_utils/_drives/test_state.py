import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives import state
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.boot.reboot import RebootProof


@pytest.mark.parametrize(("ours", "powered_s"), [(True, 7060), (False, 60)])
def test_only_our_own_reboot_is_known_not_to_cut_the_power(tree, ours, powered_s):
    tree.put_all("/proc", uptime="7000.0 1.0", **{"sys/kernel/random/boot_id": "one"})
    proof = RebootProof(tree, tree.path("/state"))
    proof.expect()
    tree.put_all("/proc", uptime="60.0 1.0", **{"sys/kernel/random/boot_id": "two"})
    proof.settle(after_reboot=ours)
    assert state.powered_s(tree, tree.path("/state")) == powered_s
