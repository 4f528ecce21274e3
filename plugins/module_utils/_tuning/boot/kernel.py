"""The settings that need a boot: RCU offloading, NVMe poll queues and the user's own arguments."""

from __future__ import annotations

import gzip
import re
from typing import Callable, NamedTuple

from ..._common.errors import BenchError, describe
from ..._drives.sysfs import POLL_QUEUES, has_poll_queues, list_disks
from ..._host.system import System
from ..._host.topology import CPUS, online_cpus, parse_cpu_list, physical_cores
from ..._model.setting_state import ACTIVE, FAILED, PENDING_REBOOT, UNSUPPORTED, Outcome, UnsupportedError, outcome
from ..editor import Editor
from . import cmdline
from .boot_loader import BootLoader
from .detection import find_boot_loader
from .initramfs import configure_options, drop_fallbacks, kernels_that_may_boot, options_would_be_ignored

POLL_KEY = "nvme.poll_queues"
NO_LOADER = "neither grubby nor GRUB with /etc/default/grub.d is installed"


class BootSetting(NamedTuple):
    """A setting as boot arguments, and what the running kernel shows of it."""

    arguments: list[str]
    in_effect: bool = True
    detail: str = ""


def offloaded_cpus(system: System) -> set[int]:
    """The CPUs whose RCU callbacks are offloaded. That takes both a thread and the mask, since neither proves it alone.

    A kernel without the feature still shows rcu_nocbs in /proc/cmdline, and a newer one starts a thread for every CPU
    as soon as any is offloaded.
    """
    threads = (re.fullmatch(r"rcuo[psb]/(\d+)", system.read(path)) for path in system.glob("/proc/[0-9]*/comm"))
    with_thread = {int(thread[1]) for thread in threads if thread}
    masks = cmdline.with_keys(_running_arguments(system), {"rcu_nocbs", "nohz_full"})
    if not masks:  # Offloaded by the kernel's own default, if at all.
        return with_thread
    last = str(max(with_thread, default=0))
    lists = {cmdline.key_of(mask): mask.partition("=")[2].replace("all", "0-N").replace("N", last) for mask in masks}
    plain = (text for text in lists.values() if re.fullmatch(r"\d+(-\d+)?(,\d+(-\d+)?)*", text))
    return with_thread.intersection(cpu for text in plain for cpu in parse_cpu_list(text))


def _running_arguments(system: System) -> list[str]:
    return cmdline.split(system.read("/proc/cmdline"))


def _rcu_nocbs(system: System, loader: BootLoader | None) -> BootSetting:
    config = system.read(f"/boot/config-{system.kernel}")
    if not config and system.exists("/proc/config.gz"):
        config = gzip.decompress(system.path("/proc/config.gz").read_bytes()).decode()
    if config and "CONFIG_RCU_NOCB_CPU=y" not in config:
        raise UnsupportedError(f"kernel {system.kernel} was built without CONFIG_RCU_NOCB_CPU")
    if not loader:
        raise UnsupportedError(NO_LOADER)
    online, offloaded = set(online_cpus(system)), offloaded_cpus(system)
    last = parse_cpu_list(system.read(f"{CPUS}/possible"))[-1]
    return BootSetting(
        [f"rcu_nocbs=0-{last}"], online <= offloaded, f"{len(online & offloaded)} of {len(online)} CPUs are offloaded"
    )


def _most_poll_queues(system: System, next_arguments: list[str]) -> int:
    """The most poll queues that are safe.

    Above the number of possible CPUs nvme does not load, and only the physical cores remain if hyper-threading goes.
    """
    limits = (
        argument.partition("=")[2] for argument in cmdline.with_keys(next_arguments, {"nr_cpus", "possible_cpus"})
    )
    return min([len(physical_cores(system)), *(int(limit) for limit in limits if limit.isdigit() and int(limit))])


