"""`options nvme poll_queues` in modprobe.d, and in the initramfs, which is what loads the module."""

from __future__ import annotations

import re
import stat
from os.path import basename

from .. import files
from ..errors import BenchError
from ..system import System, natural_order
from .editor import Editor

SETTING = "modprobe"
OPTIONS_FILE = "/etc/modprobe.d/zzz-nvmefleet.conf"
DRACUT_FILE = "/etc/dracut.conf.d/zzz-nvmefleet.conf"  # A generic dracut image leaves out /etc/modprobe.d.
HOOKS = "/etc/initramfs/post-update.d"
HEADER = "# Written by nvmefleet.bench.\n"


def kernels_that_may_boot(system: System, default: str | None) -> list[str]:
    """The running kernel, newer ones and the default. Older images stay untouched, to fall back on."""
    installed = [basename(path)[len("vmlinuz-") :] for path in system.glob("/boot/vmlinuz-*")]
    versions = {
        system.kernel,
        *(name for name in installed if name == default or natural_order(name) > natural_order(system.kernel)),
    }
    return [name for name in sorted(versions, key=natural_order) if system.exists(f"/lib/modules/{name}/modules.dep")]


def options_would_be_ignored(system: System, kernels: list[str]) -> bool:
    """Where nvme is built in, or a file that sorts after ours sets poll_queues too."""
    built_in = any("/nvme.ko" in system.read(f"/lib/modules/{name}/modules.builtin") for name in kernels)
    folders = ("/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib")
    others = [path for folder in folders for path in system.glob(f"{folder}/modprobe.d/*.conf")]
    rival = re.compile(r"^\s*options\s+nvme\s.*\bpoll[-_]queues=", re.MULTILINE)
    return built_in or any(
        basename(path) > basename(OPTIONS_FILE) and rival.search(system.read(path)) for path in others
    )


def configure_options(editor: Editor, poll_queues: int | None, kernels: list[str]) -> None:
    """With None, our option goes."""
    system = editor.system
    built: dict[str, int | None] = editor.notes.get(SETTING, {})  # What each image holds.
    if poll_queues is None and not built and not system.exists(OPTIONS_FILE):
        return
    with editor.all_or_nothing(OPTIONS_FILE, DRACUT_FILE):
        options = None if poll_queues is None else f"{HEADER}options nvme poll_queues={poll_queues}\n"
        rewritten = editor.put_file(SETTING, OPTIONS_FILE, options)
        include = f'{HEADER}install_optional_items+=" {OPTIONS_FILE} "\n'
        editor.put_file(SETTING, DRACUT_FILE, include if options and system.which("dracut") else None)
        editor.notes[SETTING] = built
        for kernel in sorted({*kernels, *built}, key=natural_order):
            image = next(filter(system.exists, (f"/boot/initrd.img-{kernel}", f"/boot/initramfs-{kernel}.img")), None)
            stale = rewritten or kernel not in built or built[kernel] != poll_queues
            if (
                image
                and stale
                and editor.changing(image, "as it is", f"rebuilt with poll_queues={poll_queues or 'unset'}")
            ):
                _rebuild(editor, kernel, image, with_options=options is not None)
                built[kernel] = poll_queues
                editor.save()
    if poll_queues is None:
        del editor.notes[SETTING]
        editor.forget(SETTING)


def _rebuild(editor: Editor, kernel: str, name: str, with_options: bool) -> None:
    """Build aside, check, then swap: whatever fails, and a full /boot too, leaves the old image as it was."""
    system = editor.system
    image, draft = system.path(name), editor.state_dir / "initramfs.draft"
    try:
        if system.which("mkinitramfs"):
            system.run("mkinitramfs", "-o", str(draft), kernel)
            listing = system.run("lsinitramfs", str(draft))
        elif system.which("dracut"):
            system.run("dracut", "--force", str(draft), kernel)
            listing = system.run("lsinitrd", str(draft))
        else:
            raise BenchError(f"neither initramfs-tools nor dracut is installed, so {name} cannot be rebuilt")
        if not re.search(r"(^|[\s/])init(\s|$)", listing):
            raise BenchError(f"the new initramfs for {kernel} has no init, so {name} was left as it is")
        if with_options and "/nvme.ko" in listing and OPTIONS_FILE.lstrip("/") not in listing:
            raise BenchError(
                f"the new initramfs for {kernel} loads nvme without {OPTIONS_FILE}, so {name} was left as it is"
            )
        editor.back_up(SETTING, name)
        files.copy(draft, image, stat.S_IMODE(image.stat().st_mode))
    finally:
        draft.unlink(missing_ok=True)
    if system.exists(HOOKS):  # As update-initramfs does: some boot loaders keep a copy elsewhere.
        system.run("run-parts", f"--arg={kernel}", f"--arg={name}", HOOKS)
