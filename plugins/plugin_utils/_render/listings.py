"""A table or a list of lines with links in it. A page has its first rows as HTML, and all of them for list.js."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from .._common.text import printable


class Span(NamedTuple):
    """A piece of text, which may be a link."""

    text: str
    href: str = ""
    style: str = ""  # Its CSS classes.
    length: int | None = None  # Of the list that the link opens, if the text is a count.


Cell = str | Sequence[Span]


class Column(NamedTuple):
    name: str
    is_number: bool = False


class Listing(NamedTuple):
    noun: str  # What a row is, in the plural.
    columns: Sequence[Column]  # With only one, the rows are shown as lines.
    rows: Sequence[Sequence[Cell]]
    first: int = 12  # How many rows are shown until the reader asks for more.
    caption: str = ""


def address(**parts: str) -> str:
    """Return the link to a view, as router.js reads it."""
    return "#" + "&".join(f"{name}={quote(printable(value), safe='')}" for name, value in parts.items())


def lines(noun: str, cells: Sequence[Cell], first: int = 8) -> Listing:
    return Listing(noun, [Column(noun.capitalize())], [[cell] for cell in cells], first)


def numbers(*names: str) -> list[Column]:
    return [Column(name, is_number=True) for name in names]