def _poll_queues(system: System, asked: int, most: int) -> BootSetting:
    present = system.read_int(POLL_QUEUES)
    if present is None:
        loaded = system.exists("/sys/module/nvme")
        raise UnsupportedError("this kernel's nvme has no poll queues" if loaded else "the nvme driver is not loaded")
    count = min(asked, most)
    drives = [disk for disk in list_disks(system) if disk["transport"] == "pcie"]
    without = [drive["id"] for drive in drives if not has_poll_queues(system, drive)]
    remarks = [f"{asked} was lowered to {count}, the number of cores"] if count < asked else []
    if present != count:
        remarks.append(f"the module runs with {present}")
    elif without:
        remarks.append(f"no poll queue on {', '.join(without)}")
    in_effect = present == count and (not drives or len(without) < len(drives))
    return BootSetting([f"{POLL_KEY}={count}"], in_effect, "; ".join(remarks))


def _boot_args(system: System, loader: BootLoader | None, arguments: list[str]) -> BootSetting:
    if not loader:
        raise UnsupportedError(NO_LOADER)
    in_effect = cmdline.holds(_running_arguments(system), arguments)
    return BootSetting(arguments, in_effect, "" if in_effect else "not on the running kernel's command line")


def tune_kernel(editor: Editor, rcu_nocbs: bool, poll_queues: int, boot_args: list[str]) -> list[Outcome]:
    system = editor.system
    loader = find_boot_loader(editor)
    entries = loader.entries() if loader else []
    kernels = kernels_that_may_boot(system, loader.default_kernel() if loader else None)
    configured = [argument for entry in entries for argument in entry] if entries else _running_arguments(system)
    # The command line beats modprobe.d, so a value that is there already has to be replaced there.
    by_argument = options_would_be_ignored(system, kernels) or bool(cmdline.with_keys(configured, {POLL_KEY}))

    def poll_setting() -> BootSetting:
        setting = _poll_queues(system, poll_queues, _most_poll_queues(system, [*configured, *boot_args]))
        if by_argument and not loader:
            raise UnsupportedError(f"it needs a boot argument here, and {NO_LOADER}")
        return setting

    makers: dict[str, tuple[object, Callable[[], BootSetting]]] = {
        "rcu_nocbs": (rcu_nocbs, lambda: _rcu_nocbs(system, loader)),
        "poll_queues": (poll_queues, poll_setting),
        "boot_args": (" ".join(boot_args), lambda: _boot_args(system, loader, boot_args)),
    }
    outcomes, settings = [], {}
    for name, (asked, make) in makers.items():
        try:
            settings[name] = make() if asked else BootSetting([])
        except UnsupportedError as error:
            outcomes.append(outcome(name, asked, UNSUPPORTED, str(error)))
            settings[name] = BootSetting([])
    try:
        polling = settings["poll_queues"].arguments
        configure_options(editor, int(polling[0].partition("=")[2]) if polling and not by_argument else None, kernels)
        if loader:
            by_loader = [setting for name, setting in settings.items() if name != "poll_queues" or by_argument]
            loader.configure([argument for setting in by_loader for argument in setting.arguments])
    except (BenchError, OSError) as error:
        return [*outcomes, outcome("boot_configuration", "written", FAILED, describe(error))]
    outcomes += [result for name, setting in settings.items() for result in _judge(editor, name, setting)]
    drop_fallbacks(editor)
    return outcomes


def _judge(editor: Editor, name: str, setting: BootSetting) -> list[Outcome]:
    """Give a boot setting its state.

    One reboot is asked for each wanted value; if that did not help, the setting has failed.
    """
    system = editor.system
    note = editor.notes.get(name, {"arguments": [], "asked_in_boot": None, "lingering": []})
    showing = [*_running_arguments(system), f"{POLL_KEY}={system.read(POLL_QUEUES)}"]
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
        detail = f"not in effect after a reboot ({detail}). Does the host boot the configuration that we changed?"
    return [outcome(name, " ".join(setting.arguments) or "as it was", state, detail)]
