from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.plan_preview import progress


def test_progress_counts_down_in_few_lines():
    lines = list(progress(3600))
    assert len(lines) == 21
    assert lines[10] == (1800, "[##########..........]  50%, about 30 min left")
