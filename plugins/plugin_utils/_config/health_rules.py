"""The rules that a drive's SMART and OCP logs are held to."""

from __future__ import annotations

from ...module_utils._common.errors import BenchError
from ...module_utils._drives.ocp import OCP_FIELDS
from ...module_utils._drives.smart import parse_health_log
from .inputs import Inputs, as_int, as_mapping, check_keys

FIELDS = (*parse_health_log(bytes(512)), *OCP_FIELDS)


# For each field: its min and max, before the run and after it, and the most by which it may rise in between.
HealthRules = dict[str, dict[str, int]]
OwnRules = dict[str, dict[str, int | None]]  # The user's, in which None takes one of our bounds away.
BOUNDS = ("min", "max", "rise")
NULLS = (None, "null", "~")  # In a survey's text, every value stays text.

# Those of OCP's own drive tests, ocp-diag-autoval-ssd, but for the uncorrectable reads.
ALWAYS: HealthRules = {
    "bad_user_blocks": {"rise": 3},
    "bad_system_blocks": {"rise": 3},
    "uncorrectable_reads": {"rise": 0},
    "end_to_end_errors": {"rise": 2},
    "pcie_correctable_errors": {"rise": 50},
}
WHEN_ACCEPTING: HealthRules = {
    "temperature_c": {"max": 74},
    "available_spare_percent": {"min": 81},
    "media_errors": {"max": 0},
    "used_percent": {"max": 99},
    "over_temperature_minutes": {"rise": 0},
}


def read_health_rules(inputs: Inputs) -> OwnRules:
    name = "fleet_report_health"
    given = as_mapping(inputs[name], name, "each field to its rule: {temperature_c: {max: 70}}")
    check_keys(given, name, FIELDS, "a field of SMART or of the OCP log")
    rules = {field: _rule(rule, f"{name}.{field}") for field, rule in given.items()}
    if rules.get("media_errors", {}).get("rise"):
        raise BenchError(
            f"{name}.media_errors.rise would have no effect, because a new media error always fails a drive. "
            "To allow errors from before the run, give a max."
        )
    return rules


def _rule(given: object, where: str) -> dict[str, int | None]:
    if given in NULLS:
        return dict.fromkeys(BOUNDS)
    if not isinstance(given, dict):
        raise BenchError(f"{where}: {given!r} is not a rule, such as {{max: 0}} or {{rise: 0}}. null removes a rule.")
    check_keys(given, where, BOUNDS, "a key of a rule")
    return {key: None if value in NULLS else as_int(value, f"{where}.{key}") for key, value in given.items()}


def rules_in_force(own: OwnRules, accepting: bool) -> HealthRules:
    """Merge the user's rules with ours, bound by bound."""
    ours = ALWAYS | (WHEN_ACCEPTING if accepting else {})
    return {
        field: {key: value for key, value in {**ours.get(field, {}), **own.get(field, {})}.items() if value is not None}
        for field in (*ours, *own)
    }
