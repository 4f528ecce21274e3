"""Find the run folders in a folder, on the controller or on the archive host, and tell when one has changed."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Iterator

HISTORY = "history"  # The folder for history.yml's files, beside the runs.
INDEX = "index.sqlite"


def run_folders(root: Path) -> Iterator[Path]:
    """Yield the folder itself if it is a run's, and otherwise those below it. One that has lost its run.json counts."""
    seen = set()
    for folder, folders, files in os.walk(root, onerror=_raise, followlinks=True):
        is_run, is_new = "run.json" in files or "hosts" in folders, os.path.realpath(folder) not in seen
        seen.add(os.path.realpath(folder))
        folders[:] = sorted(name for name in folders if is_new and not is_run and not name.startswith("."))
        if is_run and is_new:
            yield Path(folder)


def _raise(error: OSError) -> None:
    """A folder that cannot be listed may hold the run that would fail the job. A file system's own cannot."""
    if Path(error.filename).name != "lost+found":
        raise error


def fingerprint(folder: Path) -> str:
    """A text that changes when the run's manifest or any of its records does."""
    states = []
    with suppress(OSError):  # Reading the run will say what is wrong with it.
        for file in (folder / "run.json", *os.scandir(folder / "hosts")):
            state = file.stat()
            states.append(f"{file.name} {state.st_size} {state.st_mtime_ns}")
    return hashlib.sha256(os.fsencode("\n".join(sorted(states)))).hexdigest()
