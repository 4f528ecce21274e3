"""A trial boot: the host starts a new configuration once, and only a boot that is proven becomes permanent.

    staged -> armed -> running -> confirmed, and then written like any other configuration
                          `-> fell back

Until then the default entry, its initramfs and their sources in /etc stay, so falling back needs no undoing.
"""

from __future__ import annotations

import copy
import secrets
from os.path import basename
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from ..._common import files, units
from ..._common.errors import BenchError, describe
from ..._model.setting_state import UnsupportedError
from ..editor import Editor
from . import backups, cmdline, fallback_timers, initramfs
from .boot_config import BootConfig
from .boot_loader import BootLoader
from .boot_settings import POLL_KEY
from .detection import supported_boot_loader
from .grub_menu import TRIAL_ID, Entry
from .one_time_entry import OneTimeEntry, TrialEntry, one_time_entry_of

TRIAL_FORMAT = 1
IMAGE, TIMER_IMAGE = f"{TRIAL_ID}.img", f"{TRIAL_ID}-timer.img"
UNKNOWN_LOADER = "nvmefleet does not support this boot loader"
CONFIRMING_S = 60  # For the controller's call, on a host that came back at the last moment.
ARMED_FOR_S = 600  # If the controller dies before the reboot, a later reboot by someone else must be an ordinary one.
REJECTED_AFTER_S = 20  # So that the controller still hears why.


class TrialRequest(NamedTuple):
    is_wanted: bool = False
    will_reboot: bool = False
    timeout_s: int = 0
    host: str = "This host"
    is_about_to_reboot: bool = False
    was_awaited: bool = False  # The controller has just waited for this host to reboot.


class _Stored(TypedDict):
    format: int
    state: Literal["staged", "armed", "rejected"]
    id: str
    boot_id: str  # Of the boot in which it was staged.
    asked: list[object]
    config: list[Any]
    basis: list[Any]  # The default entry and its initramfs, when it was staged.
    entry: list[Any]
    kernel: str
    replaced_initrd: str  # As the entry spells it. Empty if the initramfs stays as it is.
    more_arguments: list[str]
    notes: dict[str, Any]  # The settings' notes from before.
    limit_s: int
    panic_s: str  # The kernel's own value, which the trial's arguments override.


def check_trial_is_safe(loader: BootLoader | None) -> None:
    """Raise UnsupportedError with the reason if it is not."""
    if not loader:
        raise UnsupportedError(UNKNOWN_LOADER)
    if not loader.system.has_systemd:
        raise UnsupportedError("without systemd, nothing would end a boot that hangs")
    if "--" in loader.system.read("/proc/cmdline").split():
        raise UnsupportedError("the command line passes arguments to init")
    one_time_entry_of(loader).check_is_safe()


def why_no_trial(editor: Editor) -> str:
    """For the plan. Empty if a trial is safe, or if the boot loader is one whose settings we leave alone."""
    try:
        if loader := supported_boot_loader(editor):
            check_trial_is_safe(loader)
    except (BenchError, OSError) as error:
        return describe(error)
    return ""


