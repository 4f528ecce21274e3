"""The NVMe health log, read as the raw page: nvme-cli's JSON differs by version and locale."""

from __future__ import annotations

from typing import BinaryIO

from .._common.errors import BenchError
from .._host.system import System
from .._model.drive import Drive
from .admin import admin_command

GET_LOG_PAGE = 0x02
HEALTH_LOG = 0x02
PAGE_BYTES = 512
ALL_NAMESPACES = 0xFFFFFFFF
DATA_UNIT_BYTES = 512_000


def parse_health_log(page: bytes) -> dict[str, int]:
    def field(offset: int, length: int) -> int:
        return int.from_bytes(page[offset : offset + length], "little")

    return {
        "critical_warning": field(0, 1),
        "temperature_c": field(1, 2) - 273,
        "available_spare_percent": field(3, 1),
        "spare_threshold_percent": field(4, 1),
        "used_percent": field(5, 1),
        "bytes_read": field(32, 16) * DATA_UNIT_BYTES,
        "bytes_written": field(48, 16) * DATA_UNIT_BYTES,
        "power_on_hours": field(128, 16),
        "unsafe_shutdowns": field(144, 16),
        "media_errors": field(160, 16),
        "over_temperature_minutes": field(192, 4) + field(196, 4),
        "throttled_s": field(224, 4) + field(228, 4),
    }


def open_controller(system: System, drive: Drive) -> BinaryIO:
    """Open an NVMe drive's first controller."""
    return system.path(f"/dev/{drive['controllers'][0]}").open("rb", buffering=0)


def read_log_page(descriptor: int, log: int, uuid_index: int = 0) -> bytes:
    request = log | (PAGE_BYTES // 4 - 1) << 16
    return admin_command(descriptor, GET_LOG_PAGE, ALL_NAMESPACES, request, PAGE_BYTES, uuid_index=uuid_index)


def read_health_log(system: System, drive: Drive) -> dict[str, int]:
    with open_controller(system, drive) as controller:
        return parse_health_log(read_log_page(controller.fileno(), HEALTH_LOG))


def read_smart(system: System, drive: Drive) -> dict[str, int] | None:
    """The health log. None if this is no NVMe drive, or it does not answer."""
    try:
        return read_health_log(system, drive) if drive["controllers"] else None
    except (BenchError, OSError):
        return None


def with_worst_of(earlier: dict[str, int], latest: dict[str, int]) -> dict[str, int]:
    """The latest reading, with the worse value of each field from which a drive can recover."""
    return {
        **latest,
        "critical_warning": earlier["critical_warning"] | latest["critical_warning"],
        "temperature_c": max(earlier["temperature_c"], latest["temperature_c"]),
        "available_spare_percent": min(earlier["available_spare_percent"], latest["available_spare_percent"]),
    }
