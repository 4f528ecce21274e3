"""Plain text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

from ...module_utils._common.strings import natural_order

WIDTH = 120


def printable(text: str) -> str:
    """Replace control characters. Names come from hosts and drives, and must not steer the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else "?" for letter in " ".join(text.splitlines()))


def join_names(names: Iterable[str], most: int = 6) -> str:
    ordered = sorted(set(names), key=natural_order)
    if len(ordered) <= most:
        return ", ".join(ordered)
    return f"{', '.join(ordered[: most - 1])} and {len(ordered) - most + 1:,} more"


def by_text(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """From (name, text) pairs to the names that share each text, so that 500 hosts that agree take one line."""
    groups: dict[str, list[str]] = {}
    for name, text in pairs:
        groups.setdefault(text, []).append(name)
    return groups


def item(text: str) -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent="  ",
        subsequent_indent="    ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def section(title: str, items: Sequence[str], most: int = 20) -> list[str]:
    if not items:
        return []
    more = [f"  and {len(items) - most:,} more"] if len(items) > most else []
    return ["", title, *map(item, items[:most]), *more]


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lay out rows as a table. `align` has a < or > for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)).rstrip()
        for row in cells
    ]


def fitted(lines: Iterable[str], indent: str = "") -> list[str]:
    """Wrap the lines that are too long."""
    wrapper = textwrap.TextWrapper(WIDTH, initial_indent=indent, subsequent_indent=f"{indent}    ")
    return [part for line in lines for part in wrapper.wrap(line) or [""]]
