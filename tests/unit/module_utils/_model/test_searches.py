import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.searches import is_steady


@pytest.mark.parametrize(
    ("iops", "steady"),
    [
        ([100] * 5, True),
        ([300, 200, 104, 96, 103, 97, 100], True),
        ([100] * 4, False),
        ([108, 104, 100, 96, 92], False),  # Within the range of 20%, but drifting.
        ([104, 102, 100, 98, 96], True),
        ([100, 112, 88, 112, 100], False),
    ],
)
def test_the_steady_state_rule(iops, steady):
    assert is_steady(iops) == steady
