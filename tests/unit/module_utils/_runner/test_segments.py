import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.packing import pack, unpack
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.certainty import Block
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.tool_result import ToolResult
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.segments import Segments

from support.builders import histogram, points
from support.fleets import OPTANE

NEVER_DECIDED, SOON_DECIDED = {"metric": "p99.999_ns", "max": 10**9}, {"metric": "mean_ns", "max": 10**6}


def segments_of(runtime_s, limit):
    (step,) = points({"rw": "randread", "runtime": runtime_s})
    limits = [{"drives": [OPTANE["id"]], "directions": ["read"], "min": None, **limit}]
    return Segments({**step, "limits": limits}, OPTANE)


def add(segments, stall_s=0, logged=(), has_blocks=True):
    """A segment at 200 IOPS, with a stall at its end."""
    step = segments.next_segment()
    block_s = step["report_every_s"]
    blocks = [Block(block_s, 0, histogram([1000] * round(200 * block_s)))] * round(step["runtime_s"] / block_s)
    latencies, runtime_s = histogram([1000] * round(200 * step["runtime_s"])), step["runtime_s"] + stall_s
    blocks += [Block(stall_s, 0, latencies.since(latencies))] * bool(stall_s)
    iops, series = latencies.count / runtime_s, {"iops": pack(logged), "mean_ns": pack([1000] * len(logged))}
    side = {"iops": iops, "bytes_per_s": round(4096 * iops), "latency": latencies.packed(), "series": series}
    found = ToolResult("psync", {"read": side}, 0, runtime_s)
    return segments.add(found, [{"read": block} for block in blocks if has_blocks])


def series_of(whole, kind="iops"):
    return list(unpack(whole.directions["read"]["series"][kind]))


def test_a_stall_that_overruns_its_segment_counts_in_full():
    segments = segments_of(10, NEVER_DECIDED)
    *_, whole = (add(segments, stall_s) for stall_s in (0, 5, 0, 0, 0, 0, 0))
    side = whole.directions["read"]
    assert (side["iops"], side["bytes_per_s"]) == pytest.approx((2000 / 15, 4096 * 2000 / 15), rel=1e-4)
    assert (whole.runtime_s, whole.extra) == (15, {})
    assert series_of(whole) == [200, 100, 0, 0, 0, 0, 100, *[200] * 8]


@pytest.mark.parametrize(("stall_s", "extra"), [(0, {"planned_s": 10}), (2, {"planned_s": 10}), (12, {})])
def test_a_point_has_ended_early_only_if_it_measured_for_less_than_its_runtime(stall_s, extra):
    segments = segments_of(10, SOON_DECIDED)
    whole = add(segments, stall_s) or add(segments) or add(segments) or add(segments)
    assert (whole.runtime_s >= 1 + stall_s, whole.extra) == (True, extra)


@pytest.mark.parametrize("has_blocks", [True, False])
def test_the_series_has_the_seconds_that_fio_did_not_log(has_blocks):
    segments = segments_of(10, NEVER_DECIDED)
    *_, whole = (add(segments, has_blocks=has_blocks) for _segment in range(7))
    assert (series_of(whole), series_of(whole, "mean_ns")) == ([200] * 10, [1000] * 10)


def test_the_series_keeps_a_dip_that_is_shorter_than_a_block():
    logged = [200, 50, 350, *[200] * 26]
    assert series_of(add(segments_of(300, SOON_DECIDED), logged=[*logged, 100])) == [*logged, 200]
