"""One tuning task on a host: the checks before it, its changes, and what it notes for the next boot."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Iterator, Literal, NamedTuple

from .._host.store import Store
from .._host.system import System
from .._model.setting_state import FAILED, Outcome
from .._spdk.recovery import holds_resources, recover
from .._tuning.boot.kernel import tune_kernel
from .._tuning.boot.reboot import RebootProof, check_bootable
from .._tuning.editor import Editor, editing
from .._tuning.hybrid import undo_hybrid
from .._tuning.ladder_state import to_apply
from .._tuning.runtime import tune_runtime
from .._tuning.swap import make_swap, remove_swap

BootPhase = Literal["configure", "undo", "before_reboot", "after_reboot"]


class Tuned(NamedTuple):
    settings: list[Outcome]
    editor: Editor  # With the changes and the warnings.
    has_recovered: bool  # What a dead SPDK run held was given back first.


def failed(settings: list[Outcome]) -> list[Outcome]:
    return [each for each in settings if each["state"] == FAILED]


class HostTuning:
    def __init__(self, system: System, store: Store, check: bool, rung: str | None) -> None:
        """Raises if a run is using the host."""
        store.refuse_if_busy()
        self._system = system
        self._state_dir = store.folder
        self._check = check
        self._rung = rung
        must_recover = not check and holds_resources(system, store)
        self._unreturned = recover(system, store) if must_recover else []
        self._has_recovered = must_recover and not self._unreturned

    def tune_boot(self, kernel: dict[str, Any], phase: BootPhase) -> Tuned:
        proof, proves = RebootProof(self._system, self._state_dir), phase in ("configure", "after_reboot")
        if proves:
            proof.check_drives_are_back()
        with self._editing() as editor:
            settings = tune_kernel(editor, **to_apply(editor, kernel, self._rung))
            if phase == "before_reboot":
                check_bootable(editor)
        if not (failed(settings) or self._check):
            if phase == "before_reboot":
                proof.expect()
            elif proves:
                proof.settle(phase == "after_reboot")
        return Tuned(settings, editor, self._has_recovered)

    def tune_running_system(self, runtime: dict[str, Any], swap: dict[str, Any] | None) -> Tuned:
        """Our swap comes on before other swap goes off, and goes off after that is back. An empty `swap` removes it."""
        with self._editing() as editor:
            wanted = to_apply(editor, runtime, self._rung)
            settings = make_swap(editor, **swap) if swap else []
            if not failed(settings):
                settings += tune_runtime(editor, wanted)
            if (
                swap == {}
            ):  # This is the last step of restoring, so all else is back before a lost drive fails the host.
                settings += remove_swap(editor) + self._unreturned
        return Tuned(settings, editor, self._has_recovered)

    @contextmanager
    def _editing(self) -> Iterator[Editor]:
        with editing(self._system, self._state_dir, self._check) as editor:
            undo_hybrid(editor)
            yield editor
