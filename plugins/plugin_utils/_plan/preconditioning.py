"""Preconditioning methods, as steps. The colon in their names keeps them apart from any point's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ...module_utils._common.errors import BenchError
from ...module_utils._model.drive import Drive, Target, is_optane
from ...module_utils._model.plan import Search
from ...module_utils._model.searches import WINDOW
from ...module_utils._model.steady_state import LEAST_DRIVE_WRITES
from ...module_utils._model.step import Step, new_step
from ...module_utils._model.step_kinds import DISCARD, FILL, FORMAT, LAYOUT, ROUND, VERIFY
from ...module_utils._model.workload import plain_workload
from .._config.inputs import Inputs, as_int, as_seconds
from .._config.points import SHORTEST_S

FILL_BYTES = 128 * 1024
PART_PERCENT = 10  # The random writes before the rounds come in parts, and each is one point of the curve.
RANDOM_PARTS = (101, 103)  # One for each pass, with no common factor. A stop loses one part at most.
SPRANDOM, SPRANDOM_PARTS = "precondition:sprandom", 100
# No drive tells its spare area. Too high a figure costs a few writes, and too low a one leaves fresh flash.
SPARE_PERCENT = 38
SETTLING_PERCENT = 7  # Straight after sprandom, flash is up to a sixth too fast, and rounds on a slow drive miss that.
MOST_ROUNDS, USUAL_ROUNDS = 25, WINDOW
ROUNDS = [f"precondition:round-{number}" for number in range(1, MOST_ROUNDS + 1)]
STEADY_SEARCH: Search = {"rule": "steady", "steps": ROUNDS}


class Preconditioning(NamedTuple):
    method: str = "none"
    fill_percent: int = 90
    round_s: float = 60
    sector_bytes: int | None = None  # To format to.
    sprandom: bool = False  # Whether `steady` uses fio's option of that name.
    verifies: bool = False  # Whether each drive is first written whole and read back, which ends any earlier state.

    def method_for(self, drive: Drive) -> str:
        if self.method != "auto":
            return self.method
        return _method_of_auto(drive)

    def format_for(self, target: Target) -> int | None:
        """The sector size to format this drive to, if it is to be formatted."""
        drive = target["drive"]
        is_needed = target["erase"] and drive["kind"] == "nvme" and self.sector_bytes != drive["sector_bytes"]
        return self.sector_bytes if is_needed else None

    def finds_state_kept(self, target: Target) -> bool:
        """Whether `auto` can leave the drive out, because it is still as an earlier run's preconditioning left it."""
        is_kept = target["state"] == self.method_for(target["drive"]) and not (self.format_for(target) or self.verifies)
        return self.method == "auto" and is_kept

    def steps(self, method: str) -> list[Step]:
        sequential = [_discard("precondition"), _fill("precondition:fill-1"), _fill("precondition:fill-2")]
        random: list[Step] = [
            {**_fill(f"precondition:random-{number}", "randwrite", 4096, 32), "parts": parts}
            for number, parts in enumerate(RANDOM_PARTS, 1)
        ]
        small_writes = plain_workload("randwrite", 4096, [8] * 4)
        drive_write: list[Step] = [
            {**new_step(f"precondition:random-writes-{number}", FILL, small_writes), "random_percent": PART_PERCENT}
            for number in range(1, 100 * LEAST_DRIVE_WRITES // PART_PERCENT + 1)
        ]
        sprandom: Step = {
            **_fill(SPRANDOM, "randwrite", 4096, 64),
            "spare_percent": SPARE_PERCENT,
            "parts": SPRANDOM_PARTS,
        }
        settling: Step = {**new_step("precondition:settling", FILL, small_writes), "random_percent": SETTLING_PERCENT}
        aging = [_discard("precondition"), sprandom, settling] if self.sprandom else sequential + drive_write
        rounds: list[Step] = [
            {
                **new_step(name, ROUND, small_writes, self.round_s),
                "scales": True,
                "optional": True,
                "unlikely": index >= USUAL_ROUNDS,
            }
            for index, name in enumerate(ROUNDS)
        ]
        return {
            "sequential": sequential,
            "steady": aging + rounds,
            "random": random,
            "fill": fill_level("precondition", self.fill_percent, stage=0),
            "none": [],
        }[method]


def read_preconditioning(inputs: Inputs) -> Preconditioning:
    sector_bytes = inputs["precondition_format_bytes"]
    if sector_bytes not in (None, "512", "4096", "4k"):
        raise BenchError(f"precondition_format_bytes: {sector_bytes!r} is neither 512 nor 4096.")
    return Preconditioning(
        inputs["precondition_method"],
        as_int(inputs["precondition_fill_percent"], "precondition_fill_percent", 1, 100),
        as_seconds(inputs["precondition_round"], "precondition_round", SHORTEST_S),
        sector_bytes and int(sector_bytes.replace("4k", "4096")),
        inputs["precondition_sprandom"],
        inputs["fleet_report_accept"],
    )


def fill_level(prefix: str, percent: int, stage: int) -> list[Step]:
    return [{**_discard(prefix), "stage": stage}, {**_fill(f"{prefix}:fill"), "stage": stage, "span_percent": percent}]


def format_step(sector_bytes: int) -> Step:
    return new_step("precondition:format", FORMAT, plain_workload("write", sector_bytes, [1]))


def verify_step() -> Step:
    return new_step("accept:verify", VERIFY, plain_workload("write", FILL_BYTES, [32]))


def layout_step() -> Step:
    """The step that writes a scratch file once. A read of blocks that were never written would not reach the disk."""
    return new_step("scratch:layout", LAYOUT, plain_workload("write", FILL_BYTES, [16]))


def _discard(prefix: str) -> Step:
    return new_step(f"{prefix}:discard", DISCARD, plain_workload("trim", 2**30, [1], "psync"))


def _fill(name: str, rw: str = "write", bs_bytes: int = FILL_BYTES, depth: int = 128) -> Step:
    return new_step(name, FILL, plain_workload(rw, bs_bytes, [depth]))


def method_in(step_names: Iterable[str], drive: Drive) -> str:
    """The method by which a recorded run prepared a drive. With no step of any, `auto` had kept an earlier state."""
    names = set(step_names)
    signs = {"steady": ROUNDS[0], "random": "precondition:random-1", "sequential": "precondition:fill-1"}
    found = (method for method, sign in (signs | {"fill": "precondition:fill"}).items() if sign in names)
    return next(found, None) or _method_of_auto(drive)


def _method_of_auto(drive: Drive) -> str:
    file_backed = drive["kind"] == "file" or drive["path"].startswith("/dev/loop")
    return "sequential" if file_backed or is_optane(drive) else "steady"
