"""Say how far the run is, between points: to waiting controllers, in the state folder, and to node_exporter.

A controller waits on an abstract socket. That needs no privileges, leaves no file, and closes when the runner dies.
The runner only ever writes to it, and never waits for it.
"""

from __future__ import annotations

import json
import os
import socket
import sys
import uuid
from contextlib import suppress
from typing import Iterable, Mapping

from .._common.errors import describe
from .._common.files import write_bytes, write_json
from .._host.store import Store
from .._host.system import System
from .._model.plan import Plan
from .._model.progress import MOST_FAILURES, PROGRESS_FILE, RUNNER_FILE, Progress, process_mark
from .target_run import TargetRun
from .textfile import write_textfile

MOST_LISTENERS = 16
LONGEST_FAILURE = 300


class Announcer:
    def __init__(self, system: System, store: Store, plan: Plan, runs: Mapping[str, TargetRun]) -> None:
        self._system, self._store, self._plan, self._runs = system, store, plan, runs
        self._process = process_mark(system.boot_id, system.read("/proc/self/stat"))
        self._listeners: list[socket.socket] = []
        self.address = f"nvmefleet-{uuid.uuid4().hex}"
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(f"\0{self.address}")
        self._socket.listen(MOST_LISTENERS)
        self._socket.setblocking(False)
        write_bytes(store.folder / RUNNER_FILE, f"{os.getpid()} {plan['run_id']}\n".encode())

    def announce(
        self, steps: Iterable[str], remaining_s: float, next_s: float, has_ended: bool = False, cut_short: str = ""
    ) -> None:
        runs = self._runs.values()
        failures = [f"{run.drive['id']}: {run.error}"[:LONGEST_FAILURE] for run in runs if run.error]
        progress: Progress = {
            "run_id": self._plan["run_id"],
            "steps": sorted(set(steps)),
            "done": sum(run.steps_done for run in runs),
            "left": sum(len(run.pending) for run in runs),
            "remaining_s": remaining_s,
            "next_s": next_s,
            "failures": failures[:MOST_FAILURES],
            "has_ended": has_ended,
            "cut_short": cut_short,
            "uptime_s": float(self._system.read("/proc/uptime").partition(" ")[0] or 0),
            "process": self._process,
        }
        self._send(json.dumps(progress).encode() + b"\n")
        try:
            write_json(self._store.folder / PROGRESS_FILE, progress, indent=None)
            if folder := self._plan.get("textfile_dir"):
                write_textfile(folder, progress, [sample for run in runs for sample in run.samples])
        except OSError as error:  # The run matters more than news of it.
            sys.stderr.write(f"the progress could not be written: {describe(error)}\n")

    def _send(self, line: bytes) -> None:
        with suppress(OSError):
            while len(self._listeners) < MOST_LISTENERS:
                self._listeners.append(self._socket.accept()[0])
        for listener in list(self._listeners):
            try:
                listener.send(line, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
            except BlockingIOError:  # It has stopped reading, and misses this line.
                continue
            except OSError:
                self._listeners.remove(listener)
                listener.close()
