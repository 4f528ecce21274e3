"""Run the benchmarks, or those that are named, and print the table of docs/performance.md."""

from __future__ import annotations

import multiprocessing
import sys
import tempfile
from pathlib import Path

import busy_host
import controller
import history
import hundred_hosts
import page
import points
import progress
import reporting
import steady_state

PARTS = {
    part.__name__: part.measure
    for part in (points, busy_host, steady_state, controller, hundred_hosts, progress, reporting, history, page)
}


def run(name: str) -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:  # /tmp may be in memory.
        for line in PARTS[name](Path(folder)):
            print(f"| {line.what} | {line.found} | {line.target} | {'yes' if line.holds else 'no'} |", flush=True)


if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    print("| What | Found | Target | Holds |\n|---|---|---|---|", flush=True)
    for name in sys.argv[1:] or PARTS:
        # A process for each, because a command's peak memory starts from that of the process which starts it.
        part = multiprocessing.get_context("fork").Process(target=run, args=[name])
        part.start()
        part.join()
        if part.exitcode:
            sys.exit(part.exitcode)
