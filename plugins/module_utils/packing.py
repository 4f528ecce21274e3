"""Long lists of counts as one short string, which costs Ansible and the disk far less than a list."""

from __future__ import annotations

import base64
import struct
import zlib
from typing import Sequence

MOST_VALUES = 1_000_000  # A series of eleven days.


def pack(values: Sequence[int]) -> str:
    return base64.b64encode(zlib.compress(struct.pack(f"<{len(values)}Q", *values))).decode()


def unpack(text: str) -> tuple[int, ...]:
    """Raises ValueError if the text is not what pack() returns."""
    try:
        stream = zlib.decompressobj()
        raw = stream.decompress(base64.b64decode(text, validate=True), 8 * MOST_VALUES)
        if not stream.eof:
            raise ValueError(f"a packed list is cut short, or has over {MOST_VALUES:,} values")
        return struct.unpack(f"<{len(raw) // 8}Q", raw)
    except (zlib.error, struct.error) as error:
        raise ValueError(f"not a packed list: {error}") from error
