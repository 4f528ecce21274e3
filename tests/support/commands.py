"""Running a program, and waiting for a condition."""

import subprocess
import time


def sh(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True, **options).stdout


def until(condition):
    deadline = time.monotonic() + 240  # Only against a hang: a busy machine is slow.
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
