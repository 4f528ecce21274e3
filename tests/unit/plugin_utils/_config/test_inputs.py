import time

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.drive_inputs import read_consent
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.inputs import as_deadline

from support.builders import inputs, points
from support.refusals import refused


def test_strings_mean_what_typed_values_do():
    typed = points({"rw": "read", "iodepth": 4}, fio_matrix_suites=["quick", "spec"], fio_matrix_runtime=300)
    text = {"fio_matrix_suites": "quick, spec", "fio_matrix_runtime": "5m", "fio_matrix_ramp": ""}
    assert points(fio_matrix_points='[{"rw": "read", "iodepth": 4}]', **text) == typed
    assert inputs(kernel_tuning_reboot="false")["kernel_tuning_reboot"] is False
    assert read_consent(inputs(drives_erase="0123, AB"))["erase"] == ["0123", "AB"]
    assert read_consent(inputs(drives_erase="[0123]"))["erase"] == ["0123"]


def test_a_deadline_needs_a_unit_or_a_zone():
    assert as_deadline("2027-01-31T06:00+01:00", "x") == as_deadline("2027-01-31 05:00:00Z", "x") == 1801371600
    assert as_deadline("4h", "x") - time.time() == pytest.approx(4 * 3600, abs=60)
    for unclear in ("300", "05:00", "2027-01-31T05:00"):
        with refused("neither a length"):
            as_deadline(unclear, "x")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, None) for name in ("drives_select", "fio_matrix_suites", "kernel_tuning_rcu_nocbs")),
        *((name, "") for name in ("nvmefleet_tuning", "precondition_method", "cpu_tuning_governor")),
    ],
)
def test_null_or_empty_never_selects_a_default_that_does_more(name, value):
    with pytest.raises(BenchError, match=f"{name} is {'empty' if value == '' else 'null'}"):
        inputs(**{name: value})[name]
    assert inputs(drives_erase=None, kernel_tuning_reboot=None)["drives_erase"] == []
