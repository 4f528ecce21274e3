"""Give back the resources of an SPDK run, also when its runner is killed.

A watcher waits for that, and later modules check too.
"""

from __future__ import annotations

import fcntl
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from .._common.bundle import zipapp
from .._common.errors import BenchError, describe
from .._common.files import write_bytes
from .._host.store import Store
from .._host.system import System
from .._model.setting_state import FAILED, Outcome, outcome
from .._tuning.editor import Editor, editing
from .spdk_resources import RESOURCES, return_all

PATIENCE_S = 300


def _open_lock(store: Store) -> int:
    """Open the SPDK lock.

    The runner and its SPDK processes share it, so it is free only once none of them uses a drive.
    """
    return os.open(store.folder / "spdk.lock", os.O_RDWR | os.O_CREAT, 0o600)


def take_lock(store: Store) -> int:
    lock, deadline = _open_lock(store), time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        time.sleep(0.2)
    os.close(lock)
    raise BenchError("an SPDK process of an earlier run does not end, so its drive cannot return to the kernel")


def holds_resources(system: System, store: Store) -> bool:
    return bool(Editor(system, store.folder, check=True).originals.keys() & set(RESOURCES))


def recover(system: System, store: Store) -> list[Outcome]:
    """Give back what a dead run holds, and return the failures.

    Call it only while no runner uses SPDK. A drive that does not return stops no other work.
    """
    if holds_resources(system, store):
        try:
            _return_and_unlock(system, store, take_lock(store))
        except (BenchError, OSError) as error:
            return [outcome("spdk_binding", "returned", FAILED, describe(error))]
    return []


def start_watcher(system: System, store: Store, folder: Path) -> None:
    """Start the watcher, with the lock held.

    As a service it is outside the runner's cgroup, and starts again if it is killed.
    """
    write_bytes(folder / "watcher.pyz", zipapp(main))
    command = [sys.executable, "-I", str(folder / "watcher.pyz"), str(store.folder)]
    if system.has_systemd:
        options = ["--quiet", "--collect", "--description=nvmefleet SPDK watcher", "--property=Restart=on-abnormal"]
        system.run("systemd-run", *options, *(word.replace("$", "$$") for word in command))
    else:
        quiet = subprocess.DEVNULL
        subprocess.Popen(command, cwd="/", stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _return_and_unlock(system: System, store: Store, lock: int) -> None:
    try:
        with editing(system, store.folder, check=False) as editor:
            return_all(editor)
    finally:
        os.close(lock)


def main() -> None:
    store = Store(sys.argv[1])
    lock = _open_lock(store)
    fcntl.flock(lock, fcntl.LOCK_EX)
    _return_and_unlock(System(), store, lock)
