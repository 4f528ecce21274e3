import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import blank_drive
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.topology import physical_cores
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.schedule import waves
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.costs import estimate
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.fleet_checks import check_point_names
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.plan_preview import progress
from builders import plan, points, target
from hypothesis import given
from hypothesis import strategies as st

TWO_NODES = [{"cpu": cpu, "node": cpu // 6} for cpu in range(12)]


def drive(name, node=None, controller=None, **more):
    return {**blank_drive("nvme", name, 400 * 10**9), "numa_node": node, "controllers": [controller or name], **more}


def test_threads_of_one_core_count_once(tree):
    tree.add_cpus(cores=4, threads=2, nodes=2)
    assert physical_cores(tree) == [{"cpu": cpu, "node": cpu // 2} for cpu in range(4)]
    assert physical_cores(tree, allowed={1, 5, 6}) == [{"cpu": 1, "node": 0}, {"cpu": 6, "node": 1}]


@given(
    st.lists(st.tuples(st.sampled_from([0, 1, 7, None]), st.sampled_from("abcdef")), max_size=10), st.integers(1, 14)
)
def test_each_drive_runs_once_on_cores_of_its_own_on_its_node(kinds, jobs):
    drives = [drive(f"d{index}", node, controller) for index, (node, controller) in enumerate(kinds)]
    found = waves(TWO_NODES, drives, jobs)
    assert sorted(place.drive["id"] for wave in found for place in wave) == [each["id"] for each in drives]
    for wave in found:
        assert len({cpu for place in wave for cpu in place.cpus}) == sum(len(set(place.cpus)) for place in wave)
        assert len({place.drive["controllers"][0] for place in wave}) == len(wave)
        for place in wave:
            on_a_node = place.drive["numa_node"] in (0, 1)
            assert len(place.cpus) == jobs
            assert place.cpu_limited == (jobs > (5 if on_a_node else 10) or place.drive["numa_node"] == 7)
            assert not on_a_node or {cpu // 6 for cpu in place.cpus} == {place.drive["numa_node"]}
            assert place.cpu_limited or (len(set(place.cpus)) == jobs and not {0, 6} & set(place.cpus))


def test_drives_run_side_by_side_where_there_are_cores():
    drives = [drive("a", 0), drive("b", 0), drive("c", 1)]
    assert [[place.drive["id"] for place in wave] for wave in waves(TWO_NODES, drives, 4)] == [["a", "c"], ["b"]]


def test_the_estimate_counts_waves_fills_and_consent():
    steps = points({"rw": "randwrite", "numjobs": 4, "rate": "1m", "runtime": 100}, {"rw": "read", "runtime": 10})
    both = estimate(plan([target(drive("a", 0)), target(drive("b", 0))], steps, "sequential"), TWO_NODES, {}, 0)
    assert both["written_bytes"] == 2 * (2 * 400e9 + 4 * 2**20 * 100)
    assert both["drive_writes"] == pytest.approx({"a": 2.001, "b": 2.001}, abs=0.001)
    assert both["length_s"] == pytest.approx(2 * 200 + 2 * 100 + 10, abs=5)
    read_only = estimate(plan([target(drive("a", 0), erase=False)], steps, "sequential"), TWO_NODES, {}, 0)
    assert read_only.items() >= {"written_bytes": 0, "length_s": 10.5, "skipped_steps": 4}.items()
    attached = estimate(plan([target(drive("a", 0))], steps), TWO_NODES, {"a": [steps[0]["name"]]}, 0)
    assert attached.items() >= {"written_bytes": 0, "length_s": 10.5, "skipped_steps": 0}.items()


def test_a_block_must_fit_the_sectors():
    with pytest.raises(BenchError, match="4096-byte sectors"):
        plan([target(drive("a", sector_bytes=4096))], points({"rw": "read", "bs": 512}))


def test_a_name_must_mean_one_workload_across_hosts():
    plans = {rw: plan([target(drive("a"))], points({"rw": rw, "name": "mine"})) for rw in ("read", "write")}
    with pytest.raises(BenchError, match="mine is one workload on read and another on write"):
        check_point_names(plans)


def test_progress_counts_down_in_few_lines():
    lines = list(progress(3600))
    assert len(lines) == 21
    assert lines[10] == (1800, "[##########..........]  50%, about 30 min left")
