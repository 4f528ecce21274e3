"""The archive host, as a task that is delegated to it sees it. Folders travel in zip files."""

from __future__ import annotations

from pathlib import Path
from typing import Any


class ArchiveHost:
    def __init__(self, action: Any) -> None:
        self._action = action
        self._directory: str = action.inputs["fleet_report_archive_dir"]
        self._zip_file = str(action._connection._shell.join_path(action._make_tmp_path(), "runs.zip"))

    def place(self, name: str) -> str:
        return f"{self._action.inputs['fleet_report_archive_host']}:{self._directory.rstrip('/')}/{name}"

    def send(self, local: Path, **arguments: object) -> dict[str, Any]:
        self._action._transfer_file(str(local), self._zip_file)
        self._action._fixup_perms2([self._action._connection._shell.tmpdir, self._zip_file])
        return self._run(arguments)

    def fetch(self, local: Path, **arguments: object) -> dict[str, Any]:
        result = self._run(arguments)
        self._action._connection.fetch_file(self._zip_file, str(local))
        return result

    def _run(self, arguments: dict[str, object]) -> dict[str, Any]:
        return dict(
            self._action.run_module("host_archive", directory=self._directory, zip_file=self._zip_file, **arguments)
        )
