"""How we left each drive that we wrote to. It shows data that has come since, even without a signature."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..files import read_json, write_json
from ..shapes import Drive
from .sysfs import identity

LEDGER_FORMAT = 1
WRITING = "writing"  # Its ends hold zeros, or our random data.
ZEROED = "zeroed"  # We left both ends zero.
SHARED = "shared"  # Someone else opened it while we were writing, so what it holds may be theirs.


class Ledger:
    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "drives.json"

    def ends(self, drive: Drive) -> str | None:
        return self._entries().get(_key(drive), {}).get("ends")

    def is_filled(self, drive: Drive) -> bool:
        """Whether our preconditioning is the last thing known to have happened to all of it."""
        return bool(self._entries().get(_key(drive), {}).get("filled"))

    def note(self, drive: Drive, **facts: object) -> None:
        entries = self._entries()
        entries[_key(drive)] = {**entries.get(_key(drive), {}), **facts}
        write_json(self._path, {"format": LEDGER_FORMAT, "drives": entries})

    def _entries(self) -> dict[str, dict[str, Any]]:
        return dict((read_json(self._path, LEDGER_FORMAT) or {}).get("drives", {}))


def _key(drive: Drive) -> str:
    return json.dumps(identity(drive))
