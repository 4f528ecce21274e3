import re
import time

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.drive_inputs import read_consent, read_selectors
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.inputs import as_deadline
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.spelling import check_spelling
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.tuning_inputs import reboot_options, wanted_by
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import choose_run_id
from builders import inputs, points


def selectors(value):
    return read_selectors(inputs(drives_select=value), lambda path, _where: path)


def refused(text):
    return pytest.raises(BenchError, match=re.escape(text))


def test_the_suites_are_those_of_the_publications():
    def shapes(suite):
        return {
            step["name"]: (step["workload"]["depths"], step["runtime_s"]) for step in points(fio_matrix_suites=[suite])
        }

    assert shapes("quick") == {
        f"{rw}-4k-qd{sum(depths)}": (depths, 30) for rw in ("randread", "randwrite") for depths in ([1], [4] * 4)
    }
    assert shapes("spec").keys() - shapes("quick").keys() == {"randrw70-4k-qd16"}
    assert shapes("spec")["randrw70-4k-qd16"] == ([4] * 4, 300)
    ladder = {"1": [1], "2": [1] * 2, "4": [1] * 4, "8-j8": [1] * 8, "16-j8": [2] * 8, "32-j8": [4] * 8}
    ladder |= {"64-j8": [8] * 8, "128-j8": [16] * 8}
    assert shapes("qd_ladder") == {
        f"{rw}-4k-qd{name}": (depths, 300) for rw in ("randread", "randwrite") for name, depths in ladder.items()
    }


def test_a_point_that_two_suites_share_runs_once_for_the_longer_time():
    steps = points({"rw": "randread", "bs": 4096}, fio_matrix_suites="quick, spec")
    assert [step["runtime_s"] for step in steps] == [300] * 5


@pytest.mark.parametrize(
    ("point", "name", "polls"),
    [
        ({"rw": "randread"}, "randread-4k-qd1", True),
        ({"rw": "randread", "hipri": "false"}, "randread-4k-qd1-nohipri", False),
        ({"rw": "randread", "ioengine": "io_uring"}, "randread-4k-qd1-io_uring", False),
        ({"rw": "randread", "ioengine": "pvsync2", "hipri": 1}, "randread-4k-qd1-pvsync2-hipri", True),
        ({"rw": "read", "bs": "1M", "iodepth": "8"}, "read-1m-qd8-j1", False),
        ({"rw": "readwrite", "bs": 512, "numjobs": 2}, "rw50-512-qd2", False),
        ({"rw": "randrw", "rwmixread": 100}, "randread-4k-qd1", True),
        ({"rw": "write", "rate": "100m", "rate_iops": 50}, "write-4k-qd1-rate100m-iops50", True),
        ({"rw": "write", "name": "mine"}, "mine", True),
    ],
)
def test_a_point_is_named_by_its_workload(point, name, polls):
    (step,) = points(point)
    assert (step["name"], step["workload"]["poll"], step["runtime_s"]) == (name, polls, 60)


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ({"rw": "read", "iodpeth": 4}, "iodpeth is not an option that a point may have. Did you mean iodepth?"),
        *(({"rw": "read", key: "x"}, f"{key} is not an option") for key in ("exec_prerun", "filename", "write_iolog")),
        ({"rw": "read", "ioengine": "external:/tmp/x.so"}, "is not allowed"),
        ({"rw": "read\nexec_prerun=id"}, "is unknown"),
        ({"rw": "read", "bs": "4k\nfilename=x"}, "is not a size"),
        ({"rw": "read", "bs": "$pagesize*2"}, "is not a size"),
        ({"rw": "read", "bs": 1000}, "multiple of 512"),
        ({"rw": "read", "name": "../x"}, "letters, digits"),
        ({"rw": "read", "iodepth": 0}, "from 1 to 4096"),
        ({"rw": "read", "iodepth": True}, "not a whole number"),
        ({"rw": "read", "runtime": "soon"}, "is not a time"),
        ({"rw": "randrw", "rate_iops": 70}, "the mix would not be as named"),
        ({"rw": "read", "rate": "1m", "ramp_time": 60}, "the ramp must be shorter"),
        ({"rw": "read", "rwmixread": 70}, "no effect"),
        ({"rw": "read", "ioengine": "psync", "iodepth": 4}, "one I/O at a time"),
        ({"rw": "read", "ioengine": "libaio", "hipri": True}, "cannot poll"),
        ({"bs": "4k"}, "every point needs one"),
        ("randread", "is not a point"),
    ],
)
def test_a_bad_point_is_refused_by_name(point, message):
    with refused(message):
        points(point)


def test_two_workloads_cannot_share_a_name():
    with refused("already named randread-4k-qd1"):
        points({"rw": "write", "name": "randread-4k-qd1"}, fio_matrix_suites=["quick"])


def test_an_unknown_suite_gets_a_suggestion():
    with refused("'qiuck' is unknown. Did you mean quick?"):
        points(fio_matrix_suites=["qiuck"])


