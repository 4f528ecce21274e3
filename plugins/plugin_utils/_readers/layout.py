"""What the parts of a foreign file's path mean: as fleet_report_layout says, or as they seem to."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...module_utils._common.errors import BenchError
from .._common.text import printable
from .._config.inputs import as_choice

FIELDS = ("host", "drive", "model", "repeat")
TOKEN = re.compile(r"(\{[^{}/]*}|\*\*/|\*)")
MOST_WILDCARDS, LONGEST = 5, 500  # The first in one part of the path. Matching takes longer with each.
EXTENSION = re.compile(r"(?<=.)(\.(json\+?|txt|log|out|xml))?(\.gz)?$", re.IGNORECASE)
# How people name these parts, for suggesting a layout.
REPEAT = re.compile(r"(run|iter|iteration|rep|repeat|trial|round|pass)[-_]?\d+|\d{1,3}", re.IGNORECASE)
DRIVE = re.compile(r"(nvme\d+(n\d+)?|[sv]d[a-z]{1,2}|(drive|disk|dev|ssd)[-_]?\w{1,3})", re.IGNORECASE)
TEST = re.compile(r"rand|seq|read|write|trim|rw\b|mix|\d[km]b?(\b|_)|qd\d|depth|test|^(fio|out|output|results?)$", re.I)


class Origin(NamedTuple):
    """Whose results a file holds, unless it says so itself."""

    host: str
    drive: str = ""
    model: str = ""
    file: str = ""  # Its path in the source, if the host's name does not say that.


class Layout:
    def __init__(self, text: str) -> None:
        parts, named = TOKEN.split(text.strip().removeprefix("./")), set[str]()
        if len(text) > LONGEST or any(len(TOKEN.findall(part)) > MOST_WILDCARDS for part in text.split("/")):
            raise BenchError(f"fleet_report_layout is too long, or has over {MOST_WILDCARDS} wildcards in one part.")
        if text.count("**/") > 2 or text.startswith("/") or re.search("[{}]", "".join(parts[::2])):
            raise BenchError(
                f"fleet_report_layout: {text!r} is not a path in the source, such as {{host}}/{{drive}}/*.json."
            )
        pattern, host_folder = re.escape(parts[0]), ""
        for token, literal in zip(parts[1::2], parts[2::2], strict=True):
            if token.startswith("*"):
                pattern += "[^/]*" if token == "*" else "(?:[^/]+/)*"
            else:
                name = as_choice(token[1:-1], "fleet_report_layout", FIELDS)
                pattern += f"(?P={name})" if name in named else f"(?P<{name}>[^/]+?)"
                named.add(name)
            if "host" in named and "/" in literal and not host_folder:
                host_folder = pattern + re.escape(literal.partition("/")[0])
            pattern += re.escape(literal)
        self._pattern = re.compile(rf"{pattern}(?:\.gz)?", re.DOTALL)
        self._host_folder = re.compile(f"{host_folder}(?:/.*)?", re.DOTALL) if host_folder else None

    def origin_of(self, path: Path, root: Path) -> Origin | None:
        """None if the path does not fit. Without {host}, all files are of one host, named after the source folder."""
        relative = path.relative_to(root).as_posix()
        found = self._pattern.fullmatch(relative)
        if not found and self._host_folder and path.is_dir():  # An empty folder still names its host.
            found = self._host_folder.fullmatch(relative)
        if not found:
            return None
        names = {"host": root.name or "host", "drive": "", "model": ""} | found.groupdict()
        return Origin(*(printable(each) for each in (names["host"], names["drive"], names["model"], relative)))


def guessed_hosts(paths: Sequence[Path]) -> dict[Path, str]:
    """Name each file's host: the file's name without its extension, with more of the path if that is not unique."""

    def choices(path: Path) -> list[str]:
        stem, folders = EXTENSION.sub("", path.name, count=1), path.parts[1:-1]
        above = [
            "/".join([*folders[start:], name]) for name in (stem, path.name) for start in range(len(folders))[::-1]
        ]
        return [printable(each) for each in [stem, path.name, *above]]

    options = {path: dict.fromkeys(choices(path)) for path in paths}
    uses = Counter(name for names in options.values() for name in names)
    return {
        path: next((name for name in names if uses[name] == 1), f"{printable(path.name)} ({number})")
        for number, (path, names) in enumerate(options.items(), start=1)
    }


def fitting_layout(relative: Sequence[PurePosixPath]) -> str:
    """Suggest a layout that fits all these paths, from the way in which their parts are named."""
    depth = min(len(path.parts) for path in relative) - 1
    parts: list[str] = []
    for level in range(depth):
        parts.append(_meaning({path.parts[level] for path in relative}, parts))
    if any(len(path.parts) > depth + 1 for path in relative):
        parts.append("**")
    names = [path.name.removesuffix(".gz") for path in relative]
    endings = {EXTENSION.findall(name)[0][0] for name in names}
    stems = {EXTENSION.sub("", name, count=1) for name in names}
    ending = endings.pop() if len(endings) == 1 else ".*" if all(endings) else ""
    first = {stem.partition("_")[0] for stem in stems}
    has_prefix = all(stem.find("_") > 0 and stem[-1] != "_" for stem in stems) and 1 < len(first) < len(stems)
    prefix = _meaning(first, parts) if has_prefix else "*"
    name = f"{prefix}_*" if prefix != "*" else _meaning(stems, parts)
    return "/".join([*parts, name + ("" if name.endswith("*") and ending == ".*" else ending)])


def _meaning(names: set[str], above: Sequence[str]) -> str:
    def most(pattern: re.Pattern[str], whole: bool) -> bool:
        return 2 * sum(bool(pattern.fullmatch(name) if whole else pattern.search(name)) for name in names) > len(names)

    is_test = most(TEST, whole=False)
    meaning = "{repeat}" if most(REPEAT, True) else "{drive}" if most(DRIVE, True) else "*" if is_test else "{host}"
    return "*" if meaning in above else meaning
