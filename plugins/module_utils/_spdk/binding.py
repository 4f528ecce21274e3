"""Whether a drive's controller may be taken from the kernel."""

from __future__ import annotations

import re
from os.path import basename

from .._common.errors import BenchError
from .._drives.sysfs import identity, list_disks
from .._host.system import System
from .._model.drive import Drive, Target

# Drivers that vfio tolerates in a device's IOMMU group.
HARMLESS_DRIVERS = ("", "pcieport", "pci-stub", "vfio-pci")


def pci_folder(address: str) -> str:
    return f"/sys/bus/pci/devices/{address}"


def driver_of(system: System, address: str) -> str:
    link = f"{pci_folder(address)}/driver"
    return basename(system.resolve(link)) if system.exists(link) else ""


def user_space_driver(system: System, address: str) -> str:
    return "vfio-pci" if system.exists(f"{pci_folder(address)}/iommu_group") else "uio_pci_generic"


def namespaces_to_bind(system: System, drive: Drive, targets: list[Target]) -> list[Target]:
    """All namespaces of the drive's controller, since binding takes them all.

    Raises unless each has consent, and no other device would be taken.
    """
    address = drive["pci_address"]
    if drive["transport"] != "pcie" or len(drive["controllers"]) != 1:
        raise BenchError("it is not a local NVMe drive with one controller")
    if drive["behind"] == "vmd":
        raise BenchError("it is behind Intel VMD, and SPDK would have to take over the whole VMD controller")
    if system.read_int(f"{pci_folder(address)}/sriov_numvfs"):
        raise BenchError("it has virtual functions, which unbinding it would remove")
    consented = {identity(target["drive"]): target for target in targets if target["erase"]}
    disks = [disk for disk in list_disks(system) if set(disk["controllers"]) & set(drive["controllers"])]
    for disk in disks:
        if identity(disk) not in consented:
            raise BenchError(f"its controller also has {disk['id']}, which is not both selected and in drives_erase")
    children = map(basename, system.glob(f"{pci_folder(address)}/nvme/{drive['controllers'][0]}/*"))
    if len({found[1] for name in children if (found := re.fullmatch(r"(?:nvme|ng)[\dc]+n(\d+)", name))}) > len(disks):
        raise BenchError("its controller has a namespace that is not a block device, and so cannot be checked")
    for other in map(basename, system.glob(f"{pci_folder(address)}/iommu_group/devices/*")):
        if other != address and driver_of(system, other) not in HARMLESS_DRIVERS:
            also = f"{other} ({driver_of(system, other)})"
            raise BenchError(f"it shares its IOMMU group with {also}, which would have to be unbound too")
    return [consented[identity(disk)] for disk in disks]


def refuse_unless_bindable(system: System, targets: list[Target]) -> None:
    for target in (target for target in targets if target["erase"] and target["drive"]["kind"] != "memory"):
        try:
            namespaces_to_bind(system, target["drive"], targets)
        except BenchError as error:
            raise BenchError(f"Refusing to bind {target['drive']['id']} for SPDK: {error}.") from error
