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
from typing import IO, Callable, Iterable, List, Mapping, Sequence, cast

from . import units
from .errors import BenchError, NoAnswerError
from .strings import last_lines

PR_SET_PDEATHSIG = 1
GRACE_S = 120  # Longer than the kernel's own time-out and reset for an NVMe command.
ENDING_S = 10  # For a process that is asked to end, and has its figures to print.
MOST_PRINTED_BYTES = 2**22

Sleep = Callable[[List[int], float], List[int]]  # As select(), for descriptors to read.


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
        self.started_at = self.wall_s = self.cpu_s = 0.0  # The first is a time.monotonic().
        self.major_faults = 0
        self._command = command
        self._descriptors = descriptors
        self._environment = {**os.environ, "LC_ALL": "C", **(environment or {})}
        self._printed = b""
        self._hung_after_s = 0.0
        self._asked_to_end = False

    def start(self) -> None:
        self.started_at = self._looked_at = time.monotonic()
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
        return min(self.started_at + self.limit_s, next_look) - time.monotonic()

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
        if self._looked_at - self.started_at >= self.limit_s or self._progress == before:
            self._hung_after_s = self._looked_at - self.started_at
        return bool(self._hung_after_s)

    def ask_to_end(self) -> None:
        self._asked_to_end = True
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGTERM)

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
            raise NoAnswerError(f"{self.name} hung and was killed after {units.duration(self._hung_after_s)}")
        if code != 0 and not self._asked_to_end:
            ending = f"exited with {code}" if code and code > 0 else f"was killed by signal {-(code or 0)}"
            raise BenchError(f"{self.name} {ending}: {last_lines(text or said_elsewhere, 2) or 'it printed nothing'}")
        return text

    def _reap(self) -> None:
        self.wall_s = time.monotonic() - self.started_at
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_S)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        self.major_faults = after.ru_majflt - before.ru_majflt


def _until_readable(descriptors: list[int], timeout_s: float) -> list[int]:
    return select.select(descriptors, [], [], timeout_s)[0]


class ProcessGroup:
    """Processes that run side by side. Those that still run at the end of its `with` block are killed."""

    def __init__(self) -> None:
        self.running: list[Process] = []

    def __enter__(self) -> ProcessGroup:
        return self

    def __exit__(self, *_error: object) -> None:
        self._kill(list(self.running))

    def start(self, process: Process) -> None:
        process.start()
        self.running.append(process)

    def wait(self, sleep: Sleep = _until_readable, timeout_s: float = math.inf) -> None:
        """Sleep once, until a process prints or ends or the watchdog is due. Those that ended leave `running`."""
        timeout_s = max(min(timeout_s, *(process.time_left_s for process in self.running)), 0)
        readable = sleep([process.fileno() for process in self.running], timeout_s)
        self._kill([process for process in self.running if process.has_ended(process.fileno() in readable)])

    def end(self, processes: Iterable[Process]) -> None:
        """End some of the processes early, and give them the time to print their figures."""
        ending, deadline = set(processes).intersection(self.running), time.monotonic() + ENDING_S
        for process in ending:
            process.ask_to_end()
        while ending.intersection(self.running) and time.monotonic() < deadline:
            self.wait(timeout_s=deadline - time.monotonic())
        self._kill(ending.intersection(self.running))

    def _kill(self, processes: Iterable[Process]) -> None:
        for process in processes:
            self.running.remove(process)
            process.kill()


def run_together(processes: Sequence[Process]) -> None:
    with ProcessGroup() as group:
        for process in processes:
            group.start(process)
        while group.running:
            group.wait()
