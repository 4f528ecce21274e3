"""Files from anywhere, as text or JSON, within limits that make a refusal quick."""

from __future__ import annotations

import gzip
import json
import re
import stat
import zlib
from pathlib import Path

from ...module_utils._common import units
from ...module_utils._common.errors import BenchError

LARGEST_BYTES = 100_000_000  # Packed or unpacked.
MOST_JSON_VALUES = 6_000_000  # Each takes about 50 bytes of memory, and a list or an object counts as several.
DEEPEST = 20
TOO_DEEP = f"it is nested more than {DEEPEST} deep"
AS_BRACES = bytes.maketrans(b"[]", b"{}")
NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
GZIP = b"\x1f\x8b"
TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")


def read_text(path: Path, largest_bytes: int = LARGEST_BYTES, errors: str = "replace") -> str:
    """UTF-8, UTF-16 or UTF-32, with any line ends, gzipped or not."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # A pipe would never end, and a device is not ours to read.
        raise BenchError("it is not a regular file")
    if status.st_size > largest_bytes:
        raise BenchError(f"it is larger than {units.size(largest_bytes)}")
    with path.open("rb") as stream:
        packed = stream.peek(2).startswith(GZIP)
        try:
            content = gzip.GzipFile(fileobj=stream).read(largest_bytes + 1) if packed else stream.read(status.st_size)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise BenchError(f"it is a damaged gzip file: {error}") from error
    if len(content) > largest_bytes:
        raise BenchError(f"it unpacks to more than {units.size(largest_bytes)}")
    return plain_text(content.decode(json.detect_encoding(content), errors))


def ends_of(path: Path, size_bytes: int) -> str:
    """The start of a file as text, and its end too unless it is gzipped. Enough to tell what kind of file it is."""
    with path.open("rb") as stream:
        if stream.peek(2).startswith(GZIP):
            content = gzip.GzipFile(fileobj=stream).read(size_bytes)
        else:
            content = stream.read(size_bytes)
            stream.seek(max(path.stat().st_size - size_bytes, size_bytes) // 4 * 4)
            content += stream.read(size_bytes)
    return content.decode(json.detect_encoding(content), "replace")


def check_json_fits(text: str) -> None:
    """Refuse JSON that would take gigabytes once it is parsed, though its file is within the limit."""
    if 2 * len(text) > MOST_JSON_VALUES < text.count(",") + 2 * text.count("[") + 4 * text.count("{"):
        raise BenchError(f"it would take too much memory: it has more than {MOST_JSON_VALUES:,} JSON values")


def plain_text(text: str) -> str:
    """Remove byte order marks and terminal codes, and make every line end a newline."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (TERMINAL_CODE.sub("", text) if "\x1b" in text else text).replace("\ufeff", "")


def is_plainly_shallow(text: str) -> bool:
    """By its brackets alone, which is many times faster than check_depth()."""
    brackets = text.encode(errors="replace").translate(AS_BRACES, NOT_BRACKETS)
    for _depth in range(DEEPEST):
        brackets = brackets.replace(b"{}", b"")
    return not brackets


def check_depth(value: object) -> None:
    level = [value]
    for _depth in range(DEEPEST):
        members = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, (dict, list))
        )
        level = [member for each in members for member in each if isinstance(member, (dict, list))]
    if level:
        raise BenchError(TOO_DEEP)
