"""Hybrid polling is a switch on a drive's queue, which the runner holds for one point."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from .._host.system import System
from .._model.drive import Drive
from .editor import Editor, editing

SETTING = "hybrid_polling"


def delay_files(drive: Drive) -> list[str]:
    return [f"/sys/block/{disk}/queue/io_poll_delay" for disk in drive["queues"]]


def undo_hybrid(editor: Editor, names: list[str] | None = None) -> None:
    """Switch hybrid polling back. By default that is done on every drive, as is needed after a runner was killed."""
    saved = editor.originals.get(SETTING, {})
    for name in [name for name in saved if names is None or name in names]:
        if editor.changing(name, "0", saved[name]):
            with suppress(FileNotFoundError):
                editor.system.write(name, saved[name])
            del saved[name]
    if not saved:
        editor.forget(SETTING)


class HybridSwitch:
    def __init__(self, system: System, state_dir: Path, drive: Drive) -> None:
        self._system = system
        self._state_dir = state_dir
        self._names = delay_files(drive)
        self._on = False

    def set(self, on: bool) -> None:
        if on == self._on:
            return
        self._on = on
        with editing(self._system, self._state_dir, check=False) as editor:
            if not on:
                undo_hybrid(editor, self._names)
                return
            editor.remember(
                SETTING, {name: self._system.read(name) for name in self._names if self._system.exists(name)}
            )
            for name in self._names:
                self._system.write(name, "0")