def test_strings_mean_what_typed_values_do():
    typed = points({"rw": "read", "iodepth": 4}, fio_matrix_suites=["quick", "spec"], fio_matrix_runtime=300)
    text = {"fio_matrix_suites": "quick, spec", "fio_matrix_runtime": "5m", "fio_matrix_ramp": ""}
    assert points(fio_matrix_points='[{"rw": "read", "iodepth": 4}]', **text) == typed
    assert inputs(kernel_tuning_reboot="false")["kernel_tuning_reboot"] is False
    assert read_consent(inputs(drives_erase="0123, AB"))["erase"] == ["0123", "AB"]
    assert read_consent(inputs(drives_erase="[0123]"))["erase"] == ["0123"]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "is empty"),
        (["/dev/nvme0n1"], "is not a selector"),
        ([{"seriall": "A"}], "Did you mean serial?"),
        ([{"serial": 123}], "Put it in quotes"),
        ([{"serial": "A", "model": "B"}], "exactly one"),
        ([{"file": "/x"}], "file with size"),
        ([{"file": "/x", "size": "big"}], "'big' is not a size"),
        ([{"file": "/x", "size": "4k"}], "least size"),
        ([{"file": "/x\ny", "size": "4M"}], "control character"),
        ([{"file": "/x", "size": "4M"}] * 2, "twice"),
        ([{"path": "nvme0n1"}], "not a full path"),
        ([{"query": "[?model =="}], "the query"),
    ],
)
def test_a_bad_selector_is_refused(value, message):
    with refused(message):
        selectors(value)


@pytest.mark.parametrize("value", [[83], 83, [True], [None]])
def test_a_consent_that_yaml_did_not_read_as_text_is_refused(value):
    with refused("Put it in quotes"):
        read_consent(inputs(drives_erase=value))


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("fio_matrix_suite", "Did you mean fio_matrix_suites?"),
        ("fio_matrix_ramp_time", "Did you mean fio_matrix_"),
        ("nvmefleet_tune", "Did you mean nvmefleet_tuning?"),
        ("nvmfleet_tuning", "Did you mean nvmefleet_tuning?"),
        ("drive_select", "Did you mean drives_select?"),
        ("drives_selection", "Did you mean drives_select?"),
        ("precondition_mode", "Did you mean precondition_method?"),
        ("nvmefleet_timeout", "Each role's README"),
        ("fleet_report_anything", "Each role's README"),
    ],
)
def test_a_misspelt_variable_is_refused_and_a_strangers_is_not(name, hint):
    accepted = [
        "drives_count",
        "kernel_tuning_sysctls",
        "fio_version",
        "nvmefleet",
        "nvmefleet_slice_1f",
        "nvmefleet_run_id",
    ]
    with refused(f"{name} is not a variable of nvmefleet.bench. {hint}"):
        check_spelling([*accepted, name])


def test_the_run_id():
    assert choose_run_id(inputs(), {"awx_job_id": 7}) == "awx-7"
    assert choose_run_id(inputs(), {"awx_job_id": 7, "awx_workflow_job_id": 5}) == "awx-5"
    assert re.fullmatch(r"\d{8}T\d{6}Z", choose_run_id(inputs(nvmefleet_run_id=""), {}))
    for bad in ("..", "a/b", "a b"):
        with refused("nvmefleet_run_id"):
            choose_run_id(inputs(nvmefleet_run_id=bad), {})


def test_switches_follow_the_profile_unless_set_and_none_overrides_them():
    def cpu(**variables):
        return wanted_by("cpu_tuning", inputs(**variables))

    assert cpu() == {"runtime": {"governor": "performance", "smt": None, "turbo": None, "idle_states": None}}
    assert cpu(nvmefleet_tuning="benchmark", cpu_tuning_disable_turbo="no")["runtime"] == {
        "governor": "performance",
        "smt": "off",
        "turbo": None,
        "idle_states": "off",
    }
    assert cpu(nvmefleet_tuning="none", cpu_tuning_disable_turbo=True) == {}


def test_commas_stay_inside_boot_arguments():
    wanted = wanted_by("kernel_tuning", inputs(kernel_tuning_boot_args="isolcpus=1,2, nosmt quiet"))
    assert wanted["kernel"]["boot_args"] == ["isolcpus=1,2", "nosmt", "quiet"]


@pytest.mark.parametrize(
    "argument", ['a="b', "a=$(id)", "a;b", "--", "root=/dev/sdb", "nvme.poll-queues=64", "rcu_nocbs=1"]
)
def test_a_dangerous_boot_argument_is_refused(argument):
    with refused("kernel_tuning_boot_args"):
        wanted_by("kernel_tuning", inputs(kernel_tuning_boot_args=[argument]))


def test_a_deadline_needs_a_unit_or_a_zone():
    assert as_deadline("2027-01-31T06:00+01:00", "x") == as_deadline("2027-01-31 05:00:00Z", "x") == 1801371600
    assert as_deadline("4h", "x") - time.time() == pytest.approx(4 * 3600, abs=60)
    for unclear in ("300", "05:00", "2027-01-31T05:00"):
        with refused("neither a length"):
            as_deadline(unclear, "x")


def test_reboot_options_are_checked_before_a_host_is_drained(tmp_path):
    (tmp_path / "play.yml").write_text("- hosts: all")
    for variables, message in [
        ({"kernel_tuning_reboot_batch": 0}, "neither a number"),
        ({"kernel_tuning_return_tasks": str(tmp_path / "none.yml")}, "No such file"),
        ({"kernel_tuning_drain_tasks": str(tmp_path / "play.yml")}, "not a list of tasks"),
    ]:
        with refused(message):
            reboot_options(inputs(**variables))
