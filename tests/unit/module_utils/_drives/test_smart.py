from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.admin import COMMAND
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.smart import parse_health_log


def test_the_health_log():
    page = bytearray(512)
    page[1:3] = (310).to_bytes(2, "little")
    page[48:64] = (2**70).to_bytes(16, "little")
    page[160] = 3
    health = parse_health_log(bytes(page))
    assert (health["temperature_c"], health["bytes_written"], health["media_errors"]) == (37, 2**70 * 512_000, 3)
    assert COMMAND.size == 72


def test_the_spare_threshold_is_byte_4_of_the_log():
    log = parse_health_log(bytes([1, 0, 0, 7, 10, 101]).ljust(512, b"\0"))
    assert (log["available_spare_percent"], log["spare_threshold_percent"], log["used_percent"]) == (7, 10, 101)
