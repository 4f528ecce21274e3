"""Write the boot settings, and say where each stands."""

from __future__ import annotations

from contextlib import suppress
from typing import Callable, NamedTuple

from ..._common.errors import BenchError, describe
from ..._drives.sysfs import POLL_QUEUES
from ..._host.system import System
from ..._model.setting_state import ACTIVE, FAILED, PENDING_REBOOT, UNSUPPORTED, Outcome, UnsupportedError, outcome
from ..editor import Editor
from . import cmdline
from .boot_config import SETTINGS, BootConfig, note_as_booted, return_to_what_has_booted, write_config, written_config
from .boot_loader import BootLoader
from .boot_settings import (
    POLL_KEY,
    BootSetting,
    boot_args_setting,
    most_poll_queues,
    poll_queues_setting,
    rcu_nocbs_setting,
    starved_controllers,
)
from .detection import find_boot_loader
from .initramfs import drop_fallbacks, kernels_that_may_boot, options_would_be_ignored
from .trial_boot import TrialBoot, TrialRequest, check_trial_is_safe

NO_TRIAL = TrialRequest()
NO_FALLBACK = "{host} reboots without a trial boot, and cannot fall back by itself: {reason}."
NOT_WRITTEN = (
    "The boot settings of {host} were not written, because a trial boot has failed there or is still waiting. "
    "Set kernel_tuning_reboot to true to try them, or kernel_tuning_trial_boot to false to write them untried."
)


class Wanted(NamedTuple):
    asked: list[object]  # The user's variables, by which a trial is known again.
    settings: dict[str, BootSetting]
    unsupported: list[Outcome]
    config: BootConfig


def tune_kernel(
    editor: Editor, rcu_nocbs: bool, poll_queues: int, boot_args: list[str], request: TrialRequest = NO_TRIAL
) -> list[Outcome]:
    """Write the settings or, if a trial boot is to come first, stage that. In a trial boot, judge it."""
    asked_for = {"rcu_nocbs": rcu_nocbs, "poll_queues": poll_queues, "boot_args": " ".join(boot_args)}
    try:
        loader = find_boot_loader(editor)
    except UnsupportedError as error:
        if any(asked_for.values()):
            return [outcome(name, asked, UNSUPPORTED, str(error)) for name, asked in asked_for.items() if asked]
        loader = None  # Restoring goes on without one.
    wanted, trial = _wanted(editor.system, loader, rcu_nocbs, poll_queues, boot_args), TrialBoot(editor, loader)
    try:
        has_just_fallen_back = trial.review(request.was_awaited)
        if has_just_fallen_back or trial.is_falling_back or (request.is_wanted and trial.has_failed(wanted.asked)):
            outcomes = [_fell_back(trial)]
        elif trial.is_running and trial.is_of(wanted.asked):
            outcomes = _prove(editor, loader, trial, wanted)
        else:
            outcomes = _prepare(editor, loader, trial, wanted, request)
    except (BenchError, OSError) as error:
        outcomes = [outcome("boot_configuration", "written", FAILED, describe(error))]
    return [*wanted.unsupported, *outcomes]


def _prepare(
    editor: Editor, loader: BootLoader | None, trial: TrialBoot, wanted: Wanted, request: TrialRequest
) -> list[Outcome]:
    """Going back to stock settings takes no trial, since the host has booted with those."""
    is_in_doubt = trial.is_staged or bool(trial.failure)
    if not (trial.is_staged and trial.is_of(wanted.asked)):
        trial.drop()
    foreseen = _judged(editor.scratch_copy(), wanted)
    needs_reboot = any(each["state"] == PENDING_REBOOT for each in foreseen)
    for argument in wanted.settings["poll_queues"].arguments if needs_reboot and request.will_reboot else ():
        if starved := starved_controllers(editor.system, int(argument.partition("=")[2])):
            editor.warnings.append(f"{request.host}: {starved}.")  # The settings are shown only after the reboot.
    # If configuring found no way to a trial and wrote the settings, that decision stands.
    is_decided = request.is_about_to_reboot and not trial.is_staged and written_config(editor) == wanted.config
    if needs_reboot and request.is_wanted and not (wanted.config.is_stock or is_decided):
        try:
            if request.will_reboot:
                _stage(editor, loader, trial, wanted)
                return _judged(editor, wanted)
            if is_in_doubt:
                editor.warnings.append(NOT_WRITTEN.format(host=request.host))
                return foreseen
        except UnsupportedError as error:
            editor.warnings.append(NO_FALLBACK.format(host=request.host, reason=error))
    trial.drop()
    write_config(editor, loader, wanted.config, {})
    drop_fallbacks(editor)
    return _judged(editor, wanted)


def _stage(editor: Editor, loader: BootLoader | None, trial: TrialBoot, wanted: Wanted) -> None:
    """A run that was not allowed to reboot may have written its settings. They make way until they are proven."""
    check_trial_is_safe(loader)
    if return_to_what_has_booted(editor, loader):
        check_trial_is_safe(loader)  # An older grub.cfg may be back.
    notes = {name: editor.notes.get(name) for name in SETTINGS}
    if trial.stage(wanted.asked, wanted.config, notes) and editor.check:
        write_config(editor, loader, wanted.config, {})  # For --diff.


