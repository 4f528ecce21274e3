import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.quantities import as_limit


@pytest.mark.parametrize(
    ("metric", "given", "value"),
    [
        *(("p99_ns", each, 30_000) for each in ("30us", "30 \u00b5s", "30\u03bcs", "0.03ms", "30 usec", 30000, "3e4")),
        ("mean_ns", "1.5ms", 1_500_000),
        ("max_ns", "2s", 2e9),
        ("mean_ns", "8.1us", 8100),
        *(("iops", each, 550_000) for each in ("550k", "550K IOPS", "0.55M", "550_000", 550000.0)),
        ("bytes_per_s", "2GB/s", 2e9),
        ("bytes_per_s", "500 MiB/s", 500 * 2**20),
    ],
)
def test_a_limit_may_have_a_unit(metric, given, value):
    assert as_limit(given, "max", metric) == value


@pytest.mark.parametrize(
    ("metric", "given"),
    [
        *(("p99_ns", each) for each in ("550k", "2GB/s", "1,5ms", "-3us", "us", "30m", "inf", True, "1e999")),
        *(("iops", each) for each in ("30us", "550,000", "550 000")),
        *(("bytes_per_s", each) for each in ("2G", "2Gb/s", "2GB")),
    ],
)
def test_a_unit_that_is_wrong_or_ambiguous_is_refused(metric, given):
    with pytest.raises(BenchError, match=r"max: .* is not a .*such as"):
        as_limit(given, "max", metric)
