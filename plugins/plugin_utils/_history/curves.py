"""Each drive's figures for the page, at one byte a value, and the fleet's band."""

from __future__ import annotations

import math
from typing import NamedTuple

from .._stats.fleet_levels import Values
from .timeline import Table

MOST_IN_A_BAND = 200  # Drives.
STEPS = 254


class Curves(NamedTuple):
    """A value is exp(low + (byte - 1) * step). A byte of 0 is a run that lacks the drive."""

    runs: list[int]
    drives: list[int]
    band: list[list[float]]  # For each run, the 5th percentile of the drives, their median and the 95th.
    lows: list[float]  # For each drive.
    steps: list[float]
    values: bytes  # One drive after another.


def curves_of(table: Table, sign: int, least: float, stride: int) -> Curves:
    """Keep every `stride`th run, counted from the latest. A step is a tenth of `least`, if the values' range allows."""
    runs, logs = table.runs[::-stride][::-1], table.rows[::-stride][::-1]
    found, values = Curves(runs, table.drives, [_band(row, sign) for row in logs], [], [], b""), bytearray()
    for own in zip(*logs, strict=True):
        known = [value for value in own if value is not None] or [0]
        low = math.floor(min(known) * 1000) / 1000
        step = math.ceil(max((max(known) - low) / STEPS, least / 10) * 10_000) / 10_000
        offset = 1.5 - low / step
        values += bytes([0 if value is None else int(value / step + offset) for value in own])
        found.lows.append(sign * low)
        found.steps.append(sign * step)
    return found._replace(values=bytes(values))


def _band(logs: Values, sign: int) -> list[float]:
    known = [value for value in logs if value is not None]
    known = sorted(known[:: math.ceil(len(known) / MOST_IN_A_BAND)])
    cut, middle = len(known) // 20, (known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2
    return sorted(float(f"{math.exp(sign * value):.4g}") for value in (known[cut], middle, known[-1 - cut]))
