import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.spelling import check_environment, check_spelling

from support.builders import inputs
from support.refusals import refused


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


@pytest.mark.parametrize("name", ["NVMEFLEET_TUNING", "nvmefleet-tuning", "vmefleet_tuning", "mvmefleet_tuning"])
def test_a_near_miss_is_refused_wherever_its_slip_is(name):
    check_spelling(["site_fleet_report_limits", "my_drives_select", "postgres_tuning", "AWX_LIMIT"])
    with pytest.raises(BenchError, match=r"Did you mean nvmefleet_tuning\?"):
        check_spelling([name])


def test_an_environment_variable_that_the_inventory_passes_on_is_accepted():
    environment = {"NVMEFLEET_TUNING": "none", "SPDK_PATH": "/opt/spdk"}
    check_environment(environment, inputs(nvmefleet_tuning="none"))
    with pytest.raises(BenchError, match="Give it as -e nvmefleet_tuning=none"):
        check_environment(environment, inputs())
