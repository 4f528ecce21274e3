"""One tuning task on a host: the checks before it, its changes, and what it notes for the next boot."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Iterator, Literal, NamedTuple

from .._common.errors import BenchError
from .._host.store import Store
from .._host.system import System
from .._model.setting_state import FAILED, Outcome
from .._spdk.recovery import holds_resources, recover
from .._tuning.boot.detection import supported_boot_loader
from .._tuning.boot.kernel import NO_TRIAL, tune_kernel
from .._tuning.boot.reboot import RebootProof, check_bootable
from .._tuning.boot.trial_boot import TrialBoot, TrialRequest
from .._tuning.editor import Editor, editing
from .._tuning.hybrid import undo_hybrid
from .._tuning.ladder_state import to_apply
from .._tuning.runtime import tune_runtime
from .._tuning.swap import make_swap, remove_swap

BootPhase = Literal["configure", "undo", "before_reboot", "reboot", "after_reboot"]
BEFORE_A_REBOOT = ("before_reboot", "reboot")


class Tuned(NamedTuple):
    settings: list[Outcome]
    editor: Editor  # With the changes and the warnings.
    has_recovered: bool  # What a dead SPDK run held was given back first.
    has_trial: bool = False  # Our next reboot is a trial boot.
    is_put_off: bool = False  # Nothing was done, so that the controller can first say what will take long.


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

    def tune_boot(
        self, kernel: dict[str, Any], phase: BootPhase, trial: TrialRequest = NO_TRIAL, announce: bool = False
    ) -> Tuned:
        """With `announce`, work that takes minutes is not done. The editor of the result only names it."""
        proof, proves = RebootProof(self._system, self._state_dir), phase in ("configure", "after_reboot")
        trial = trial._replace(is_about_to_reboot=phase in BEFORE_A_REBOOT, was_awaited=phase == "after_reboot")
        if proves:
            self._check_drives_are_back(proof)
        with self._editing() as editor:
            wanted, rehearsal = to_apply(editor, kernel, self._rung), editor.scratch_copy()
            if announce and not failed(tune_kernel(rehearsal, **wanted, request=trial)) and rehearsal.slow_steps:
                editor.slow_steps = rehearsal.slow_steps
                return Tuned([], editor, self._has_recovered, is_put_off=True)
            settings = tune_kernel(editor, **wanted, request=trial)
            if phase in BEFORE_A_REBOOT:
                check_bootable(editor)
            staged = TrialBoot(editor, supported_boot_loader(editor))
            if phase == "undo" and not (self._rung or failed(settings)):  # This is restore.yml, and not a ladder's end.
                staged.forget_failure()
            if phase == "reboot" and staged.is_staged and not failed(settings):
                staged.arm(trial.timeout_s)
        if not (failed(settings) or self._check):
            if phase in BEFORE_A_REBOOT:
                proof.expect()
            elif proves:
                proof.settle(phase == "after_reboot")
        return Tuned(settings, editor, self._has_recovered, has_trial=staged.is_staged)

    def _check_drives_are_back(self, proof: RebootProof) -> None:
        """A trial boot that has lost a drive falls back."""
        try:
            proof.check_drives_are_back()
        except BenchError as error:
            trial = TrialBoot(Editor(self._system, self._state_dir, self._check), None)
            if not trial.is_running or trial.is_falling_back:
                raise
            trial.reject("a drive was missing after the trial boot")
            raise BenchError(f"{error} The host is falling back to its old configuration.") from error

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
