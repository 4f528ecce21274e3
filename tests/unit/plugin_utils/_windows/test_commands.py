import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._windows.commands import arguments_of, fit_to_diskspd
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._windows.disks import windows_path

from support.builders import matrix, plan, scratch_target

TABLE_4 = [
    "-d600 -b4k -w0 -r -o4 -t8 -h -L",
    "-d600 -b4k -w100 -r -o4 -t8 -h -L",
    "-d600 -b4k -w30 -r -o4 -t8 -h -L",
    "-d600 -b64k -w0 -r -o4 -t8 -h -L",
    "-d600 -b64k -w100 -r -o4 -t8 -h -L",
    "-d600 -b4k -w0 -r -o1 -t1 -h -L",
    "-d600 -b4k -w100 -r -o1 -t1 -h -L",
]


def command_lines(*points, **variables):
    the_plan = plan([scratch_target("f")], matrix(*points, **variables))
    fit_to_diskspd(the_plan)
    return {arguments_of(step) for step in the_plan["steps"] if step["kind"] == "point"}


def test_the_command_lines_are_the_guides_with_its_slips_corrected():
    sequential = [line.replace("-r", "-si") if "64k" in line else line for line in TABLE_4]
    assert command_lines(fio_matrix_suites=["windows_guide"]) == {
        f"{line} -Rxml".replace("-h", "-Sh") for line in sequential
    }
    assert "-d30 -W2 -b4k -w0 -r -o4 -t4 -Sh -L -Rxml" in command_lines(
        fio_matrix_suites=["quick"], fio_matrix_ramp=1.5
    )


@pytest.mark.parametrize(
    "options", [{"depth": 7}, {"ioengine": "libaio"}, {"rate_iops": 5}, {"fill": 50}, {"hipri": False}]
)
def test_a_point_that_diskspd_would_not_run_as_named_is_refused(options):
    with pytest.raises(BenchError, match="plain points"):
        command_lines({"rw": "randread", **options})


@pytest.mark.parametrize(
    "path", ["D:", "D:\\", "#1", "\\\\.\\PhysicalDrive1", 'D:\\a" "#0', "D:\\a:b", "D:\\..\\a", "/tmp/a"]
)
def test_a_scratch_files_name_cannot_mean_anything_else(path):
    assert windows_path("D:\\my tests\\a.dat", "file")
    with pytest.raises(BenchError, match="plain full path"):
        windows_path(path, "file")
