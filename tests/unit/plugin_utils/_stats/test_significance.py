import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.significance import holm, t_tail


def test_students_t_and_holm_agree_with_the_tables():
    for freedom, t in ((1, 12.706), (2, 4.303), (3, 3.182), (8, 2.306), (9, 2.262), (120, 1.980)):
        assert t_tail(t, freedom) == pytest.approx(0.05, abs=1e-4)
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
