"""A drive whose truth is known, as a loop device on a FUSE file. Real fio and the real runner work on it."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from support.commands import sh, until

PAGE_BYTES = 4096


@dataclass(frozen=True)
class Model:
    size_bytes: int = 16 * 2**20
    spare: float = 0.25
    block_pages: int = 16
    program_s: float = 0  # For each page that reaches the flash, the garbage collector's too.
    sync_s: float = 0
    stall_every: int = 0  # One I/O in this many takes stall_s longer.
    stall_s: float = 0
    corrupt_offsets: tuple = ()  # These bytes read back with one bit flipped, and without an error.

    @property
    def pages(self):
        return -(-self.size_bytes // PAGE_BYTES)


@dataclass
class ModelledDrive:
    path: str
    counters_file: Path

    def counters(self):
        """reads, writes, syncs, stalls, host_pages and media_pages. Assert on these, and not on the clock."""
        return json.loads(self.counters_file.read_text())


def _unmount(folder, server):
    """The server ends by itself once the loop device has let go of its file."""
    sh("umount", "--lazy", folder)
    server.wait(60)


@contextmanager
def serving(model, folder):
    folder.mkdir()
    command = [sys.executable, "-m", "support.modelled_drive.server", folder, json.dumps(asdict(model))]
    paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    with ExitStack() as undo:
        server = undo.enter_context(subprocess.Popen(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)}))
        undo.callback(server.terminate)  # In case it never mounted.
        until(lambda: (folder / "disk").exists() or server.poll() is not None)
        undo.callback(_unmount, folder, server)
        device = sh("losetup", "--find", "--show", folder / "disk").strip()
        undo.callback(sh, "losetup", "--detach", device)
        yield ModelledDrive(device, folder / "counters")
