"""Long lists of counts as one short string, which costs Ansible and the disk far less than a list."""

from __future__ import annotations

import base64
import json
import sys
import zlib
from array import array
from typing import Any, Iterable

MOST_JSON_BYTES = 100_000_000
MOST_VALUES = 1_000_000  # A series of eleven days.


def to_bytes(values: Iterable[int]) -> bytes:
    """The values as little-endian words of 64 bits."""
    words = array("Q", values)
    if sys.byteorder == "big":
        words.byteswap()
    return words.tobytes()


def from_bytes(raw: bytes) -> array[int]:
    words = array("Q", raw)
    if sys.byteorder == "big":
        words.byteswap()
    return words


def deflated(raw: bytes) -> bytes:
    # A small window and little memory: setting up the defaults takes longer than packing a histogram does.
    # Counts have little to find but runs of zeros.
    stream = zlib.compressobj(1, zlib.DEFLATED, 10, 4, zlib.Z_RLE)
    return stream.compress(raw) + stream.flush()


def pack_bytes(raw: bytes) -> str:
    return base64.b64encode(deflated(raw)).decode()


def unpack_bytes(text: str, most_bytes: int = 8 * MOST_VALUES) -> bytes:
    """Undo pack_bytes(). Raises ValueError if the text did not come from it."""
    try:
        stream = zlib.decompressobj()
        raw = stream.decompress(base64.b64decode(text), most_bytes)
    except zlib.error as error:
        raise ValueError(f"not a packed list: {error}") from error
    if not stream.eof:
        raise ValueError(f"a packed list is cut short, or has over {most_bytes:,} bytes")
    return raw


def pack(values: Iterable[int]) -> str:
    return pack_bytes(to_bytes(values))


def unpack(text: str) -> tuple[int, ...]:
    return tuple(from_bytes(unpack_bytes(text)))


def pack_json(value: object) -> str:
    """Pack a value as one string. Ansible walks through, and AWX stores, every value of a result."""
    return base64.b64encode(zlib.compress(json.dumps(value, separators=(",", ":")).encode())).decode()


def unpack_json(text: str) -> Any:
    return json.loads(unpack_bytes(text, MOST_JSON_BYTES))
