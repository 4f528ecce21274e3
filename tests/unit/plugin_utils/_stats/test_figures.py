from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import microseconds


def test_latencies_keep_three_figures():
    found = [microseconds(value) for value in (7340, 9999, 81_000, 2_768_000, 17112760320)]
    assert found == ["7.34", "10.0", "81.0", "2768", ">=17 s"]
