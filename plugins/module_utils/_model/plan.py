"""The plan: the steps that one host is to run."""

from __future__ import annotations

from typing import Any, TypedDict

from .drive import Target
from .metrics import Charted, DirectionName
from .setting_state import Outcome
from .step import Step
from .step_kinds import VERIFY, kind_of

PLAN_FORMAT = 2


class Search(TypedDict):
    """Steps that run in order until a rule says that it is enough."""

    rule: str
    steps: list[str]


class Curve(TypedDict):
    """Points that differ in one thing."""

    name: str
    points: list[str]
    xs: list[int]


class _Suite(TypedDict):
    name: str
    x: str
    y: list[Charted]
    stop_early: bool
    curves: list[Curve]


class Suite(_Suite, total=False):
    direction: DirectionName  # Its curves show this row of each point that has one, and not all of its I/Os.


class Rung(TypedDict):
    name: str
    settings: list[Outcome]


class Paging(TypedDict):
    allowed_bytes: int | None  # None: the host chooses.
    pmbench: str | None
    memory_drive: bool  # Intel Memory Drive Technology pages, out of the kernel's sight.


class Spdk(TypedDict):
    path: str
    tool: str


class _Plan(TypedDict):
    format: int
    run_id: str
    inputs: dict[str, Any]  # For each role, its variables under "given". A later call must ask for the same.
    fio: str
    paging: Paging | None
    spdk: Spdk | None
    settle_s: float
    targets: list[Target]
    left_out: list[dict[str, str]]
    steps: list[Step]
    searches: list[Search]
    suites: list[Suite]
    methods: dict[str, str]  # Each drive's preconditioning.
    kept: list[str]  # Drives that are still in that state, and so have no steps for it.
    most_drive_writes: float
    power_on: str  # What to do about Optane's first three hours.
    settings: list[Outcome]
    ladder: list[Rung]
    rung: str  # The one to run now.


class Plan(_Plan, total=False):
    kept_unproven: list[str]  # The kept drives whose steady state 0.1.0 had noted, after too few random writes.
    textfile_dir: str
    judged_by: dict[str, Any]  # The user's limits and their kin, for a controller that attaches without the folder.


def is_acceptance_test(plan: Plan) -> bool:
    return any(kind_of(step) is VERIFY for step in plan["steps"])
