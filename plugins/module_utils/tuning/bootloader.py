"""Boot arguments through GRUB: a drop-in on Debian and Ubuntu, grubby on the RHEL family."""

from __future__ import annotations

import re
import stat
from abc import ABC, abstractmethod

from .. import files
from ..errors import BenchError
from ..system import System
from . import cmdline
from .editor import Editor

SETTING = "boot_loader"


class BootLoader(ABC):
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.system = editor.system

    @abstractmethod
    def entries(self) -> list[list[str]]:
        """The arguments of each ordinary boot entry, the default one first."""

    @abstractmethod
    def configure(self, wanted: list[str]) -> None:
        """Make these our arguments. Keys that we set before and no longer want go back to what they were."""

    def default_kernel(self) -> str | None:
        """The version that boots next, where that may be older than the running one."""
        return None

    def _all_hold(self, entries: list[list[str]], wanted: list[str]) -> bool:
        return bool(entries) and all(cmdline.holds(entry, wanted) for entry in entries)


class GrubDropIn(BootLoader):
    # Sorts after what cloud images and hosters put there, which often reassigns the command line.
    DROP_IN = "/etc/default/grub.d/zzz-nvmefleet.cfg"
    CONFIG = "/boot/grub/grub.cfg"

    def entries(self) -> list[list[str]]:
        return self._entries_in(self.system.read(self.CONFIG))

    def configure(self, wanted: list[str]) -> None:
        editor = self.editor
        with editor.all_or_nothing(self.DROP_IN):
            if not wanted and not self.system.exists(self.DROP_IN) and SETTING not in editor.originals:
                return
            rewritten = editor.put_file(SETTING, self.DROP_IN, self._drop_in(wanted) if wanted else None)
            # The note is written last, so that a run that stopped half way is finished by the next.
            stale = rewritten or editor.notes.get(SETTING) != wanted or not self._all_hold(self.entries(), wanted)
            if stale and editor.changing(
                self.CONFIG, "as it is", f"generated with: {' '.join(wanted) or 'nothing of ours'}"
            ):
                self._generate(wanted)
        editor.notes[SETTING] = wanted
        if not wanted:
            editor.forget(SETTING)

    def _generate(self, wanted: list[str]) -> None:
        config = self.system.path(self.CONFIG)
        draft = self.editor.state_dir / "grub.cfg.draft"
        try:
            self.system.run("grub-mkconfig", "-o", str(draft))
            if not self._all_hold(self._entries_in(draft.read_text(errors="replace")), wanted):
                raise BenchError(
                    f"the boot entries that grub-mkconfig makes do not end up with {' '.join(wanted) or 'a kernel'}, "
                    f"so {self.CONFIG} was left as it is. Look in /etc/default/grub.d and /etc/grub.d for the cause"
                )
            self.editor.back_up(SETTING, self.CONFIG)
            files.copy(draft, config.resolve(), stat.S_IMODE(config.stat().st_mode))
        finally:
            draft.unlink(missing_ok=True)

    def _entries_in(self, config: str) -> list[list[str]]:
        sections = re.findall(r"^### BEGIN /etc/grub.d/10_linux\w* ###$(.*?)^### END", config, re.MULTILINE | re.DOTALL)
        lines = re.findall(r"^\s*linux(?:efi|16)?\s+\S+(.*)$", "\n".join(sections), re.MULTILINE)
        return [entry for entry in map(cmdline.split, lines) if not {"single", "recovery"}.intersection(entry)]

    def _drop_in(self, wanted: list[str]) -> str:
        keys = "|".join(dict.fromkeys(cmdline.key_of(argument) for argument in wanted))
        pattern = keys.replace(".", "[.]").replace("_", "[-_]")
        return f"""\
# Written by nvmefleet.bench. Drops earlier values of our keys, then adds ours. Recovery entries get none of ours.
nvmefleet_without_ours() {{
    printf '%s' " $1 " | sed -E -e ':again' -e 's/[[:space:]]({pattern})(=("[^"]*"|[^[:space:]"])*)?[[:space:]]/ /' \\
        -e 't again' -e 's/^ //' -e 's/ $//'
}}
GRUB_CMDLINE_LINUX="$(nvmefleet_without_ours "${{GRUB_CMDLINE_LINUX-}}")"
GRUB_CMDLINE_LINUX_DEFAULT="$(nvmefleet_without_ours "${{GRUB_CMDLINE_LINUX_DEFAULT-}}") {" ".join(wanted)}"
"""


class Grubby(BootLoader):
    """--update-kernel=ALL changes every entry, and also the templates from which a new kernel gets its own."""

    def entries(self) -> list[list[str]]:
        listing = self.system.run("grubby", "--info=DEFAULT") + self.system.run("grubby", "--info=ALL")
        return [cmdline.split(line) for line in re.findall(r'^args="(.*)"$', listing, re.MULTILINE)]

    def default_kernel(self) -> str | None:
        return self.system.run("grubby", "--default-kernel").strip().partition("vmlinuz-")[2] or None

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
            editor.remember(SETTING, {key: cmdline.with_keys(before, {key}) for key in sorted(keys)})
            if editor.changing("grubby --update-kernel=ALL", " ".join(before), " ".join(arguments)):
                self._set(owned, arguments)
                if not self._only(self.entries(), owned, arguments):
                    self._set(owned, before)
                    raise BenchError(f"grubby did not give every boot entry {' '.join(arguments)}, so it was undone")
        for key in given_back:
            del editor.originals[SETTING][key]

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


def find_boot_loader(editor: Editor) -> BootLoader | None:
    system: System = editor.system
    if system.which("grubby"):
        return Grubby(editor)
    if system.which("grub-mkconfig") and system.exists(GrubDropIn.CONFIG):
        return GrubDropIn(editor)
    return None
