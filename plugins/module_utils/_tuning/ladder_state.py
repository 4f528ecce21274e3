"""Remember the tuning that a host was last given outside a ladder, so that it can return to it even if the ladder is
killed.
"""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from .._common.files import read_json, write_json
from .._host.system import System
from .editor import Editor

OWN, RUNG = "own", "ladder_rung"
END = "@end"  # In place of a rung's name.
STOPPED_FILE, RETURNING_FILE = "ladder-stopped", "ladder-returning.json"
RETURNING_S = 1800  # After this long, a playbook that began to return the host is taken for dead.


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
        f"This host has the settings of the ladder's step {rung}. "
        "Run stop.yml to restore its usual tuning, or ladder.yml with the same nvmefleet_run_id to continue."
    )


def stop_ladder(state_dir: Path) -> None:
    """Keep any ladder from going on to its next step. Its playbook may be between two of them."""
    (state_dir / STOPPED_FILE).touch()


def ladder_is_stopped(state_dir: Path) -> bool:
    return (state_dir / STOPPED_FILE).exists()


def has_returned(state_dir: Path) -> bool:
    return (state_dir / RETURNING_FILE).exists()


def forget_stop(state_dir: Path) -> None:
    """A new call begins, which an earlier stop was not meant for."""
    for name in (STOPPED_FILE, RETURNING_FILE):
        (state_dir / name).unlink(missing_ok=True)


def why_not_to_tune(state_dir: Path, rung: str | None, caller: str) -> str:
    """Why a tuning task of a ladder must leave the host as it is, if it must.

    Both the ladder's playbook and stop.yml return a host to its own tuning. Only the first does, or both would
    reboot it.
    """
    if rung != END:
        return "The ladder was stopped by stop.yml." if rung and ladder_is_stopped(state_dir) else ""
    first = read_json(state_dir / RETURNING_FILE)
    if first and first["caller"] != caller and time.time() < first["at"] + RETURNING_S:
        return (
            "Another playbook is restoring this host's usual tuning. "
            f"If that playbook has died, run stop.yml again in {RETURNING_S // 60} minutes, or tune.yml now."
        )
    write_json(state_dir / RETURNING_FILE, {"caller": caller, "at": time.time()})
    return ""


def boot_is_tuned(system: System, state_dir: Path) -> bool:
    own = Editor(system, state_dir, check=True).notes.get(OWN, {})
    return any(own.get(name) for name in ("rcu_nocbs", "poll_queues", "boot_args"))
