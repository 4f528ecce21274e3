"""What a host tells the controller before its plan is made."""

from __future__ import annotations

from typing import Any, TypedDict

from .drive import Core, Target


class EarlierRequest(TypedDict):
    """What a run that the host knows was started with."""

    inputs: dict[str, dict[str, Any]]  # For each role, its variables.
    rungs: list[str]
    preconditioning_steps: list[str]
    accepting: bool
    judged_by: dict[str, Any]


class FoundDrives(TypedDict):
    targets: list[Target]
    left_out: list[dict[str, str]]
    smart: dict[str, dict[str, int] | None]
    attached: bool  # The host knows the run id.
    asked_earlier: EarlierRequest | None
    finished_steps: dict[str, list[str]]  # For each drive.
    running_rung: str
    machine: str
    state_dir: str
    boot_is_tuned: bool
    powered_s: float
    cores: list[Core]
    has_fio: bool
    has_sprandom: bool
    no_trial_boot: str  # Why the host cannot have one, if it cannot.
