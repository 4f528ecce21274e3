"""Keep a connection open to a host, on which its runner says how far it is. It sleeps while a point runs.

Ansible cannot stream from a task, so this is a process of its own, which writes to a file that await_run reads.
"""

from __future__ import annotations

import fcntl
import json
import math
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import losses
from .action import BenchAction

MOST_FOLLOWED = 128  # Each costs the controller an ssh process, of about 3 MB.
LISTEN = """import os, socket, sys
runner = socket.socket(socket.AF_UNIX)
if not runner.connect_ex(chr(0) + sys.argv[1]):
    os.write(1, b'{"event": "connected"}' + bytes([10]))
    try:
        for news in iter(lambda: runner.recv(65536), b''):
            os.write(1, news)
    except ConnectionResetError:  # The runner died before it took the connection.
        pass
os.write(1, bytes([10]) + b'{"event": "closed"}' + bytes([10]))
"""
# These come first, and so win. Ansible's shared connection is about to be closed, and keep-alives would wake the host.
SSH_OPTIONS = ("-T", "-oControlPath=none", "-oBatchMode=yes", "-oServerAliveInterval=0")


def follow(action: BenchAction, python: str, address: str) -> str:
    """Start to follow the host, and return the file with its news. Empty if it is not followed."""
    hosts = action.variables["ansible_play_hosts_all"]
    in_sample = hosts.index(action.host) % math.ceil(len(hosts) / MOST_FOLLOWED) == 0
    command = (
        _on_the_host(action._connection, [python, "-IS", "-c", LISTEN, address]) if address and in_sample else None
    )
    if not command:
        return ""
    folder = losses.noted().path / "news"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as news:
        fcntl.flock(news, fcntl.LOCK_EX)  # The process inherits it, so the lock shows that it lives.
        quiet = subprocess.DEVNULL
        subprocess.Popen(command, cwd="/", stdin=quiet, stdout=news, stderr=quiet, start_new_session=True)
    return news.name


def _on_the_host(connection: Any, command: list[str]) -> list[Any] | None:
    if connection.transport == "local":
        return command
    if connection.transport != "ssh" or connection.get_option("password") or connection._play_context.password:
        return None
    program, *rest = connection._build_command(
        connection.get_option("ssh_executable"), "ssh", connection.get_option("host"), f"exec {shlex.join(command)}"
    )
    return [program, *SSH_OPTIONS, *rest]


class NewsFile:
    def __init__(self, path: str) -> None:
        self._path = Path(path)
        self._read_bytes = 0

    def read(self) -> Iterator[dict[str, Any]]:
        """Yield what is new. If the connection is gone, the last is the event `lost`."""
        with self._path.open("rb") as stream:
            is_lost = False
            with suppress(BlockingIOError):
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
                is_lost = True
            stream.seek(self._read_bytes)
            whole, end, _unfinished = stream.read().rpartition(b"\n")
        self._read_bytes += len(whole) + len(end)
        for line in whole.splitlines():
            with suppress(ValueError):  # A login script may print anything.
                if isinstance(news := json.loads(line), dict):
                    yield news
        if is_lost:
            yield {"event": "lost"}
