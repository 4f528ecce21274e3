"""Audit one host: its settings, drives, hardware and BIOS. Nothing is changed."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Iterator

from .._common.errors import BenchError, describe
from .._drives.guard import lasting_users
from .._drives.ledger import Ledger
from .._drives.ocp import read_health
from .._drives.selection import select
from .._drives.sysfs import list_disks
from .._host.system import System
from .._host.topology import CPUS, drives_by_socket
from .._model.drive import Drive
from .._model.setting_state import NOT_SET, PENDING_REBOOT, WOULD_CHANGE, Outcome
from .._runner.host_state import describe_host
from .._tuning.boot.kernel import tune_kernel
from .._tuning.editor import Editor
from .._tuning.runtime import apply_settings
from .drive_info import contents_of

LEAST_CLOCK_GHZ = 3.0
PCI_EXPRESS_CAPABILITY = 0x10


def audit_host(
    system: System, state_dir: Path, selectors: list[dict[str, Any]], wanted: dict[str, Any], fio: str
) -> dict[str, Any]:
    disks = list_disks(system)
    selected = select(system, disks, [item for item in selectors if "file" not in item])
    shown = [disk for disk in disks if disk["kind"] == "nvme" or disk in selected]
    return {
        "system": describe_host(system, fio),
        "settings": _settings(Editor(system, state_dir, check=True), wanted),
        "findings": list(findings(system, [disk for disk in selected if disk["transport"] == "pcie"])),
        "drives": [{**_drive(system, Ledger(state_dir), disk), "selected": disk in selected} for disk in shown],
    }


def _settings(editor: Editor, wanted: dict[str, Any]) -> list[Outcome]:
    outcomes = tune_kernel(editor, **wanted["kernel"])
    unset = {WOULD_CHANGE, PENDING_REBOOT} if editor.diff else {WOULD_CHANGE}  # A reboot alone would not do it.
    outcomes += apply_settings(editor, {name: value for name, value in wanted["runtime"].items() if value})
    return [{**each, "state": NOT_SET} if each["state"] in unset else each for each in outcomes]


def _drive(system: System, ledger: Ledger, drive: Drive) -> dict[str, Any]:
    users = lasting_users(system, drive)
    try:
        contents = contents_of(system, ledger, drive)
    except (BenchError, OSError) as error:
        contents = [describe(error)]
    return {**drive, "users": users, "contents": contents, "smart": read_health(system, ledger, drive)}


def findings(system: System, drives: list[Drive]) -> Iterator[dict[str, Any]]:
    """Find the problems in the hardware and the BIOS, which tuning cannot fix, and say what each costs."""
    for drive in drives:
        for name, text in _drive_findings(system, drive):
            yield {"name": name, "drive": drive["id"], "text": text}
    for name, text in _host_findings(system, drives):
        yield {"name": name, "drive": None, "text": text}


def _drive_findings(system: System, drive: Drive) -> Iterator[tuple[str, str]]:
    if drive["behind"] in ("switch", "chipset"):
        cost = "AnandTech saw a switch add 1 to 2 us of jitter"
        yield "slot", f"the drive is behind a {drive['behind']}, not connected directly to the CPU; {cost}"
    if drive["behind"] == "vmd":
        cost = "it may share its interrupts with its neighbours, and SPDK cannot bind it"
        yield "vmd", f"the drive is behind Intel VMD; {cost}"
    link = {name: value or 0 for name, value in drive["link"].items()}
    if 0 < link["speed_gt_per_s"] < link["max_speed_gt_per_s"] or 0 < link["width"] < link["max_width"]:
        speeds = "{speed_gt_per_s:g} GT/s x{width:g}, below the drive's {max_speed_gt_per_s:g} GT/s x{max_width:g}"
        yield "link", f"the link runs at {speeds.format(**link)}; that caps throughput and slows each transfer"
    if _aspm_is_on(system, drive["pci_address"]):
        yield "aspm", "ASPM is on; an idle link has to wake before the next I/O"


def _aspm_is_on(system: System, address: str) -> bool:
    """Read ASPM from the link control register, which also shows a BIOS setting that the kernel does not report."""
    try:
        config = system.path(f"/sys/bus/pci/devices/{address}/config").read_bytes()
        offset = config[0x34] & 0xFC
        for _capability in range(48):
            if config[offset] == PCI_EXPRESS_CAPABILITY and offset:
                return bool(config[offset + 0x10] & 0b11)
            offset = offset and config[offset + 1] & 0xFC
    except (OSError, IndexError):
        pass
    return False


def _host_findings(system: System, drives: list[Drive]) -> Iterator[tuple[str, str]]:
    policy = f"{CPUS}/cpufreq/policy0"
    clock_ghz = _base_clock_ghz(system, policy)
    if clock_ghz and round(clock_ghz, 1) < LEAST_CLOCK_GHZ:
        cost = "Intel measured 9.2 us a read at 2.3 GHz and 7.6 us at 3.0"
        yield "clock", f"the CPU's base clock is {clock_ghz:.1f} GHz, under {LEAST_CLOCK_GHZ}; {cost}"
    slowest, fastest = (system.read_int(f"{policy}/cpuinfo_{end}_freq") for end in ("min", "max"))
    if slowest and fastest and slowest < fastest:
        yield "speed_stepping", "speed-stepping is on in the firmware; a core that has slowed down answers late"
    counts = drives_by_socket(system, drives)
    if max(counts) - min(counts) > 1:
        spread = " and ".join(map(str, counts))
        yield "sockets", f"the sockets have {spread} drives; the busier one runs out of local cores first"


def _base_clock_ghz(system: System, policy: str) -> float | None:
    khz = (
        system.read_int(f"{policy}/base_frequency")
        or (system.read_int(f"{CPUS}/cpu0/acpi_cppc/nominal_freq") or 0) * 1000
    )
    named = re.search(r"^model name.*@ ([\d.]+)GHz", system.read("/proc/cpuinfo"), re.MULTILINE)
    if not khz and named:
        return float(named[1])
    return (khz or system.read_int(f"{policy}/cpuinfo_max_freq") or 0) / 1e6 or None
