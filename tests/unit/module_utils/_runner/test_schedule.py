from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.schedule import waves
from hypothesis import given
from hypothesis import strategies as st

from support.placements import TWO_NODES, drive_on_node


@given(
    st.lists(st.tuples(st.sampled_from([0, 1, 7, None]), st.sampled_from("abcdef")), max_size=10), st.integers(1, 14)
)
def test_each_drive_runs_once_on_cores_of_its_own_on_its_node(kinds, jobs):
    drives = [drive_on_node(f"d{index}", node, controller) for index, (node, controller) in enumerate(kinds)]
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
    drives = [drive_on_node("a", 0), drive_on_node("b", 0), drive_on_node("c", 1)]
    assert [[place.drive["id"] for place in wave] for wave in waves(TWO_NODES, drives, 4)] == [["a", "c"], ["b"]]


def test_paging_jobs_alternate_between_the_nodes():
    cores = [{"cpu": cpu, "node": cpu // 4} for cpu in range(8)]
    (((_drive, cpus, limited),),) = waves(cores, [{"kind": "memory"}], 4)
    assert (cpus, limited, waves(cores, [{"kind": "memory"}], 8)[0][0].cpu_limited) == ([3, 7, 2, 6], False, True)
