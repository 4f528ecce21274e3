import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.completion import completion
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.jobfile import Engine


@pytest.mark.parametrize(
    ("hipri", "per_io", "may_sleep", "mode"),
    [
        (True, 0.0, False, "polled"),
        (True, 1.0, False, "interrupt"),
        (True, 0.2, False, "unknown"),
        (True, None, False, "unknown"),
        (True, 0.0, True, "unknown"),
        (False, 0.01, False, "interrupt"),
    ],
)
def test_a_point_is_polled_only_when_the_interrupts_agree(hipri, per_io, may_sleep, mode):
    assert completion(Engine("io_uring", hipri), per_io, may_sleep) == mode


def test_a_point_is_hybrid_only_if_it_polled_and_slept():
    modes = [
        completion(Engine("pvsync2", True, True), per_io, True, sleeps) for per_io, sleeps in ((0, 1), (0, 0), (1, 1))
    ]
    assert modes == ["hybrid", "unknown", "interrupt"]
