"""Remember the tuning that a host was last given outside a ladder, so that it can return to it even if the ladder is
killed.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .._host.system import System
from .editor import Editor

OWN, RUNG = "own", "ladder_rung"
END = "@end"  # In place of a rung's name.


def to_apply(editor: Editor, given: dict[str, Any], rung: str | None) -> dict[str, Any]:
    """Note the given settings, and return those to apply.

    At a ladder's end, `given` has the values that undo each setting, and the host's own replace them.
    """
    own, on_rung = editor.notes.get(OWN, {}), editor.notes.pop(RUNG, {})
    on_rung = {
        name: each for name, each in {**on_rung, **dict.fromkeys(given, rung)}.items() if each not in (None, END)
    }
    if on_rung:
        editor.notes[RUNG] = on_rung
    if rung is None:
        editor.notes[OWN] = {**own, **given}
    editor.save()
    return {name: own.get(name, undone) for name, undone in given.items()} if rung == END else given


def rung_left_on(system: System, state_dir: Path) -> str:
    return str(min(Editor(system, state_dir, check=True).notes.get(RUNG, {}).values(), default=""))


def rung_warning(rung: str) -> str:
    return (
        f"This host has the settings of the ladder's rung {rung}. "
        "ladder.yml with that run's id goes on and puts its own back; tune.yml and restore.yml replace them."
    )


def boot_is_tuned(system: System, state_dir: Path) -> bool:
    own = Editor(system, state_dir, check=True).notes.get(OWN, {})
    return any(own.get(name) for name in ("rcu_nocbs", "poll_queues", "boot_args"))
