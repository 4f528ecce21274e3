import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.fio_program import (
    check_engines,
    cpus_that_fio_accepts,
)


def test_a_fio_that_refuses_high_cpu_numbers_gets_low_ones(tree):
    tree.put("/sys/devices/system/cpu/online", "0,2,4,6")
    for code, cpus in ((0, {0, 2, 4, 6}), (1, {0, 2})):
        tree.program("fio", f"exit {code}")
        assert cpus_that_fio_accepts(tree, "fio", {0, 2, 4, 6}) == cpus
    with pytest.raises(BenchError, match="install fio-engine-libaio"):
        check_engines(tree, "fio")
