"""The hosts and drives that the page can open, the links to them, and the lists behind the page's counts."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...module_utils._common import units
from .._analysis.report_format import ReportSummary
from .._analysis.wording import name_of
from .listings import Span, address

Subject = tuple[str | None, str | None]  # A host and a drive. A host has no drive, and the fleet has neither.


class Subjects:
    """Numbers each subject, so that the page's data names it only once. The report's drives come first."""

    def __init__(self, summary: ReportSummary) -> None:
        self.numbers: dict[Subject, int] = {}
        self.lists: dict[str, dict[str, object]] = {}
        for drive in summary["drives"]:
            self.number(drive["host"], drive["id"])

    def number(self, host: str | None, drive: str | None) -> int:
        return self.numbers.setdefault((host, drive), len(self.numbers))

    def count(self, name: str, title: str, members: Iterable[Subject], words: str | None = None) -> Span:
        """Keep a list under `name`, and return its length as a link to it. By default the words say what is counted."""
        unique = list(dict.fromkeys(members))
        self.lists[name] = {"title": title, "subjects": [self.number(*each) for each in unique]}
        noun = "host" if all(drive is None for _host, drive in unique) else "drive"
        text = units.counted(len(unique), noun) if words is None else f"{len(unique):,} {words}".strip()
        return Span(text, address(list=name), length=len(unique))

    def line(self, name: str, text: str, members: Iterable[Subject]) -> list[Span]:
        """Return a text about some subjects, with links to those that it names and to the list of them all."""
        unique = list(dict.fromkeys(members))
        count = self.count(name, text, unique)
        return linked(text, unique) + ([Span(" · "), count] if len(unique) > 1 else [])


def link_to(host: str | None, drive: str | None) -> Span:
    if drive is None:
        return Span(name_of(host, drive), address(host=host) if host else "")
    return Span(name_of(host, drive) if host else drive, address(host=host or "", drive=drive))


def linked(text: str, candidates: Iterable[Subject]) -> list[Span]:
    """Split a text into spans, in which the name of each of these subjects is a link."""
    names = ((f"{host or ''} {drive or ''}".strip(), (host, drive)) for host, drive in candidates)
    named = {name: subject for name, subject in names if name and name in text}
    if not named:
        return [Span(text)]
    choices = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
    parts = re.split(rf"(?<![^ (])({choices})(?=$|[,:;)]| and \d)", text)
    return [link_to(*named[part]) if place % 2 else Span(part) for place, part in enumerate(parts) if part]
