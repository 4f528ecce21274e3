"""Run a benchmark's processes: side by side, under a watchdog, and never longer than we live."""

from __future__ import annotations

import ctypes
import math
import os
import resource
import select
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Callable, Mapping, Sequence, cast

from . import units
from .errors import BenchError
from .strings import last_lines

PR_SET_PDEATHSIG = 1
GRACE_S = 120  # Longer than the kernel's own time-out and reset for an NVMe command.
MOST_PRINTED_BYTES = 2**22


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def empty_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


class Process:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        folder: Path,
        limit_s: float,
        descriptors: Sequence[int] = (),
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.folder = folder
        self.limit_s = limit_s
        self.wall_s = self.cpu_s = 0.0
        self.major_faults = 0
        self._command = command
        self._descriptors = descriptors
        self._environment = {**os.environ, "LC_ALL": "C", **(environment or {})}
        self._printed = b""
        self._hung_after_s = 0.0

    def start(self) -> None:
        self._started = self._looked_at = time.monotonic()
        self._progress = self.progress()
        self._process = subprocess.Popen(
            self._command,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=self._descriptors,
            env=self._environment,
            start_new_session=True,
            preexec_fn=_die_with_parent,  # noqa: PLW1509 - the runner has no threads.
        )
        self._output = cast(IO[bytes], self._process.stdout)

    def progress(self) -> list[str]:
        """Something that changes for as long as it works, if there is such a thing."""
        return []

    def fileno(self) -> int:
        return self._output.fileno()

    @property
    def time_left_s(self) -> float:
        """The time until the watchdog checks the process again."""
        next_look = self._looked_at + GRACE_S if self._progress else math.inf
        return min(self._started + self.limit_s, next_look) - time.monotonic()

    def has_ended(self, readable: bool) -> bool:
        if readable:
            chunk = os.read(self.fileno(), 65536)
            self._printed = (self._printed + chunk)[:MOST_PRINTED_BYTES]
            if not chunk:
                self._reap()
                return True
        if self.time_left_s > 0:
            return False
        self._looked_at, before, self._progress = time.monotonic(), self._progress, self.progress()
        if self._looked_at - self._started >= self.limit_s or self._progress == before:
            self._hung_after_s = self._looked_at - self._started
        return bool(self._hung_after_s)

    def kill(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired):  # Stuck in the kernel, on a dead drive.
                self._process.wait(10)
        self._output.close()

    def printed(self, said_elsewhere: str = "") -> str:
        """Its output, which is kept in its folder; or an error if it did not end well."""
        text, code = self._printed.decode(errors="replace"), self._process.returncode
        if text:
            (self.folder / "output.txt").write_bytes(self._printed)
        if self._hung_after_s:
            raise BenchError(f"{self.name} hung and was killed after {units.duration(self._hung_after_s)}")
        if code != 0:
            ending = f"exited with {code}" if code and code > 0 else f"was killed by signal {-(code or 0)}"
            raise BenchError(f"{self.name} {ending}: {last_lines(text or said_elsewhere, 2) or 'it printed nothing'}")
        return text

    def _reap(self) -> None:
        self.wall_s = time.monotonic() - self._started
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_S)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        self.major_faults = after.ru_majflt - before.ru_majflt


def _until_readable(descriptors: list[int], timeout_s: float) -> list[int]:
    return select.select(descriptors, [], [], timeout_s)[0]


def run_together(
    processes: Sequence[Process],
    wait: Callable[[list[int], float], list[int]] = _until_readable,
    on_end: Callable[[Process], None] = lambda _process: None,
) -> None:
    """Sleep in `wait` until all have ended. If it raises, they are killed."""
    waiting: list[Process] = []
    try:
        for process in processes:
            process.start()
            waiting.append(process)
        while waiting:
            timeout_s = max(min(process.time_left_s for process in waiting), 0)
            readable = wait([process.fileno() for process in waiting], timeout_s)
            for process in [process for process in waiting if process.has_ended(process.fileno() in readable)]:
                waiting.remove(process)
                process.kill()
                on_end(process)
    finally:
        for process in waiting:
            process.kill()
