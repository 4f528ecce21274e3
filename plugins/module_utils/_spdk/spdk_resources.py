"""Take and give back what SPDK needs for a run: controllers, huge pages and quiet cores.

Each original is saved first.
"""

from __future__ import annotations

import re
import time
from contextlib import suppress

from .._common.errors import BenchError, describe
from .._drives.sysfs import find_again
from .._host.interrupts import read_interrupts
from .._host.system import System
from .._host.topology import format_cpu_list, online_cpus, parse_cpu_list
from .._model.drive import Drive
from .._tuning.boot.reboot import PROBE_WAIT_S
from .._tuning.editor import Editor
from .._tuning.irq import affinity_file
from .._tuning.setting import write_attributes
from .binding import driver_of, pci_folder, user_space_driver

CONTROLLERS, HUGE_PAGES, INTERRUPTS = "spdk_controllers", "spdk_huge_pages", "spdk_interrupts"
RESOURCES = (CONTROLLERS, HUGE_PAGES, INTERRUPTS)
BYTES_A_DRIVE = 128 * 2**20
UDEV_WAIT_S = 10


def huge_page_kb(system: System) -> int:
    """The size of the huge pages that SPDK will use, which is that of a mounted hugetlbfs."""
    mounts = re.findall(r" hugetlbfs \S*pagesize=(\d+)([KMG])", system.read("/proc/mounts"))
    if not mounts:
        raise BenchError("SPDK needs a hugetlbfs, such as /dev/hugepages, and none is mounted")
    return min(int(number) << 10 * "KMG".index(unit) for number, unit in mounts)


def reserve_huge_pages(editor: Editor) -> None:
    """Reserve huge pages for one more drive, on top of the host's own, on each NUMA node that can give them."""
    system, size_kb = editor.system, huge_page_kb(editor.system)
    pool = f"hugepages/hugepages-{size_kb}kB/nr_hugepages"
    paths = system.glob(f"/sys/devices/system/node/node*/{pool}") or [f"/sys/kernel/mm/{pool}"]
    count, before = -(-BYTES_A_DRIVE // (1024 * size_kb)), {path: system.read(path) for path in paths}
    editor.of_this_boot(HUGE_PAGES)
    editor.remember(HUGE_PAGES, before)
    write_attributes(editor, HUGE_PAGES, {path: str(int(value or 0) + count) for path, value in before.items()})
    gained = sum((system.read_int(path) or 0) - int(value or 0) for path, value in before.items())
    if gained < count:
        raise BenchError(f"the kernel gave {gained} of {count} huge pages. Memory is short, or too fragmented")


def clear_cores(editor: Editor, cpus: set[int]) -> None:
    """Move every interrupt that the kernel lets us move off these CPUs. A bound drive raises none."""
    system, others = editor.system, set(online_cpus(editor.system)) - cpus
    present = {path: system.read(path) for path in (affinity_file(line.number) for line in read_interrupts(system))}
    moving = {path: value for path, value in present.items() if others and cpus.intersection(parse_cpu_list(value))}
    editor.of_this_boot(INTERRUPTS)
    editor.remember(INTERRUPTS, moving)
    wanted = {path: format_cpu_list(set(parse_cpu_list(value)) & others or others) for path, value in moving.items()}
    for path in write_attributes(editor, INTERRUPTS, wanted):
        del editor.originals[INTERRUPTS][path]


def load_driver(system: System, address: str) -> str:
    driver = user_space_driver(system, address)
    if not system.exists(f"/sys/bus/pci/drivers/{driver}"):
        system.run("modprobe", driver)
    return driver


def bind(editor: Editor, address: str, drives: list[Drive]) -> None:
    """Bind a controller to the user-space driver, through its driver_override.

    A driver's new_id would also take any other drive of that model.
    """
    system, driver = editor.system, load_driver(editor.system, address)
    override = system.read(f"{pci_folder(address)}/driver_override").replace("(null)", "")
    editor.of_this_boot(CONTROLLERS)
    editor.remember(CONTROLLERS, {address: {"driver_override": override, "drives": drives}})
    _rebind(system, address, driver, driver)


def take_back(editor: Editor, wait_s: float = PROBE_WAIT_S) -> None:
    """Give every bound controller back to the kernel. One that does not return stays on record, for the next try."""
    editor.of_this_boot(CONTROLLERS)
    saved, problems = editor.originals.get(CONTROLLERS, {}), []
    for address, binding in list(saved.items()):
        try:
            _rebind(editor.system, address, "nvme", binding["driver_override"])
            _wait_for(editor.system, binding["drives"], wait_s)
            del saved[address]
        except (BenchError, OSError) as error:
            problems.append(f"{binding['drives'][0]['id']} did not return to the kernel: {describe(error)}")
    if problems:
        editor.save()
        raise BenchError("; ".join(problems) + ". Look at dmesg. A reboot returns the drive to the kernel")
    editor.forget(CONTROLLERS)


def return_all(editor: Editor, wait_s: float = PROBE_WAIT_S) -> None:
    _put_back(editor, INTERRUPTS)
    take_back(editor, wait_s)
    _put_back(editor, HUGE_PAGES)  # Only now: until nvme has reset a controller, it may still write to them.


def _put_back(editor: Editor, setting: str) -> None:
    editor.of_this_boot(setting)
    write_attributes(editor, setting, editor.originals.get(setting, {}))  # An interrupt may have gone since.
    editor.forget(setting)


def _rebind(system: System, address: str, driver: str, override: str) -> None:
    system.write(f"{pci_folder(address)}/driver_override", override)
    if driver_of(system, address) not in ("", driver):
        system.write(f"{pci_folder(address)}/driver/unbind", address)
    if not driver_of(system, address):
        system.write("/sys/bus/pci/drivers_probe", address)
    if driver_of(system, address) != driver:
        raise BenchError(f"{driver} did not take {address}")


def _wait_for(system: System, drives: list[Drive], wait_s: float) -> None:
    deadline = time.monotonic() + wait_s
    while True:
        with suppress(BenchError):
            if all(system.exists(find_again(system, drive)["path"]) for drive in drives):
                break
        if time.monotonic() > deadline:
            raise BenchError(f"its namespaces did not appear in {wait_s:g} s")
        time.sleep(0.2)
    with suppress(BenchError):  # udev reads a new disk, which should not overlap the next point.
        system.run("udevadm", "settle", timeout_s=UDEV_WAIT_S)
