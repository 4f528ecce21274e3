"""Which boot loader a host has."""

from __future__ import annotations

from ..._host.system import System
from ..editor import Editor
from .boot_loader import BootLoader
from .grub_drop_in import GrubDropIn
from .grubby import Grubby


def find_boot_loader(editor: Editor) -> BootLoader | None:
    system: System = editor.system
    if system.which("grubby"):
        return Grubby(editor)
    if system.which("grub-mkconfig") and system.exists(GrubDropIn.CONFIG):
        return GrubDropIn(editor)
    return None
