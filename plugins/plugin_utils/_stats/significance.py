"""Student's t, and Holm's correction for many tests."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence


def t_tail(t: float, freedom: int) -> float:
    """Return Student's two-sided p, from the finite series for whole degrees of freedom."""
    angle = math.atan(abs(t) / math.sqrt(freedom))
    odd = freedom % 2
    term, total = math.cos(angle) if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total
    return max(1 - inside, 0)


def holm(ps: Sequence[float]) -> list[float]:
    """Adjust p-values for the number of tests."""
    adjusted, highest = [0.0] * len(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[index] = highest = min(max(highest, ps[index] * (len(ps) - rank)), 1)
    return adjusted


@functools.cache
def t_for_95_percent(freedom: int) -> float:
    """Return the t within which 95% of Student's distribution lies, to the two decimals of the usual tables."""
    low, high = 1.9, 13.0
    for _halving in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(middle, min(max(freedom, 1), 200)) > 0.05 else (low, middle)
    return round(high, 2)
