"""Describe a host's whole disks from sysfs."""

from __future__ import annotations

import re
from collections import Counter
from os.path import basename

from .._common.errors import BenchError, NoAnswerError
from .._host.system import System
from .._model.drive import Drive, DriveKind
from .._model.queue_counts import QueueCounts

PCI_ADDRESS = re.compile(r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
INTEL_CHIPSET_PORT = re.compile(r"0000:00:1[b-d]\.[0-7]")
NETWORKS = {"iscsi": r"/session\d+/", "fc": r"/rport-", "network": r"/(rbd|nbd|drbd)\d+$"}
POLL_QUEUES = "/sys/module/nvme/parameters/poll_queues"


def blank_drive(kind: DriveKind, path: str, size_bytes: int) -> Drive:
    return {
        "id": path,
        "kind": kind,
        "path": path,
        "serial": "",
        "wwid": "",
        "model": "",
        "firmware": "",
        "size_bytes": size_bytes,
        "sector_bytes": 512,
        "anchor": "",
        "controllers": [],
        "queues": [],
        "transport": "",
        "pci_address": "",
        "pci_id": "",
        "link": {},
        "numa_node": None,
        "behind": "",
    }


def block_folder(drive: Drive) -> str:
    return "/sys/block/" + drive["path"][len("/dev/") :].replace("/", "!")


def queue_folders(drive: Drive) -> list[str]:
    """Where the drive's I/O is counted: under multipath, on its hidden disks."""
    return [f"/sys/block/{name}" for name in drive["queues"]] or [block_folder(drive)]


def list_disks(system: System) -> list[Drive]:
    disks = [_describe(system, folder) for folder in _disk_folders(system)]
    names = Counter(name for disk in disks for name in dict.fromkeys([disk["serial"], disk["wwid"]]))
    for disk in disks:
        disk["id"] = next((name for name in (disk["serial"], disk["wwid"]) if name and names[name] == 1), disk["path"])
    return disks


def find_again(system: System, drive: Drive) -> Drive:
    """The same drive under its present name: names move at every boot."""
    alike = (_describe(system, folder) for folder in _disk_folders(system) if _wwid(system, folder) == drive["wwid"])
    found = [disk for disk in alike if identity(disk) == identity(drive)]
    if not found:
        raise NoAnswerError(f"the drive that was {drive['path']} is no longer on this host")
    if len(found) > 1:
        raise BenchError(f"{' and '.join(disk['path'] for disk in found)} have the same serial and WWID")
    found[0]["id"] = drive["id"]
    return found[0]


def has_poll_queues(system: System, drive: Drive) -> bool:
    """Whether the drive can be polled.

    This asks the disks that own the queues, because a multipath head can say yes when there are none.
    """
    return bool(drive["queues"]) and all(
        system.read_int(f"/sys/block/{disk}/queue/io_poll") == 1 for disk in drive["queues"]
    )


def queue_counts(system: System, controller: str) -> QueueCounts | None:
    """Count a PCIe controller's I/O queues. A poll queue is one that no interrupt line serves.

    None for a controller on a fabric, without a namespace, or whose lines the kernel does not show.
    """
    folder = f"/sys/class/nvme/{controller}"
    device = system.resolve(f"{folder}/device")
    queues = next(system.path(folder).glob("nvme*/mq"), None)
    if not queues or system.read(f"{folder}/transport") != "pcie":
        return None
    lines = [path.name for path in system.path(device).glob("msi_irqs/*")] or [system.read(f"{device}/irq")]
    handlers = " ".join(system.read(f"/sys/kernel/irq/{line}/actions") for line in lines)
    interrupt = len(set(re.findall(rf"\b{controller}q[1-9]\d*", handlers)))  # Queue 0 is the admin queue.
    poll = len(list(queues.glob("[0-9]*"))) - interrupt
    if not interrupt or poll < 0:
        return None
    model = system.read(f"{folder}/model")
    return {"pci_address": basename(device), "model": model, "interrupt": interrupt, "poll": poll}


def all_queue_counts(system: System) -> list[QueueCounts]:
    counts = (queue_counts(system, basename(folder)) for folder in system.glob("/sys/class/nvme/nvme*"))
    return sorted(filter(None, counts), key=lambda each: each["pci_address"])


def vmd_above(device: str) -> str:
    """The folder of the Intel VMD that a PCI device is behind, if any. VMD's own PCI domains begin at 10000."""
    found = re.match(r"(.*)/pci[0-9a-f]{5,}:[0-9a-f]{2}/", device)
    return found[1] if found else ""


def identity(drive: Drive) -> tuple[object, ...]:
    return drive["serial"], drive["wwid"], drive["size_bytes"], drive["anchor"]


def _disk_folders(system: System) -> list[str]:
    folders = system.glob("/sys/block/*")
    return [each for each in folders if system.read_int(f"{each}/size") and not system.read_int(f"{each}/hidden")]


def _wwid(system: System, folder: str) -> str:
    return system.read(f"{folder}/wwid") or system.read(f"{folder}/device/wwid")


def _describe(system: System, folder: str) -> Drive:
    def first(*names: str) -> str:
        return next(filter(None, (system.read(f"{folder}/{name}") for name in names)), "")

    name = basename(folder)
    drive = blank_drive("block", "/dev/" + name.replace("!", "/"), int(first("size")) * 512)
    drive["serial"] = first("device/serial", "serial")
    drive["wwid"] = _wwid(system, folder)
    drive["model"] = first("device/model") or ("loop device" if name.startswith("loop") else "unknown")
    drive["firmware"] = first("device/firmware_rev", "device/rev")
    drive["sector_bytes"] = int(first("queue/logical_block_size") or 512)
    drive["write_unit_bytes"] = max(int(first("queue/minimum_io_size") or 0), drive["sector_bytes"])
    drive["transport"] = _network_under(system, folder)
    if not (drive["serial"] or drive["wwid"]):
        # A bare kernel name is good only until the next boot.
        drive["anchor"] = first("dm/uuid", "md/uuid") or f"{name} {first('loop/backing_file') or system.boot_id}"
    namespace = re.fullmatch(r"(nvme\d+)(n\d+)", name)
    if namespace:
        hidden = system.glob(f"/sys/block/{namespace[1]}c[0-9]*{namespace[2]}")
        _add_controllers(system, drive, hidden or [folder])
    return drive


def _network_under(system: System, folder: str) -> str:
    """The kind of network behind a disk, or behind any that it is built on."""
    own = [kind for kind, pattern in NETWORKS.items() if re.search(pattern, system.resolve(folder))]
    below = (_network_under(system, member) for member in system.glob(f"{folder}/slaves/*"))
    return next(filter(None, [*own, *below]), "")


def _add_controllers(system: System, drive: Drive, queue_folders: list[str]) -> None:
    controllers = [system.resolve(f"{folder}/device") for folder in queue_folders]
    transports = {system.read(f"{controller}/transport") or "unknown" for controller in controllers}
    drive["kind"] = "nvme"
    drive["queues"] = [basename(folder) for folder in queue_folders]
    drive["controllers"] = [basename(controller) for controller in controllers]
    drive["transport"] = "+".join(sorted(transports))
    if drive["transport"] == "pcie":
        _add_pci(system, drive, system.resolve(f"{controllers[0]}/device"))


def _add_pci(system: System, drive: Drive, device: str) -> None:
    def number(name: str) -> float | None:
        found = re.match(r"[\d.]+", system.read(f"{device}/{name}"))
        return float(found[0]) if found else None

    node = system.read_int(f"{device}/numa_node")
    drive["numa_node"] = node if node is not None and node >= 0 else None
    drive["pci_address"] = basename(device)
    drive["pci_id"] = ":".join(system.read(f"{device}/{part}")[2:] for part in ("vendor", "device"))
    drive["behind"] = _behind(system, device)
    drive["link"] = {
        "speed_gt_per_s": number("current_link_speed"),
        "width": number("current_link_width"),
        "max_speed_gt_per_s": number("max_link_speed"),
        "max_width": number("max_link_width"),
    }


def _behind(system: System, device: str) -> str:
    parts = device.split("/")[:-1]
    bridges = [part for part in parts if PCI_ADDRESS.fullmatch(part)]
    if not bridges:
        return "root complex"
    if vmd_above(device):
        return "vmd"
    root_port = "/".join(parts[: parts.index(bridges[0]) + 1])
    if INTEL_CHIPSET_PORT.fullmatch(bridges[0]) and system.read(f"{root_port}/vendor") == "0x8086":
        return "chipset"
    return "switch" if len(bridges) > 1 else "root port"


def can_discard(system: System, drive: Drive) -> bool:
    return drive["kind"] != "file" and bool(system.read_int(f"{block_folder(drive)}/queue/discard_max_bytes"))
