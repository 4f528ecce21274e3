"""Boot arguments on the RHEL family."""

from __future__ import annotations

import re

from ..._common.errors import BenchError
from . import backups, cmdline
from .boot_loader import SETTING, BootLoader


class Grubby(BootLoader):
    """Sets arguments with --update-kernel=ALL.

    That changes every entry, and also the templates from which a new kernel gets its own.
    """

    FILES = "boot_entries"
    TEMPLATES = ("/etc/default/grub", "/etc/kernel/cmdline")
    ENTRIES = "/boot/loader/entries/*"

    def entries(self) -> list[list[str]]:
        listing = self.system.run("grubby", "--info=DEFAULT") + self.system.run("grubby", "--info=ALL")
        return [cmdline.split(line) for line in re.findall(r'^args="(.*)"$', listing, re.MULTILINE)]

    def default_kernel(self) -> str | None:
        return self.system.run("grubby", "--default-kernel").strip().partition("vmlinuz-")[2] or None

    def check_bootable(self) -> None:
        entry = dict(re.findall(r'^(\w+)="?(.*?)"?$', self.system.run("grubby", "--info=DEFAULT"), re.MULTILINE))
        self._check_present([*entry.get("kernel", "").split(), *entry.get("initrd", "").split()], entry.get("root", ""))

    def configure(self, wanted: list[str]) -> None:
        editor = self.editor
        keys = {cmdline.key_of(argument) for argument in wanted}
        given_back = {key: saved for key, saved in editor.originals.get(SETTING, {}).items() if key not in keys}
        if not (wanted or given_back):
            return
        entries = self.entries()
        if not entries:
            raise BenchError("grubby lists no boot entry")
        owned = keys.union(given_back)
        arguments = [*(argument for saved in given_back.values() for argument in saved), *wanted]
        if not self._only(entries, owned, arguments):
            before = cmdline.with_keys(entries[0], owned)
            # An entry that comes later is made with our arguments in it, so a copy of that one is no original.
            edited = list(editor.originals.get(self.FILES, {})) or [*self.TEMPLATES, *self.system.glob(self.ENTRIES)]
            editor.remember(SETTING, {key: cmdline.with_keys(before, {key}) for key in sorted(keys)})
            if editor.changing("grubby --update-kernel=ALL", " ".join(before), " ".join(arguments)):
                with backups.rewriting(editor, self.FILES, edited, copy_stays_good=True):
                    self._set(owned, arguments)
                    if not self._only(self.entries(), owned, arguments):
                        self._set(owned, before)
                        raise BenchError(
                            f"grubby did not give every boot entry {' '.join(arguments)}, so it was undone"
                        )
        for key in given_back:
            del editor.originals[SETTING][key]
        if not (wanted or editor.check):
            for name in editor.originals.get(self.FILES, {}):
                backups.put_back(editor, self.FILES, name)
            backups.discard(editor, self.FILES)
            editor.forget(SETTING)

    def _only(self, entries: list[list[str]], keys: set[str], arguments: list[str]) -> bool:
        return self._all_hold(entries, arguments) and all(
            len(cmdline.with_keys(entry, keys)) == len(arguments) for entry in entries
        )

    def _set(self, keys: set[str], arguments: list[str]) -> None:
        spellings = {word.partition("=")[0] for entry in self.entries() for word in cmdline.with_keys(entry, keys)}
        options = {"--remove-args": sorted(spellings), "--args": arguments}
        self.system.run(
            "grubby", "--update-kernel=ALL", *(f"{name}={' '.join(words)}" for name, words in options.items() if words)
        )
