"""index.sqlite: each run's digest, so that a night reads one run folder and not a year of them. It is only a cache."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from itertools import accumulate, pairwise
from pathlib import Path

from ...module_utils._common.errors import BenchError
from .run_digest import Digest, Sighting, Track

VERSION = 1  # Raise it when a digest changes in form or in meaning. The index is then built anew.
LOCK_WAIT_S = 60
TABLES = f"""
PRAGMA auto_vacuum = FULL;
CREATE TABLE runs (folder TEXT PRIMARY KEY, fingerprint TEXT, checksum INTEGER, head BLOB, columns BLOB);
PRAGMA user_version = {VERSION};
"""

Read = Callable[[list[str]], Iterable[tuple[str, Digest]]]


class DamagedIndexError(Exception):
    pass


def digests(path: Path, fingerprints: Mapping[str, str], read: Read, show: Callable[[str], None]) -> dict[str, Digest]:
    """Return the digest of each of these folders. `read` gives those that the index lacks."""
    try:
        try:
            return _updated(path, fingerprints, read)
        except (DamagedIndexError, sqlite3.DatabaseError) as error:
            if isinstance(error, sqlite3.OperationalError):  # A full disk, or a lock: no fault of the file's.
                raise
            show(f"{path} is being built anew: {error}.")
            path.unlink()
            return _updated(path, fingerprints, read)
    except sqlite3.Error as error:
        raise BenchError(f"{path}: {error}") from error


def _updated(path: Path, fingerprints: Mapping[str, str], read: Read) -> dict[str, Digest]:
    # Each run is committed by itself, so that a first build that is interrupted goes on from there.
    with closing(sqlite3.connect(path, LOCK_WAIT_S, isolation_level=None)) as index:
        index.text_factory = bytes
        found, stale = _load(index, fingerprints)
        index.executemany("DELETE FROM runs WHERE rowid = ?", [(row,) for row in stale])
        for folder, digest in read([folder for folder in fingerprints if folder not in found]):
            found[folder] = digest
            if not digest.about["damage"]:  # Damage may pass, as when a permission is corrected.
                store(index, folder, fingerprints[folder], digest)
        return found


def store(index: sqlite3.Connection, folder: str, fingerprint: str, digest: Digest) -> None:
    columns = [*digest.figures.values(), *digest.readings.values()]
    head = folder, digest.about, digest.drives, list(digest.figures), list(digest.readings), list(map(len, columns))
    blobs = zlib.compress(json.dumps(head).encode()), b"".join(columns)
    row = ascii(folder), fingerprint, zlib.crc32(b"".join(blobs)), *blobs
    index.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", row)


def _load(index: sqlite3.Connection, fingerprints: Mapping[str, str]) -> tuple[dict[str, Digest], list[int]]:
    """Return the digests that still hold, and the rows of those that do not."""
    tables = [sql for (sql,) in index.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")]
    if not tables:
        index.executescript(TABLES)
    elif index.execute("PRAGMA user_version").fetchone() != (VERSION,) or not all(
        sql in TABLES.encode() for sql in tables
    ):
        raise DamagedIndexError("it is of another version")
    found, stale = {}, []
    for row, fingerprint, checksum, head, columns in index.execute(
        "SELECT rowid, fingerprint, checksum, head, columns FROM runs"
    ):
        if not (isinstance(head, bytes) and isinstance(columns, bytes) and zlib.crc32(head + columns) == checksum):
            raise DamagedIndexError("a run in it is damaged")
        folder, about, drives, tracks, readings, lengths = json.loads(zlib.decompress(head))
        if fingerprints.get(folder, "").encode() != fingerprint:
            stale.append(row)
            continue
        ends = list(accumulate(lengths, initial=0))
        parts = (columns[start:end] for start, end in pairwise(ends))
        found[folder] = Digest(
            about,
            list(map(Sighting._make, drives)),
            dict(zip(map(Track._make, tracks), parts, strict=False)),
            dict(zip(readings, parts, strict=True)),
        )
    return found, stale
