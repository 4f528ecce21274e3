"""Sorting names, and quoting a program's output."""

from __future__ import annotations

import re


def natural_order(text: str) -> list[tuple[int, str]]:
    """Sorts cpu2 before cpu10, and 6.1.0-9 before 6.1.0-10."""
    return [(int(part), "") if part.isdigit() else (-1, part) for part in re.split(r"(\d+)", text)]


def last_lines(text: str, count: int = 3) -> str:
    return "; ".join([line.strip() for line in text.splitlines() if line.strip()][-count:])
