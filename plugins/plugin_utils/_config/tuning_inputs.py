"""Work out from the profile and the switches what each tuning role is to set."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.setting_state import Outcome
from ...module_utils._tuning.boot import cmdline
from ...module_utils._tuning.cpu import CPU_SETTINGS
from ...module_utils._tuning.irq import AUTOMATIC, IRQ_SETTINGS
from ...module_utils._tuning.paging import PAGING_SETTINGS
from .inputs import Inputs, as_int, as_list, as_text

CPU_LIST = re.compile(r"\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*")
GUIDES_MEMORY: dict[str, str | None] = {
    "page_cluster": "0",
    "transparent_hugepages": "never",
    "hugepage_defrag": "never",
    "numa_balancing": "0",
    "watermark_scale_factor": "400",
}


def settings_in(results: Sequence[Mapping[str, Any]]) -> list[Outcome]:
    """The settings in a host's tuning results, of which the first two are from before and after its reboot."""
    applied, proven, *others = results
    kernel = proven if "settings" in proven and proven["rung"] == applied.get("rung") else applied
    return [each for result in (kernel, *others) for each in result.get("settings", [])]


def wanted_by(role: str, inputs: Inputs) -> dict[str, Any]:
    """The settings that a role is to apply. There are none under the profile `none`, whatever the switches say."""
    wanted = ROLES[role](inputs)
    return {} if inputs["nvmefleet_tuning"] == "none" else wanted


def _off_if(inputs: Inputs, switch: str) -> str | None:
    """Give "off" if the switch says so, or the profile does where the switch is not set.

    None gives the setting back to the host.
    """
    chosen = inputs[switch]
    return "off" if (inputs["nvmefleet_tuning"] == "benchmark" if chosen is None else chosen) else None


def _kernel(inputs: Inputs) -> dict[str, Any]:
    where = "kernel_tuning_boot_args"
    rcu_nocbs = inputs["kernel_tuning_rcu_nocbs"]
    # Commas belong to arguments (isolcpus=1,2), so only white space, or a comma before it, separates them.
    items = as_list(inputs.raw(where), where, separator=r",?\s+")
    arguments = [word for item in items for word in as_text(item, where).split()]
    for argument in arguments:
        key = cmdline.key_of(argument)
        if not cmdline.ARGUMENT.fullmatch(argument):
            raise BenchError(f"{where}: {argument!r} is not key or key=value in letters, digits and _.,:/=@+-")
        if cmdline.VITAL_KEY.fullmatch(key) or key in ("single", "recovery", "BOOT_IMAGE"):
            raise BenchError(f"{where}: {key} decides whether the host boots at all, so nvmefleet does not change it.")
        if key == "nvme.poll_queues":
            raise BenchError(
                f"{where}: use kernel_tuning_poll_queues, which keeps the value low enough for nvme to load."
            )
        if key == "rcu_nocbs" and rcu_nocbs:
            raise BenchError(f"{where}: to give your own rcu_nocbs, set kernel_tuning_rcu_nocbs to false.")
    return {
        "kernel": {"rcu_nocbs": rcu_nocbs, "poll_queues": inputs["kernel_tuning_poll_queues"], "boot_args": arguments}
    }


def _cpu(inputs: Inputs) -> dict[str, Any]:
    governor = inputs["cpu_tuning_governor"]
    settings = {name: _off_if(inputs, f"cpu_tuning_disable_{name}") for name in ("smt", "turbo", "idle_states")}
    return {"runtime": {**settings, "governor": None if governor == "unmanaged" else governor}}


def _irq(inputs: Inputs) -> dict[str, Any]:
    cpus = inputs["irq_tuning_cpus"].replace(" ", "")
    if cpus != AUTOMATIC and not CPU_LIST.fullmatch(cpus):
        raise BenchError(f"irq_tuning_cpus: {cpus!r} is neither {AUTOMATIC} nor a list of CPUs, such as 0-3,16.")
    irqbalance = _off_if(inputs, "irq_tuning_disable_irqbalance")
    affinity = cpus if _off_if(inputs, "irq_tuning_affinity") else None
    if affinity and not irqbalance:
        raise BenchError("irqbalance would undo irq_tuning_affinity. Switch that off, or let irqbalance be disabled.")
    return {"runtime": {"irqbalance": irqbalance, "irq_affinity": affinity}}


def swap_wanted(inputs: Inputs) -> dict[str, Any]:
    """The settings of swap_tuning, which site.yml never applies. The drives are added later."""
    priority = as_int(inputs["swap_tuning_priority"], "swap_tuning_priority", 0, 32767)
    runtime = {
        **(GUIDES_MEMORY if inputs["swap_tuning_memory"] else dict.fromkeys(GUIDES_MEMORY)),
        "other_swap": "off" if inputs["swap_tuning_disable_other_swap"] else None,
        "swap_queues": "tuned" if inputs["swap_tuning_queues"] else None,
    }
    if inputs["swap_tuning_memory_drive_technology"]:
        return {"runtime": {**dict.fromkeys(runtime), "transparent_hugepages": "always"}}
    return {"runtime": runtime, "swap": {"priority": priority}}


ROLES = {"kernel_tuning": _kernel, "cpu_tuning": _cpu, "irq_tuning": _irq}
UNDONE = {
    "kernel_tuning": {"kernel": {"rcu_nocbs": False, "poll_queues": 0, "boot_args": []}},
    "cpu_tuning": {"runtime": dict.fromkeys(setting.name for setting in CPU_SETTINGS)},
    "irq_tuning": {"runtime": dict.fromkeys(setting.name for setting in IRQ_SETTINGS)},
    "swap_tuning": {"runtime": dict.fromkeys(setting.name for setting in PAGING_SETTINGS), "swap": {}},
}


def reboot_options(inputs: Inputs) -> dict[str, Any]:
    batch = inputs["kernel_tuning_reboot_batch"]
    if not re.fullmatch(r"[1-9]\d{0,5}|([1-9]\d?|100)%", batch):
        raise BenchError(f"kernel_tuning_reboot_batch: {batch!r} is neither a number of hosts nor a percentage.")
    options = {"reboot_batch": batch, "reboot_timeout_s": inputs["kernel_tuning_reboot_timeout"]}
    for name in ("drain_tasks", "return_tasks"):
        given = inputs[f"kernel_tuning_{name}"]
        options[name] = given and _task_file(os.path.abspath(os.path.expanduser(given)), f"kernel_tuning_{name}")
    return options


def batches(hosts: list[str], batch: str) -> list[list[str]]:
    """Split the hosts into a canary and batches, as a play's `serial: [1, batch]` would."""
    size = max(len(hosts) * int(batch[:-1]) // 100, 1) if batch.endswith("%") else int(batch)
    others = [hosts[start : start + size] for start in range(1, len(hosts), size)]
    return [hosts[:1], *others] if hosts else []


def _task_file(path: str, where: str) -> str:
    """Check a file of tasks now, and not when a drained host waits to be returned."""
    try:
        tasks = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
    except (OSError, yaml.YAMLError) as error:
        raise BenchError(f"{where}: {' '.join(describe(error).split())}") from error
    if not isinstance(tasks, list) or not all(isinstance(task, dict) and "hosts" not in task for task in tasks):
        raise BenchError(f"{where}: {path} is not a list of tasks.")
    return path
