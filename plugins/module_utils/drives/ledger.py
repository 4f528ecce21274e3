"""How we left each drive that we wrote to. It shows data that has come since, even without a signature."""

from __future__ import annotations

import json
from pathlib import Path

from ..files import read_json, write_json
from ..shapes import Drive
from .sysfs import identity

LEDGER_FORMAT = 1
WRITING = "writing"  # Our own random data may be anywhere on it.
ZEROED = "zeroed"  # We left both ends zero.


class Ledger:
    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "drives.json"

    def state(self, drive: Drive) -> str | None:
        return self._states().get(json.dumps(identity(drive)))

    def note(self, drive: Drive, state: str) -> None:
        states = {**self._states(), json.dumps(identity(drive)): state}
        write_json(self._path, {"format": LEDGER_FORMAT, "drives": states})

    def _states(self) -> dict[str, str]:
        return dict((read_json(self._path, LEDGER_FORMAT) or {}).get("drives", {}))
