"""A limit's figure as people write it: 30us, 1.5ms, 550k, 2GB/s."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

from ...module_utils._common.errors import BenchError

QUANTITY = re.compile(r"\+?((?:\d[\d_]{0,24}\.?\d{0,24}|\.\d{1,24})(?:[eE][+-]?\d{1,2})?)\s*(\D*)", re.ASCII)
PREFIXES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12, "ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}


class Unit(NamedTuple):
    units: dict[str, int]  # In lower case.
    advice: str


LATENCY = Unit(
    {name + ending: 1000**power for power, name in enumerate("num") for ending in ("s", "sec")}
    | {"": 1, "\u00b5s": 1000, "\u03bcs": 1000, "s": 10**9, "sec": 10**9},
    "a latency, such as 30us or 1.5ms. A plain number is in ns",
)
RATE = Unit(
    {prefix + ending: PREFIXES[prefix] for prefix in ("", "k", "m") for ending in ("", "iops")},
    "a number of I/Os a second, such as 550000, 550k or 1.5M",
)
# A bare 2G is refused: fio would take it for 2 GiB/s, and a data sheet for 2 GB/s.
THROUGHPUT = Unit(
    {"": 1} | {f"{prefix}b/s": factor for prefix, factor in PREFIXES.items()},
    "a throughput, such as 2GB/s or 500MiB/s, with B for bytes. A plain number is in bytes a second",
)


def as_limit(value: object, where: str, metric: str) -> float:
    """Read a limit's figure, in the metric's own unit."""
    kind = {"iops": RATE, "bytes_per_s": THROUGHPUT}.get(metric, LATENCY)
    found = QUANTITY.fullmatch(" ".join(str(value).split()))
    unit = found[2].replace(" ", "") if found else ""
    if not found or unit.lower() not in kind.units or unit.endswith("b/s") or "__" in found[1]:
        raise BenchError(f"{where}: {value!r} is not {kind.advice}.")
    return float(Decimal(found[1]) * kind.units[unit.lower()])
