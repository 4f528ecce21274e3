import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.memory import describe_memory

GIB = 2**30
USUAL = {"allowed_bytes": None, "pmbench": None, "memory_drive": False}


def test_what_a_paging_point_maps_must_fit_beside_other_work(system, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0)
    with pytest.raises(BenchError, match="has no swap"):
        describe_memory(system, USUAL)
    system.add_swap("/swap", -2)
    with pytest.raises(BenchError, match=r"maps 17\.2 GB, and only 8\.59 GB of memory is free"):
        describe_memory(system, USUAL)
    system.put_memory(MemTotal=64, MemAvailable=60, SwapTotal=7, SwapFree=7)
    assert [describe_memory(system, USUAL)[name] for name in ("size_bytes", "model")] == [4 * GIB, "swap on a file"]
    with pytest.raises(BenchError, match="of swap is free"):
        describe_memory(system, {**USUAL, "allowed_bytes": 4 * GIB})
