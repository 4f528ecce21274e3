"""For how long flash was idle before each point and round. Idle flash collects its garbage, and then writes faster."""

from __future__ import annotations

import time
from typing import Iterable

from .._common import units
from .._common.process import Process
from .._model.record import StepResult

HARMLESS_REST_S = 10
HAD_TO_WAIT = (
    f"the drive had to wait for over {HARMLESS_REST_S} s before some points or rounds. "
    "Flash recovers while idle, so the results may look too good"
)


class Rests:
    def __init__(self, earlier: Iterable[StepResult]) -> None:
        latest = max((result["finished"] or "" for result in earlier if result["status"] == "done"), default="")
        self._busy_until = time.monotonic() - units.seconds_since(latest) if latest else None

    def before(self, ended: Process) -> float | None:
        """The rest that came before this process. None if it is the run's first on the drive."""
        idle_since, self._busy_until = self._busy_until, ended.started_at + ended.wall_s
        return None if idle_since is None else round(max(ended.started_at - idle_since, 0), 1)

    def was_busy_until_now(self) -> None:
        self._busy_until = time.monotonic()
