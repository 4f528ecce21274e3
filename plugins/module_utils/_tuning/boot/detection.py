"""Which boot loader a host has."""

from __future__ import annotations

from contextlib import suppress

from ..._common.errors import BenchError
from ..._model.setting_state import UnsupportedError
from ..editor import Editor
from . import backups
from .boot_loader import SETTING, BootLoader
from .efi import loader_variable
from .grub_drop_in import GrubDropIn
from .grubby import Grubby
from .systemd_boot import SystemdBoot


def find_boot_loader(editor: Editor) -> BootLoader:
    """The loader that booted the host, whatever else is installed. Raises UnsupportedError with the reason."""
    system = editor.system
    booted_by = loader_variable(system, "LoaderInfo")  # GRUB sets it only from 2.12.
    if loader_variable(system, "StubInfo"):
        raise UnsupportedError("the host boots a unified kernel image, which has its arguments and initramfs built in")
    if booted_by and not booted_by.startswith(("systemd-boot", "GRUB")):
        raise UnsupportedError(f"the host boots with {booted_by}, and only GRUB and systemd-boot are supported")
    if booted_by.startswith("systemd-boot") or system.which("grubby"):
        loader = SystemdBoot(editor) if booted_by.startswith("systemd-boot") else Grubby(editor)
        loader.check_supported()
        return loader
    if _has_grub(editor):
        return GrubDropIn(editor)
    raise UnsupportedError("the host has no supported boot loader: GRUB with grub-mkconfig or grubby, or systemd-boot")


def supported_boot_loader(editor: Editor) -> BootLoader | None:
    with suppress(UnsupportedError):
        return find_boot_loader(editor)
    return None


def restore_other_loaders(editor: Editor, in_use: BootLoader | None) -> None:
    """Undo what we wrote for loaders that the host does not boot with, or that we can no longer tune."""
    for kind in (SystemdBoot, Grubby):
        loader = kind(editor)
        if loader.has_changes and not isinstance(in_use, kind):
            try:
                loader.configure([])
            except UnsupportedError as error:
                raise BenchError(
                    f"the boot arguments that nvmefleet added cannot be removed, because {error}"
                ) from error
    has_drop_in = editor.system.exists(GrubDropIn.DROP_IN) or GrubDropIn.DROP_IN in editor.originals.get(SETTING, {})
    if not has_drop_in or isinstance(in_use, GrubDropIn):
        return
    if _has_grub(editor):
        GrubDropIn(editor).configure([])
        return
    editor.put_file(SETTING, GrubDropIn.DROP_IN, None)  # GRUB has been removed, so nothing can be generated.
    if not editor.check:
        backups.put_back(editor, SETTING, GrubDropIn.CONFIG)
    editor.notes.pop(SETTING, None)
    backups.discard(editor, SETTING)


def _has_grub(editor: Editor) -> bool:
    return bool(editor.system.which("grub-mkconfig")) and editor.system.exists(GrubDropIn.CONFIG)
