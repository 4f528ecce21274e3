"""How we left each drive that we wrote to. It shows data that has come since, even without a signature."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .._common.files import read_json, write_json
from .._model.drive import Drive
from .sysfs import identity

LEDGER_FORMAT = 1
WRITING = "writing"  # Its ends hold zeros, or our random data.
ZEROED = "zeroed"  # We left both ends zero.
SHARED = "shared"  # Someone else opened it while we were writing, so what it holds may be theirs.


class Ledger:
    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "drives.json"

    def ends(self, drive: Drive) -> str | None:
        return self.entry(drive).get("ends")

    def entry(self, drive: Drive) -> dict[str, Any]:
        """What is noted for the drive.

        `stage` and `run_id` are of its last preconditioning; `method`, `random_drive_writes` and `bytes_written` say
        what a later run may reuse.
        """
        return self._entries().get(_key(drive), {})

    def forget_preconditioning(self, drive: Drive) -> None:
        if self.entry(drive).get("stage") is not None:
            self.note(drive, stage=None, method="")

    def note(self, drive: Drive, **facts: object) -> None:
        if drive["kind"] == "file":  # It does not outlive its run.
            return
        entries = self._entries()
        entries[_key(drive)] = {**entries.get(_key(drive), {}), **facts}
        write_json(self._path, {"format": LEDGER_FORMAT, "drives": entries})

    def _entries(self) -> dict[str, dict[str, Any]]:
        return dict((read_json(self._path, LEDGER_FORMAT) or {}).get("drives", {}))


def _key(drive: Drive) -> str:
    return json.dumps(identity(drive))
