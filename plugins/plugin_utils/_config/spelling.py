"""Refuse a misspelt variable. It would be ignored, and the run would not be the one that was asked for."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping

from ...module_utils._common.errors import BenchError
from .inputs import VARIABLES, Inputs

# Our other roles have names, such as kernel_tuning, that a site's own variables may begin with too.
RESERVED = ("nvmefleet_", "precondition_", "fio_matrix_", "fleet_report_", "fleet_history_")
# AWX passes these artifacts on as variables.
ARTIFACTS = SLICE_PREFIX, AUDIT_ARTIFACT, HISTORY_ARTIFACT = "nvmefleet_slice_", "nvmefleet_audit", "nvmefleet_history"
BEGINNINGS = {name[:3] for name in VARIABLES}
ENDINGS = tuple(name[-4:] for name in VARIABLES)


def check_spelling(names: Iterable[str]) -> None:
    for name in names:
        if name in VARIABLES or str(name).startswith(("__", "ansible_", *ARTIFACTS)):
            continue
        meant = _meant(str(name))
        if meant or str(name).startswith(RESERVED):
            hint = f"Did you mean {meant}?" if meant else "Each role's README lists its variables."
            raise BenchError(f"{name} is not a variable of nvmefleet.bench. {hint}")


def _meant(name: str) -> str | None:
    """The variable of ours that this name is a slip for, if any.

    Only names that begin or end like ours are compared, since comparing is slow.
    """
    plain = name.lower().replace("-", "_")
    if plain[:3] in BEGINNINGS:
        least_likeness = 0.85 if plain.startswith(RESERVED) else 0.88
    elif plain.endswith(ENDINGS) and not plain.endswith(tuple(f"_{ours}" for ours in VARIABLES)):
        least_likeness = 0.92  # But a prefix, as in site_drives_select, is no slip.
    else:
        return None
    return next(iter(difflib.get_close_matches(plain, VARIABLES, n=1, cutoff=least_likeness)), None)


def check_environment(environment: Mapping[str, str], inputs: Inputs) -> None:
    """Refuse an environment variable that is meant for us, since we read none.

    One that the inventory looks up, and so passes on, does no harm.
    """
    for name, value in environment.items():
        ours = name.lower()
        is_meant_for_us = value and ours in VARIABLES and (ours.startswith(RESERVED) or "_tuning_" in ours)
        if is_meant_for_us and inputs.overridden({ours: value})[ours] != inputs[ours]:
            raise BenchError(f"The environment variable {name} has no effect. Give it as -e {ours}={value}.")