def _prove(editor: Editor, loader: BootLoader | None, trial: TrialBoot, wanted: Wanted) -> list[Outcome]:
    """What becomes permanent is what was booted.

    The same variables can mean other arguments by now, as after nr_cpus. Those then wait for the next run.
    """
    wrong = [
        f"{name} was not in effect ({each.detail})" for name, each in wanted.settings.items() if not each.in_effect
    ]
    if wrong:
        trial.reject(" and ".join(wrong))
        return [_fell_back(trial)]
    write_config(editor, loader, trial.config, trial.confirm())
    note_as_booted(editor, trial.config)
    trial.drop()
    trial.forget_failure()
    drop_fallbacks(editor)
    return _judged(editor, wanted)


def _fell_back(trial: TrialBoot) -> Outcome:
    detail = (
        f"the host {'is falling' if trial.is_running else 'fell'} back to its old configuration, because "
        f"{trial.failure}. To try the same settings again, delete {trial.failure_file}"
    )
    return outcome("trial_boot", "proven", FAILED, detail)


def _wanted(
    system: System, loader: BootLoader | None, rcu_nocbs: bool, poll_queues: int, boot_args: list[str]
) -> Wanted:
    entries = loader.entries() if loader else []
    kernels = kernels_that_may_boot(system, loader.default_kernel() if loader else None)
    configured = [argument for entry in entries for argument in entry] if entries else cmdline.running(system)
    # The command line beats modprobe.d, so a value that is there already has to be replaced there.
    by_argument = options_would_be_ignored(system, kernels) or bool(cmdline.with_keys(configured, {POLL_KEY}))

    def poll_setting() -> BootSetting:
        return poll_queues_setting(system, poll_queues, most_poll_queues(system, [*configured, *boot_args]))

    def next_line() -> list[str]:
        if loader and not loader.editor.check:
            with suppress(BenchError, OSError):  # Writing the configuration will report it.
                return loader.preview(boot_args).arguments
        return entries[0]

    makers: dict[str, tuple[object, Callable[[], BootSetting]]] = {
        "rcu_nocbs": (rcu_nocbs, lambda: rcu_nocbs_setting(system)),
        "poll_queues": (poll_queues, poll_setting),
        "boot_args": (" ".join(boot_args), lambda: boot_args_setting(system, boot_args, next_line)),
    }
    outcomes, settings = [], {}
    for name, (asked, make) in makers.items():
        try:
            settings[name] = make() if asked else BootSetting([])
        except UnsupportedError as error:
            outcomes.append(outcome(name, asked, UNSUPPORTED, str(error)))
            settings[name] = BootSetting([])
    polling = settings["poll_queues"].arguments
    by_loader = [setting for name, setting in settings.items() if name != "poll_queues" or by_argument]
    option = int(polling[0].partition("=")[2]) if polling and not by_argument else None
    return Wanted(
        [rcu_nocbs, poll_queues, list(boot_args)],
        settings,
        outcomes,
        BootConfig(option, [word for setting in by_loader for word in setting.arguments]),
    )


def _judged(editor: Editor, wanted: Wanted) -> list[Outcome]:
    return [result for name, setting in wanted.settings.items() for result in _judge(editor, name, setting)]


def _judge(editor: Editor, name: str, setting: BootSetting) -> list[Outcome]:
    """Give a boot setting its state.

    One reboot is asked for each wanted value; if that did not help, the setting has failed.
    """
    system = editor.system
    note = editor.notes.get(name, {"arguments": [], "asked_in_boot": None, "lingering": []})
    showing = [*cmdline.running(system), f"{POLL_KEY}={system.read(POLL_QUEUES)}"]
    this_boot = note["asked_in_boot"] == system.boot_id
    earlier = [*note["arguments"], *(note["lingering"] if this_boot else [])]
    lingering = [
        argument for argument in dict.fromkeys(earlier) if argument in showing and argument not in setting.arguments
    ]
    if setting.in_effect and not lingering:
        state, asked_in_boot = ACTIVE, None
    elif this_boot or note["asked_in_boot"] is None or note["arguments"] != setting.arguments:
        state, asked_in_boot = PENDING_REBOOT, system.boot_id
    else:
        state, asked_in_boot = FAILED, note["asked_in_boot"]
    if state == ACTIVE and not setting.arguments:
        editor.notes.pop(name, None)
        return []
    editor.notes[name] = {"arguments": setting.arguments, "asked_in_boot": asked_in_boot, "lingering": lingering}
    detail = (
        f"the running kernel still has {' '.join(lingering)}" if setting.in_effect and lingering else setting.detail
    )
    if state == FAILED:
        detail = (
            f"not in effect after a reboot ({detail}). Does the host boot the configuration that nvmefleet changed?"
        )
    return [outcome(name, " ".join(setting.arguments) or "as it was", state, detail)]
