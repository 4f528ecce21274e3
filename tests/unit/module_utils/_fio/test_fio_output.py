import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import DriveIoError
from ansible_collections.nvmefleet.bench.plugins.module_utils._fio.fio_output import check_data

PRINTED = "fio: io_u error on file /proc/self/fd/8: {}: read offset=8192, buflen=4096\n"


@pytest.mark.parametrize("cause", ["Input/output error", "No data available"])
def test_an_error_of_the_drive_is_told_with_its_place(cause):
    with pytest.raises(DriveIoError, match=f"in a read of 4096 bytes at offset 8192: {cause}$"):
        check_data(PRINTED.format(cause))


@pytest.mark.parametrize("cause", ["Invalid argument", "No space left on device", "Operation not supported"])
def test_an_error_of_the_host_is_not_held_against_the_drive(cause):
    check_data(PRINTED.format(cause))
