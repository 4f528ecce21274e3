"""Boot arguments on Debian and Ubuntu: a drop-in, and a grub.cfg that is checked before it replaces the old one."""

from __future__ import annotations

import re
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from ..._common.errors import BenchError
from . import backups, cmdline
from .boot_loader import SETTING, BootLoader
from .drop_in_script import drop_in_script
from .grub_menu import Entry, default_entry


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
            first = not self.system.exists(self.DROP_IN)
            rewritten = editor.put_file(SETTING, self.DROP_IN, drop_in_script(wanted) if wanted else None)
            # The note is written last, so that a run that stopped half way is finished by the next.
            stale = rewritten or editor.notes.get(SETTING) != wanted or not self._all_hold(self.entries(), wanted)
            after = f"generated with: {' '.join(wanted) or 'no nvmefleet arguments'}"
            if stale and editor.changing(self.CONFIG, "as it is", after, slow_step="generating grub.cfg"):
                self._update(wanted, first)
        editor.notes[SETTING] = wanted
        if not wanted:
            del editor.notes[SETTING]
            backups.discard(editor, SETTING)

    def check_bootable(self) -> None:
        self._check_entry(self.default_entry())

    def default_entry(self) -> Entry:
        return self._default_in(self.system.read(self.CONFIG))

    def preview(self, wanted: list[str]) -> Entry:
        if not wanted and not self.system.exists(self.DROP_IN):
            return self.default_entry()
        with self.editor.for_a_moment(self.DROP_IN):
            self.editor.put_file(SETTING, self.DROP_IN, drop_in_script(wanted) if wanted else None)
            with self._draft(wanted) as draft:
                return self._default_in(draft.read_text(errors="replace"))

    def default_kernel(self) -> str | None:
        images = self.default_entry().images
        return images[0].partition("vmlinuz-")[2] or None if images else None

    def _default_in(self, config: str) -> Entry:
        return default_entry(config, self.system.read("/boot/grub/grubenv"))

    def _check_entry(self, entry: Entry) -> None:
        self._check_present(entry.images, entry.root)

    def _check_nothing_is_lost(self, old: Entry, new: Entry, ours: list[str]) -> None:
        """Refuse a new grub.cfg that lacks something of the old one.

        That may have been edited by hand, or be older than a mistake in /etc/default/grub.
        """
        keys = {"root", *map(cmdline.key_of, ours)}
        dropped = [word for word in old.arguments if word not in new.arguments and cmdline.key_of(word) not in keys]
        lost = [word for word in dropped if cmdline.VITAL_KEY.fullmatch(cmdline.key_of(word))]
        was, now = self._device(old.root), self._device(new.root)
        if old.root not in ("", new.root) and (not now or was not in (None, now)):
            lost.append(f"root={old.root}")
        if len(old.images) > 1 == len(new.images):
            lost.append("its initramfs")
        if lost:
            raise BenchError(
                f"regenerating {self.CONFIG} would remove {', '.join(lost)} from the default entry, "
                "so it was left as it is. Put that into /etc/default/grub, or run update-grub yourself if it should go"
            )
        if dropped:
            self.editor.warnings.append(
                f"{self.CONFIG} had {' '.join(dropped)}, which grub-mkconfig does not generate. "
                "To keep that, add it to /etc/default/grub."
            )

    def _update(self, wanted: list[str], first: bool) -> None:
        if not wanted and backups.put_back(self.editor, SETTING, self.CONFIG):
            return
        with self._draft(wanted) as draft:
            if draft.read_bytes() != self.system.path(self.CONFIG).read_bytes():
                # A later generation may take in an administrator's changes, which the first copy lacks.
                with backups.rewriting(self.editor, SETTING, [self.CONFIG], copy_stays_good=first and bool(wanted)):
                    backups.replace(self.system.path(self.CONFIG), draft)

    @contextmanager
    def _draft(self, wanted: list[str]) -> Iterator[Path]:
        """Generate a grub.cfg in the state folder, and check it."""
        draft = self.editor.state_dir / "grub.cfg.draft"
        try:
            self.system.run("grub-mkconfig", "-o", str(draft))
            config = draft.read_text(errors="replace")
            if not self._all_hold(self._entries_in(config), wanted):
                raise BenchError(
                    f"the boot entries that grub-mkconfig makes do not end up with {' '.join(wanted) or 'a kernel'}, "
                    f"so {self.CONFIG} was left as it is. Look in /etc/default/grub.d and /etc/grub.d for the cause"
                )
            new = self._default_in(config)
            self._check_entry(new)
            self._check_nothing_is_lost(self.default_entry(), new, [*wanted, *self.editor.notes.get(SETTING, [])])
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    def _entries_in(self, config: str) -> list[list[str]]:
        sections = re.findall(r"^### BEGIN /etc/grub.d/10_linux\w* ###$(.*?)^### END", config, re.MULTILINE | re.DOTALL)
        lines = re.findall(r"^\s*linux(?:efi|16)?\s+\S+(.*)$", "\n".join(sections), re.MULTILINE)
        ordinary = [entry for entry in map(cmdline.split, lines) if not {"single", "recovery"}.intersection(entry)]
        return [self._default_in(config).arguments, *ordinary]