class TrialBoot:
    """The host's trial, if it has one. Under --check, nothing here changes it."""

    def __init__(self, editor: Editor, loader: BootLoader | None) -> None:
        self._editor, self._system, self._loader = editor, editor.system, loader
        self._path = editor.state_dir / "trial-boot.json"
        self._timed_out = editor.state_dir / "trial-boot-timed-out"
        self._stored: _Stored | None = files.read_json(self._path, TRIAL_FORMAT)
        self.failure_file = editor.state_dir / "fell-back.json"  # The user may delete it, so it holds nothing else.
        self._failure: dict[str, Any] = files.read_json(self.failure_file, TRIAL_FORMAT) or {}

    @property
    def is_running(self) -> bool:
        return bool(self._stored and _marker(self._stored) in self._system.read("/proc/cmdline").split())

    @property
    def is_staged(self) -> bool:
        return bool(self._stored and self._stored["boot_id"] == self._system.boot_id)

    @property
    def is_falling_back(self) -> bool:
        return bool(self._stored and self._stored["state"] == "rejected" and self.is_running)

    @property
    def config(self) -> BootConfig:
        return BootConfig(*self._stored["config"]) if self._stored else BootConfig(None, [])

    @property
    def failure(self) -> str:
        """Why the last trial failed, if it did."""
        return str(
            self._failure.get("reason", "the checks after the trial boot failed" if self.is_falling_back else "")
        )

    def is_of(self, asked: list[object]) -> bool:
        return bool(self._stored and self._stored["asked"] == asked)

    def has_failed(self, asked: list[object]) -> bool:
        return bool(self._failure.get("asked") == asked)

    def forget_failure(self) -> None:
        self._failure = {}
        if not self._editor.check:
            self.failure_file.unlink(missing_ok=True)

    def review(self, was_awaited: bool) -> bool:
        """Clear up after a trial that is over. True if the controller has waited for it, and it fell back.

        If no controller waited, the cause may only be that the controller died, so such a trial is tried again.
        """
        stored = self._stored
        if not stored or self.is_running or self.is_staged:
            return False
        if was_awaited and stored["state"] != "rejected":
            self._note_failure(stored, self._why_it_fell_back(stored))
        elif stored["state"] == "armed":
            self._editor.warnings.append("An earlier trial boot was never confirmed, so its settings were not kept.")
        self.drop()
        return was_awaited

    def stage(self, asked: list[object], config: BootConfig, notes: dict[str, Any]) -> bool:
        """Make all that the trial needs but its entry. False if that has been done, and is still good."""
        loader = self._usable_loader()
        kernel = loader.default_kernel() or ""
        if self._stored and self.is_staged and (self.config, self._stored["basis"]) == (config, self._basis(kernel)):
            return False
        notes = self._stored["notes"] if self._stored and not self.is_running else notes
        self.drop()
        if self._editor.check:
            return True
        entry, draft = loader.preview(config.arguments), self._editor.state_dir / IMAGE
        self._stored = _Stored(
            format=TRIAL_FORMAT, state="staged", id=secrets.token_hex(4), boot_id=self._system.boot_id,
            asked=asked, config=list(config), basis=[], entry=list(entry), kernel=kernel, replaced_initrd="",
            more_arguments=[], notes=copy.deepcopy(notes), limit_s=0, panic_s=self._system.read(fallback_timers.PANIC),
        )  # fmt: skip
        self._save()  # Without a basis, it is only there to be cleared up.
        try:
            if initramfs.is_stale(self._editor, config.poll_option, kernel):
                self._stored["replaced_initrd"] = _initrd_of(entry, kernel)
                if not initramfs.build_for_trial(self._editor, config.poll_option, kernel, draft):
                    # The module is loaded from the root filesystem, which does not have the option yet.
                    self._stored["more_arguments"] = [f"{POLL_KEY}={config.poll_option or 0}"]
                files.copy(draft, self._image(IMAGE), 0o600)
        except BaseException:
            self.drop()
            raise
        finally:
            draft.unlink(missing_ok=True)
        self._stored["basis"] = self._basis(kernel)
        self._editor.changing("a trial boot", None, " ".join(entry.arguments))
        self._save()
        return True

    def arm(self, timeout_s: int) -> None:
        """Have the next boot be the trial. Call it just before the reboot."""
        stored, one_time = self._stored, self._one_time_entry()
        if not stored or self._editor.check:
            return
        limit_s = timeout_s + CONFIRMING_S
        stored.update({"state": "armed", "limit_s": limit_s})
        self._save()
        self._timed_out.unlink(missing_ok=True)
        files.write_bytes(self._image(TIMER_IMAGE), fallback_timers.initramfs_timer(limit_s), 0o600)
        fallback_timers.install_timer(self._system, _marker(stored), limit_s, self._timed_out)
        fallback_timers.run_later(self._system, ARMED_FOR_S, one_time.clear_command)
        arguments = [_marker(stored), *stored["more_arguments"]]
        replaced = {stored["replaced_initrd"]: IMAGE} if stored["replaced_initrd"] else {}
        arguments += fallback_timers.fallback_arguments(limit_s)
        one_time.install(TrialEntry(Entry(*stored["entry"]), arguments, TIMER_IMAGE, replaced))
        self._editor.changing("the next boot", "the default entry", "the trial, once")

    def confirm(self) -> dict[str, Path]:
        """Keep the running trial from falling back. Returns the initramfs that it has proven, by its kernel."""
        stored, proven = self._stored, self._editor.state_dir / IMAGE
        if not stored:
            return {}
        is_current = stored["replaced_initrd"] and stored["basis"][-1] == self._basis(stored["kernel"])[-1]
        if not self._editor.check:
            self._stop_timers(stored)
            if is_current and self._image(IMAGE).exists():  # /boot may not have room for it twice.
                files.copy(self._image(IMAGE), proven, 0o600)
                self._image(IMAGE).unlink()
        return {stored["kernel"]: proven} if is_current and (self._editor.check or proven.exists()) else {}

    def reject(self, reason: str) -> None:
        """End a running trial that failed its proof. The host reboots into its default entry."""
        if not self._stored:
            return
        self._note_failure(self._stored, reason)
        if not self._editor.check:
            self._stored["state"] = "rejected"
            self._save()
            fallback_timers.run_later(self._system, REJECTED_AFTER_S, ["systemctl", "reboot"])

    def drop(self) -> None:
        """Remove the trial and all its files."""
        if self._stored:
            self._editor.changing("a trial boot", self._stored["state"], None)
            self._clear_up()
            if not self._editor.check:
                self._path.unlink()
            self._stored = None

    def _clear_up(self) -> None:
        stored, editor = self._stored, self._editor
        if not stored:
            return
        if not self.is_running:  # The running kernel has nothing of the trial's.
            for name, note in stored["notes"].items():
                editor.notes.pop(name, None)
                if note:  # A reboot that fell back has not used up the one that each wanted value gets.
                    is_this_boot = note["asked_in_boot"] == self._system.boot_id
                    editor.notes[name] = {**note, "asked_in_boot": note["asked_in_boot"] if is_this_boot else None}
            editor.save()
        if not editor.check:
            self._stop_timers(stored)
            fallback_timers.cancel_later(self._system)
            if self._loader:
                self._one_time_entry().remove()
                for name in (IMAGE, TIMER_IMAGE):
                    self._image(name).unlink(missing_ok=True)
            for path in (self._timed_out, editor.state_dir / IMAGE):
                path.unlink(missing_ok=True)

    def _stop_timers(self, stored: _Stored) -> None:
        fallback_timers.remove_timer(self._system, self.is_running)
        if self.is_running and self._system.read_int(fallback_timers.PANIC) == fallback_timers.PANIC_S:
            own = [each.partition("=")[2] for each in cmdline.with_keys(cmdline.running(self._system), {"panic"})]
            self._system.write(fallback_timers.PANIC, [stored["panic_s"], *own][-1])

    def _note_failure(self, stored: _Stored, reason: str) -> None:
        self._failure = {"format": TRIAL_FORMAT, "asked": stored["asked"], "reason": reason}
        if not self._editor.check:
            files.write_json(self.failure_file, self._failure)

    def _why_it_fell_back(self, stored: _Stored) -> str:
        if stored["state"] == "staged":
            return "it was rebooted before the trial's entry had been set"
        if self._loader and self._one_time_entry().is_set:
            return "the boot loader did not take the one-time entry, and may use another configuration"
        if self._timed_out.exists():
            return (
                f"it started, but the controller did not reach it within {units.duration(stored['limit_s'])}. "
                "`journalctl --boot=-1` may say why its network or SSH did not come up"
            )
        return (
            "it never finished booting. The kernel panicked, the initramfs failed or hung, the root filesystem was not "
            "found, or someone reset the host. The console has the cause"
        )

    def _basis(self, kernel: str) -> list[Any]:
        entry, image = self._usable_loader().default_entry(), initramfs.image_of(self._system, kernel)
        return [entry.images, entry.arguments, backups.digest(self._system.path(image)) if image else None]

    def _usable_loader(self) -> BootLoader:
        if not self._loader:
            raise UnsupportedError(UNKNOWN_LOADER)
        return self._loader

    def _one_time_entry(self) -> OneTimeEntry:
        return one_time_entry_of(self._usable_loader())

    def _image(self, name: str) -> Path:
        return self._system.path(f"{self._one_time_entry().image_folder}/{name}")

    def _save(self) -> None:
        if not self._editor.check:
            files.write_json(self._path, self._stored)


def _marker(stored: _Stored) -> str:
    return f"{cmdline.TRIAL_KEY}={stored['id']}"


def _initrd_of(entry: Entry, kernel: str) -> str:
    """Which of the entry's images is this kernel's initramfs, and not microcode or an overlay."""
    for name in entry.images[1:]:
        if basename(name) in (f"initrd.img-{kernel}", f"initramfs-{kernel}.img") or name.endswith(f"/{kernel}/initrd"):
            return name
    raise UnsupportedError("the default entry does not name its initramfs by the kernel's version")
