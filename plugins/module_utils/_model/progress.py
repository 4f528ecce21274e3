"""How far a host's run is. The runner says so between points, to the controller and to status.yml."""

from __future__ import annotations

from typing import TypedDict

GLANCE_FILE, RUNNER_FILE, PROGRESS_FILE = "glanced", "runner.pid", "progress.json"  # In the state folder.
MOST_FAILURES = 24


class Progress(TypedDict):
    run_id: str
    steps: list[str]  # Those that are running. Empty before the first, and at the end.
    done: int  # Steps with a result, over all drives.
    left: int
    remaining_s: float
    next_s: float  # The runner says more within this time, unless it is dead or stuck.
    failures: list[str]
    has_ended: bool
    cut_short: str  # Why it has ended before its last step, if it has.
    uptime_s: float  # The host's, when this was written.
    process: str  # The runner's boot and start time, which tell it from a later process with its id.


def process_mark(boot_id: str, stat: str) -> str:
    """From /proc/<pid>/stat. Empty if there is no such process, or it has exited."""
    fields = stat.rpartition(") ")[2].split()
    return f"{boot_id.strip()} {fields[19]}" if len(fields) > 19 and fields[0] != "Z" else ""
