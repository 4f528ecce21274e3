"""Measure a point in segments, and decide between them whether it may end. Nothing of ours runs during one."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from .._model.certainty import BLOCKS, LOOKS, Block, is_decided
from .._model.drive import Drive, is_flash
from .._model.histogram import Histogram
from .._model.metrics import DirectionName
from .._model.record import Direction
from .._model.step import PointLimit, Step, writes
from .._model.tool_result import ToolResult
from .joined_series import Segment, joined_series

ENDS = (0, *LOOKS, 1)
LEAST_BLOCK_S, LEAST_SEGMENT_S = 0.02, 0.1
CATCH_UP_S = 2  # A later segment's ramp. It uses up what flash has freed while fio started again.


def limits_on(step: Step, drive: Drive) -> list[PointLimit]:
    """The limits that may end this point on this drive. A point that is too short to be cut up has none."""
    is_long_enough = step["runtime_s"] / BLOCKS >= LEAST_BLOCK_S
    return [limit for limit in step.get("limits", ()) if is_long_enough and drive["id"] in limit["drives"]]


class Segments:
    def __init__(self, step: Step, drive: Drive) -> None:
        self.step = step
        self._limits = limits_on(step, drive)
        self._needs_ramp = bool(step["ramp_s"]) or (writes(step) and is_flash(drive))
        self._parts: list[Segment] = []

    def next_segment(self) -> Step:
        step, done = self.step, len(self._parts)
        runtime_s = max((ENDS[done + 1] - ENDS[done]) * step["runtime_s"], LEAST_SEGMENT_S)
        ramp_s = min(CATCH_UP_S * self._needs_ramp, runtime_s / 2) if done else step["ramp_s"]
        return {**step, "runtime_s": runtime_s, "ramp_s": ramp_s, "report_every_s": step["runtime_s"] / BLOCKS}

    def rest(self) -> Step:
        """What is left if the point runs in full."""
        return {**self.step, "runtime_s": (1 - ENDS[len(self._parts)]) * self.step["runtime_s"], "ramp_s": 0}

    def add(self, found: ToolResult, blocks: Sequence[dict[DirectionName, Block]]) -> ToolResult | None:
        """Take in a segment, with the runtime that fio measured. Returns the whole point's figures once it is over."""
        self._parts.append(Segment(found, blocks))
        if len(self._parts) == len(ENDS) - 1:
            return _joined(self._parts)
        so_far = [block for part in self._parts for block in part.blocks]
        if not all(is_decided(limit, so_far, sum(self.step["workload"]["depths"])) for limit in self._limits):
            return None
        whole = _joined(self._parts)
        if whole.runtime_s < self.step["runtime_s"]:  # Stalls may have used up all of its time.
            whole.extra["planned_s"] = self.step["runtime_s"]
        return whole


def _joined(segments: list[Segment]) -> ToolResult:
    parts = [segment.found for segment in segments]
    runtime_s, last = sum(part.runtime_s for part in parts), parts[-1]
    interrupts = [part.interrupts_per_io for part in parts if part.interrupts_per_io is not None]
    names = dict.fromkeys(name for part in parts for name in part.directions)
    return replace(
        last,
        directions={name: _joined_direction(segments, name, runtime_s) for name in names},
        cpu_percent=sum(part.cpu_percent * part.runtime_s for part in parts) / runtime_s,
        runtime_s=round(runtime_s, 6),
        completion=last.completion if len({part.completion for part in parts}) == 1 else "unknown",
        interrupts_per_io=max(interrupts) if len(interrupts) == len(parts) else None,
        shortfall=max(part.shortfall for part in parts),
        reset=max(part.reset for part in parts),
        doubt=max(part.doubt for part in parts),
    )


def _joined_direction(segments: list[Segment], name: DirectionName, runtime_s: float) -> Direction:
    """Each segment weighs by its real runtime, so that a rate is all I/Os over all time."""
    parts = (segment.found for segment in segments)
    sides = [(part.directions[name], part.runtime_s / runtime_s) for part in parts if name in part.directions]
    latencies = (Histogram.unpacked(side["latency"]) for side, _share in sides if side["latency"])
    return {
        "iops": sum(side["iops"] * share for side, share in sides),
        "bytes_per_s": round(sum(side["bytes_per_s"] * share for side, share in sides)),
        "latency": sum(latencies, Histogram()).packed(),
        "series": joined_series(segments, name) if sides[0][0]["series"] else {},
    }
