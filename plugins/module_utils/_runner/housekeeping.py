"""Keep the state folder from filling the host's disk."""

from __future__ import annotations

import shutil
import time

from .._common import units
from .._common.errors import BenchError
from .._host.store import Store
from .._model.plan import Plan

UNCOLLECTED_DAYS = 90
BYTES_A_STEP = 256 * 1024
SPARE_BYTES = 2**20


def prune(store: Store, keep: int, present: str) -> None:
    """Keep the newest runs. One whose results never reached a controller is their only copy, and stays far longer."""
    earlier = [run for run in store.runs() if run.folder.name != present]
    earlier.sort(key=lambda run: run.folder.stat().st_mtime, reverse=True)
    for run in earlier[keep:]:
        if run.collected.exists() or time.time() - run.folder.stat().st_mtime > UNCOLLECTED_DAYS * 86400:
            shutil.rmtree(run.folder)


def check_room(store: Store, plan: Plan | None = None) -> None:
    """Raise unless the state folder's disk has room for the plan's results or, without a plan, for anything at all."""
    steps = sum(len(step["drives"]) for step in plan["steps"]) if plan else 0
    needed_bytes, free_bytes = SPARE_BYTES + steps * BYTES_A_STEP, shutil.disk_usage(store.folder).free
    if free_bytes < needed_bytes:
        raise BenchError(
            f"the disk under {store.folder} is full: {units.size(free_bytes)} free, {units.size(needed_bytes)} needed. "
            "Make room, and run again with the same nvmefleet_run_id"
        )
