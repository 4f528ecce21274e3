"""One value for each second of a point that was measured in segments.

fio logs only whole seconds, and often not the last one. The blocks of a segment fill in what its log lacks.
"""

from __future__ import annotations

import math
from typing import Iterator, Mapping, NamedTuple, Sequence

from .._common.packing import pack, unpack
from .._model.certainty import Block
from .._model.histogram import Histogram
from .._model.metrics import DirectionName
from .._model.tool_result import ToolResult


class Segment(NamedTuple):
    found: ToolResult
    blocks: Sequence[Mapping[DirectionName, Block]]


class _Span(NamedTuple):
    """A part of a segment in which the figures are taken as constant. Its times count from the segment's start."""

    from_s: float
    to_s: float
    iops: float
    mean_ns: float


def joined_series(segments: Sequence[Segment], name: DirectionName) -> dict[str, str]:
    """IOPS and mean latency in each second. The last value is for all the time that is left, up to 1.5 s."""
    runtime_s = sum(segment.found.runtime_s for segment in segments)
    last = max(round(runtime_s), 1) - 1
    ios, total_ns, began_s = [0.0] * (last + 1), [0.0] * (last + 1), 0.0
    for segment in segments:
        for span in _spans(segment, name):
            from_s, to_s = began_s + span.from_s, began_s + span.to_s
            for second in range(int(from_s), math.ceil(to_s)):
                count = span.iops * (min(to_s, second + 1) - max(from_s, second))
                ios[min(second, last)] += count
                total_ns[min(second, last)] += count * span.mean_ns
        began_s += segment.found.runtime_s
    return {
        "iops": pack([*map(round, ios[:last]), round(ios[last] / (runtime_s - last))]),
        "mean_ns": pack([round(each_ns / (count or 1)) for each_ns, count in zip(total_ns, ios)]),
    }


def _spans(segment: Segment, name: DirectionName) -> Iterator[_Span]:
    side, runtime_s = segment.found.directions.get(name), segment.found.runtime_s
    if not (side and side["latency"]):
        return
    # The log's last second is not used, because only some of the jobs may have logged it.
    logged = list(zip(unpack(side["series"]["iops"]), unpack(side["series"]["mean_ns"])))
    logged = logged[: max(round(runtime_s) - 1, 0)]
    for second, (iops, mean_ns) in enumerate(logged):
        yield _Span(second, second + 1, iops, mean_ns)
    to_s = 0.0
    for block in segment.blocks or [{name: Block(runtime_s, 0, Histogram.unpacked(side["latency"]))}]:
        from_s, to_s = to_s, to_s + max(each.length_s for each in block.values())
        if name in block and (latencies := block[name].latencies).count and to_s > max(from_s, len(logged)):
            rate = latencies.count / (to_s - from_s)
            yield _Span(max(from_s, len(logged)), to_s, rate, latencies.total_ns / latencies.count)
