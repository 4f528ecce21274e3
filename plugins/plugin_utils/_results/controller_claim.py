"""Which ansible-playbook is working on a run's folder, so that a second one cannot mix its own run into it."""

from __future__ import annotations

import fcntl
import multiprocessing
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FILE_NAME = "controller"


@contextmanager
def claiming(folder: Path) -> Iterator[str | None]:
    """Gives the other controller, if one is at work here. Otherwise this one has the folder until release()."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / FILE_NAME).open("a+", errors="replace") as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        claim.seek(0)
        holder = claim.read().strip()
        other = holder if holder != _this_playbook() and _may_be_alive(holder) else None
        yield other
        if not other:
            claim.truncate(0)
            claim.write(_this_playbook())


def release(folder: Path) -> None:
    with suppress(OSError):
        if (folder / FILE_NAME).read_text(errors="replace") == _this_playbook():
            (folder / FILE_NAME).unlink()


def _this_playbook() -> str:
    """Name this ansible-playbook. A task runs in a child of it, and the callback in the process itself."""
    parent = multiprocessing.parent_process()
    return f"process {parent.pid if parent else os.getpid()} on {socket.gethostname()}"


def _may_be_alive(holder: str) -> bool:
    process, _on, machine = holder.removeprefix("process ").partition(" on ")
    if machine != socket.gethostname() or not process.isdecimal():
        return bool(machine)
    try:
        os.kill(int(process), 0)
    except PermissionError:
        return True
    except (ProcessLookupError, OverflowError):
        return False
    return True
