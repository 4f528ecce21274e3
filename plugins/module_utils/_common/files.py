"""Files that are either whole or absent, also after a power cut."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Iterator

from .errors import BenchError


@contextmanager
def replacing(path: Path, mode: int) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A hidden name with another ending, so that no *.conf or *.cfg reader picks it up.
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".nvmefleet-", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.replace(temporary, path)
    except BaseException as error:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
        if isinstance(error, OSError) and not error.filename:
            error.filename = str(path)
        raise
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def check_can_create(path: Path) -> None:
    """Raise if the path cannot be created. This does not try, so that --check can ask too."""
    folder = next(parent for parent in path.parents if parent.exists())
    if not os.access(folder, os.W_OK | os.X_OK):
        raise BenchError(f"{folder} is not writable, so {path} cannot be made. Use become, or choose another folder.")


def write_bytes(path: Path, content: bytes, mode: int = 0o644) -> None:
    with replacing(path, mode) as stream:
        stream.write(content)


def copy(source: Path, destination: Path, mode: int) -> None:
    with source.open("rb") as original, replacing(destination, mode) as stream:
        shutil.copyfileobj(original, stream)


def write_json(path: Path, value: object, indent: int | None = 1) -> None:
    write_bytes(path, json.dumps(value, indent=indent, allow_nan=False).encode() + b"\n")


def read_json(path: Path, newest_format: int | None = None) -> Any:
    """The file's value, or None if there is no such file. Every format up to the newest is accepted."""
    try:
        value = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except (ValueError, RecursionError) as error:
        raise BenchError(f"{path} is damaged: {error}") from error
    if newest_format is not None:
        found = value.get("format") if isinstance(value, dict) else None
        if found not in range(1, newest_format + 1):
            raise BenchError(f"{path} has format {found!r}; this version of nvmefleet.bench reads {newest_format}")
    return value
