"""Read a fio job file into its sections, as fio would. Nothing here knows what an option means."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...module_utils._common import units
from ...module_utils._common.errors import BenchError, describe
from .._common.file_content import read_text

LARGEST_BYTES = 1_000_000  # With all that it includes, as often as it does.
DEEPEST_INCLUDE = 10


class Line(NamedTuple):
    place: str  # The file and the line's number.
    name: str
    value: str | None  # None for a flag that stands alone.


class Section(NamedTuple):
    title: str
    place: str
    inherited: list[Line]  # From every [global] above it.
    own: list[Line]


def read_sections(path: Path) -> list[Section]:
    shared: list[Line] = []
    sections: list[Section] = []
    current: list[Line] | None = None
    for place, text in _Lines(path).of(path, str(path), ()):
        if text.startswith("["):
            if not re.fullmatch(r"\[[^]]+]", text):
                raise BenchError(f"{place}: {text[:60]!r} is not a section's title, such as [reads].")
            if text == "[global]":
                current = shared
            else:
                sections.append(Section(text[1:-1].strip(), place, list(shared), current := []))
        elif current is None:
            raise BenchError(f"{place}: {text[:60]!r} comes before the first section. Is this a fio job file?")
        else:
            name, equals, value = text.partition("=")
            current.append(Line(place, name.strip(), value.strip() if equals else None))
    if not (sections or shared):
        raise BenchError(f"{path} has no job.")
    return sections or [Section("job", str(path), shared, [])]  # Such a file is meant for `fio --name=job`.


class _Lines:
    def __init__(self, path: Path) -> None:
        self._folder = path.parent
        self._bytes_left = LARGEST_BYTES

    def of(self, path: Path, asked_at: str, parents: tuple[Path, ...]) -> Iterator[tuple[str, str]]:
        """Yield each line that says something, with its place. Included files are read in their turn."""
        for number, whole in enumerate(self._text(path, asked_at, parents).split("\n"), 1):
            place, text = f"{path}, line {number}", re.split("[#;]", whole, maxsplit=1)[0].strip()
            if included := re.fullmatch(r"include\s+(.+)", text):
                yield from self.of(self._beside(path, included[1], place), place, (*parents, path.resolve()))
            elif parents and text.startswith("["):
                raise BenchError(f"{place}: an included file cannot have sections.")
            elif text:
                yield place, text

    def _beside(self, path: Path, name: str, place: str) -> Path:
        included = Path(os.path.abspath(path.parent / name))
        if "\0" in name or not included.is_relative_to(self._folder):
            raise BenchError(f"{place}: include is refused, because {name[:200]!r} is outside the job file's folder.")
        return included

    def _text(self, path: Path, asked_at: str, parents: tuple[Path, ...]) -> str:
        subject = f"{asked_at}: {path.name}" if parents else f"fio_matrix_job_files: {path}"
        try:
            text = read_text(path, LARGEST_BYTES)
        except (BenchError, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else describe(error)
            raise BenchError(f"{subject} cannot be read on the controller: {reason}.") from error
        if path.resolve() in parents:
            raise BenchError(f"{subject} includes itself.")
        self._bytes_left -= len(text) + 100  # So that empty files count too.
        if self._bytes_left < 0 or len(parents) > DEEPEST_INCLUDE:
            raise BenchError(
                f"{subject} is too large: a job file may have {units.size(LARGEST_BYTES)} with all that it includes, "
                f"and includes may nest {DEEPEST_INCLUDE} deep."
            )
        return text
