from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import microseconds, shown_limit


def test_latencies_keep_three_figures():
    found = [microseconds(value) for value in (7340, 9999, 81_000, 2_768_000, 17112760320)]
    assert found == ["7.34", "10.0", "81.0", "2768", ">=17 s"]


def test_a_limit_is_neither_capped_nor_rounded():
    limits = [("max_ns", 60e9), ("p99_ns", 10_000), ("p99_ns", 10_250), ("iops", 550_000), ("bytes_per_s", 1000.5)]
    assert [shown_limit(*limit) for limit in limits] == ["60 s", "10.0 us", "10.25 us", "550,000", "1,000.5 B/s"]
