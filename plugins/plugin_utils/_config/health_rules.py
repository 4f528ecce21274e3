"""The rules that a drive's SMART and OCP logs are held to."""

from __future__ import annotations

from ...module_utils._common.errors import BenchError
from ...module_utils._drives.ocp import OCP_FIELDS
from ...module_utils._drives.smart import parse_health_log
from .inputs import Inputs, as_int, as_mapping, check_keys

FIELDS = (*parse_health_log(bytes(512)), *OCP_FIELDS)


# For each field: its min and max, before the run and after it, and the most by which it may rise in between.
HealthRules = dict[str, dict[str, int]]

# Those of OCP's own drive tests, ocp-diag-autoval-ssd, but for the uncorrectable reads.
ALWAYS: HealthRules = {
    "bad_user_blocks": {"rise": 3},
    "bad_system_blocks": {"rise": 3},
    "uncorrectable_reads": {"rise": 0},
    "end_to_end_errors": {"rise": 2},
    "pcie_correctable_errors": {"rise": 50},
}
WHEN_ACCEPTING: HealthRules = {"temperature_c": {"max": 74}, "available_spare_percent": {"min": 81}}


def read_health_rules(inputs: Inputs) -> HealthRules:
    """The user's rules. An empty one takes ours away."""
    name, rules = "fleet_report_health", HealthRules()
    given = as_mapping(inputs[name], name, "each field to its rule: {temperature_c: {max: 70}}")
    check_keys(given, name, FIELDS, "a field of SMART or of the OCP log")
    for field, rule in given.items():
        if not isinstance(rule or {}, dict):
            raise BenchError(f"{name}.{field}: {rule!r} is not a rule, such as {{max: 70}} or {{rise: 0}}.")
        check_keys(rule or {}, f"{name}.{field}", ("min", "max", "rise"), "a key of a rule")
        rules[field] = {key: as_int(value, f"{name}.{field}.{key}") for key, value in (rule or {}).items()}
    return rules


def rules_in_force(own: HealthRules, accepting: bool) -> HealthRules:
    return ALWAYS | (WHEN_ACCEPTING if accepting else {}) | own
