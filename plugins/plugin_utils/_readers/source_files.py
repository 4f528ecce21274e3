"""Find the files of the user's sources, and read those that are results."""

from __future__ import annotations

import glob
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ...module_utils._common.errors import BenchError, describe
from .._common.file_content import ends_of, read_text
from .._common.text import printable
from .._results.run_folder import RunFolder
from .foreign import READERS, FilePoints, NoResultError, read_with

PEEK_BYTES = 2**18
# These may quote a result, and are none.
NO_RESULT = re.compile(r"(?i)readme.*|.*\.(md|rst|html?|svg|png|jpe?g|gif|pdf|xlsx?|ipynb|py|sh|js|r|ya?ml)")
SIDE_OUTPUT = re.compile(r"(?i).*[._-](std)?err(ors?)?(\.(txt|log))?|stderr.*")
SIGNS = ['"fio version"', '"jobs"', '"client_stats"', "(groupid=", "): rw=", ";fio-", "%=0;"]
SIGNS += ["Input parameters:", "<Results>", "from core", "pmbench"]
SIGNS += ["Run status group", "issued rwt"]
FAILED_TO_START = re.compile(
    r"-?(/\S*/)?(sudo|(ba|da|z|s)?sh|nohup|timeout): |(\S+: )?Permission denied|.*\bfio: .*not found"
)
PIECE_OF_A_REPORT = re.compile(r"^(\S+: \(g(roupid)?=\d|Run status group \d| +issued rwts?: total=)", re.MULTILINE)


class SourceFile(NamedTuple):
    path: Path
    root: Path  # The source's folder, to which a layout is relative.
    is_named: bool  # The user gave this very path, so it cannot be skipped.


def expand(given: Iterable[str], output: Path) -> tuple[list[SourceFile], list[str]]:
    """List each run folder and file once, and the sources that match nothing."""
    found: dict[str, SourceFile] = {}
    empty = []
    for source in given:
        pattern = Path(os.path.abspath(os.path.expanduser(source)))
        if os.path.lexists(pattern):
            matches, root = [pattern], pattern if pattern.is_dir() else pattern.parent
        else:
            matches = sorted(map(Path, glob.glob(str(pattern), recursive=True)))
            root = Path(*takewhile(lambda part: not re.search(r"[*?\[]", part), pattern.parts))
        paths = [path for match in matches for path in _walk(match, output, [Path(os.path.realpath(match))])]
        if all(map(_is_an_empty_folder, paths)):
            empty.append(source)
            continue
        for path in paths:
            first = found.setdefault(os.path.realpath(path), SourceFile(path, root, False))
            if path == pattern:
                found[os.path.realpath(path)] = first._replace(is_named=True)
    runs = {Path(real) for real, file in found.items() if RunFolder(file.path).exists()}
    # A glob that reaches into a run would take its files for foreign ones.
    return [file for real, file in found.items() if not (runs and runs.intersection(Path(real).parents))], empty


def read_file(file: SourceFile) -> FilePoints | str | None:
    """The file's points; or why it cannot be read; or None if it is no result, and may be skipped."""
    path = file.path
    try:
        if not (file.is_named or _may_be_a_result(path)):
            return None
        text = read_text(path)
        try:
            return FilePoints.of(read_with(READERS, text, "fio, DiskSpd, spdk_nvme_perf or pmbench"))
        except NoResultError:
            if file.is_named or _should_be_a_result(path, text):
                raise
            return None
    except MemoryError:
        return printable(f"{path}: the controller has too little memory to read it")
    except (BenchError, OSError) as error:
        cause = describe(error)
        return printable(cause if str(path) in cause else f"{path}: {cause}")


def _may_be_a_result(path: Path) -> bool:
    """A quick look, so that a log of a gigabyte is not read."""
    size_bytes = path.stat().st_size
    if not path.is_file():
        return path.is_dir() and not _is_an_empty_folder(path)  # One that could not be listed.
    if NO_RESULT.fullmatch(path.name) or (SIDE_OUTPUT.fullmatch(path.name) and not size_bytes):
        return False
    with suppress(EOFError, zlib.error, OSError):  # Reading it then gives the cause.
        ends = ends_of(path, PEEK_BYTES)
        return any(sign in ends for sign in SIGNS) or not ends.strip() or _should_be_a_result(path, ends)
    return True


def _should_be_a_result(path: Path, text: str) -> bool:
    """Whether the file stands where a result would, and has the error that took its place."""
    if path.name.lower().endswith((".json", ".json.gz")):
        return not text.lstrip().startswith(("{", "[")) or (len(text) < 100 and not _is_json(text))
    if SIDE_OUTPUT.fullmatch(path.name):
        return False
    text = text.strip()
    first, last = text[:200].partition("\n")[0], text.rpartition("\n")[2][:200]
    if FAILED_TO_START.match(last) or PIECE_OF_A_REPORT.search(text):
        return True
    # A log may begin with a warning, and go on.
    return path.suffix.lower() != ".log" and (first.startswith("fio: ") or bool(FAILED_TO_START.match(first)))


def _is_json(text: str) -> bool:
    with suppress(ValueError):
        json.loads(text)
        return True
    return False


def _is_an_empty_folder(path: Path) -> bool:
    with suppress(OSError):
        return not any(path.iterdir())
    return False


def _walk(path: Path, output: Path, trees: list[Path]) -> Iterator[Path]:
    """Yield files, run folders and empty folders. A link to a folder is followed unless it overlaps one of `trees`."""
    if not path.is_dir() or RunFolder(path).exists():
        yield path
        return
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path  # Reading it then gives the cause.
        return
    if not (children or output.is_relative_to(path)):
        yield path
    for child in children:
        if child.name.startswith(".") or child == output:
            continue
        if child.is_symlink() and child.is_dir() and not RunFolder(child).exists():
            target = child.resolve()
            if any(target.is_relative_to(tree) or tree.is_relative_to(target) for tree in trees):
                continue
            trees.append(target)
        yield from _walk(child, output, trees)
