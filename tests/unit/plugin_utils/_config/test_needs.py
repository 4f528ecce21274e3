import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.needs import read_needs

from support.builders import inputs, points
from support.swapping import PAGING


@pytest.mark.parametrize(
    ("point", "path", "words"),
    [
        ({}, None, "set it to"),
        ({}, "spdk", "is not the full"),
        ({}, "/a:b", "colons"),
        ({"numjobs": 2}, "/a", "numjobs"),
    ],
)
def test_bad_spdk_inputs(point, path, words):
    with pytest.raises(BenchError, match=words):
        read_needs(inputs(spdk_path=path), points({"rw": "read", "ioengine": "spdk", **point}))


@pytest.mark.parametrize(
    ("point", "variables", "words"),
    [
        ({"bs": "8k"}, {}, "cannot have bs"),
        ({"rw": "write"}, {}, "is random"),
        ({"numjobs": 33}, {}, "at most 32"),
        ({"rw": "randread"}, {"fio_matrix_pmbench": "pmbench"}, "only reads"),
        ({}, {"fio_matrix_paging_memory": "1M"}, "minimum size"),
        ({}, {"swap_tuning_memory_drive_technology": True}, "how much DRAM"),
    ],
)
def test_bad_paging_points(point, variables, words):
    with pytest.raises(BenchError, match=words):
        read_needs(inputs(**variables), points({**PAGING, **point}, **variables))
