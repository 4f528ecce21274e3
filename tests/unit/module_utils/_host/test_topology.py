from ansible_collections.nvmefleet.bench.plugins.module_utils._host.topology import physical_cores


def test_threads_of_one_core_count_once(tree):
    tree.add_cpus(cores=4, threads=2, nodes=2)
    assert physical_cores(tree) == [{"cpu": cpu, "node": cpu // 2} for cpu in range(4)]
    assert physical_cores(tree, allowed={1, 5, 6}) == [{"cpu": 1, "node": 0}, {"cpu": 6, "node": 1}]
