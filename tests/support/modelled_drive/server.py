"""Serve a modelled drive through FUSE: server.py FOLDER MODEL_AS_JSON. The folder gets the files disk and counters."""

import errno
import json
import os
import stat
import sys
import time

import mfusepy

from support.modelled_drive.flash import Flash
from support.modelled_drive.model import PAGE_BYTES, Model

PUNCH_HOLE = 2


class Drive(mfusepy.Operations):
    use_ns = True

    def __init__(self, model):
        self._model = model
        self._data = bytearray(model.size_bytes)
        self._flash = Flash(model.pages, model.spare, model.block_pages)
        self._counts = dict.fromkeys(["reads", "writes", "syncs", "stalls"], 0)
        self._overslept_s = 0

    def getattr(self, path, fh=None):
        sizes = {"/disk": self._model.size_bytes, "/counters": 0}
        if path == "/":
            return {"st_mode": stat.S_IFDIR | 0o700, "st_nlink": 2}
        if path not in sizes:
            raise mfusepy.FuseOSError(errno.ENOENT)
        return {"st_mode": stat.S_IFREG | 0o600, "st_nlink": 1, "st_size": sizes[path]}

    def open(self, path, info):
        info.direct_io = 1  # Or the page cache would answer, and the model would not see each I/O.
        return 0

    def read(self, path, size, offset, fh):
        if path == "/counters":
            pages = {"host_pages": self._flash.host_writes, "media_pages": self._flash.media_writes}
            return json.dumps(self._counts | pages).encode()[offset : offset + size]
        self._count("reads")
        data = self._data[offset : offset + size]
        for place in self._model.corrupt_offsets:
            if offset <= place < offset + len(data):
                data[place - offset] ^= 1
        return bytes(data)

    def write(self, path, data, offset, fh):
        self._count("writes")
        self._data[offset : offset + len(data)] = data
        before = self._flash.media_writes
        for page in range(offset // PAGE_BYTES, -(-(offset + len(data)) // PAGE_BYTES)):
            self._flash.write(page)
        self._take((self._flash.media_writes - before) * self._model.program_s)
        return len(data)

    def fallocate(self, path, mode, offset, size, fh):
        """A loop device discards by punching a hole."""
        self._data[offset : offset + size] = bytes(size)
        for page in range(-(-offset // PAGE_BYTES), (offset + size) // PAGE_BYTES) if mode & PUNCH_HOLE else ():
            self._flash.trim(page)
        return 0

    def fsync(self, path, datasync, fh):
        self._counts["syncs"] += 1
        time.sleep(self._model.sync_s)
        return 0

    def _count(self, kind):
        self._counts[kind] += 1
        if self._model.stall_every and not (self._counts["reads"] + self._counts["writes"]) % self._model.stall_every:
            self._counts["stalls"] += 1
            time.sleep(self._model.stall_s)

    def _take(self, length_s):
        """Sleep for this long on average. A sleep always lasts too long, so the next one is shorter."""
        began, length_s = time.monotonic(), length_s - self._overslept_s
        if length_s > 0:
            time.sleep(length_s)
        self._overslept_s = min(time.monotonic() - began - length_s, self._model.program_s)


if __name__ == "__main__":
    model = Model(**json.loads(sys.argv[2]))
    mfusepy.FUSE(Drive(model), os.path.abspath(sys.argv[1]), raw_fi=True, foreground=True, nothreads=True)
