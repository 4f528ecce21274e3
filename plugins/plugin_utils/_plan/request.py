"""What the user's variables ask of one host's plan, given the roles that take part."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from .._config.inputs import Inputs
from .._config.rungs import RungVariables, ladder_matrix, read_repeats, read_rungs
from .._config.suites import Matrix, read_matrix
from .preconditioning import Preconditioning, read_preconditioning


@dataclass(frozen=True)
class PlanRequest:
    inputs: Inputs
    roles: Collection[str]  # Some of precondition, fio_matrix and ladder.

    @property
    def measures_points(self) -> bool:
        return "fio_matrix" in self.roles

    @property
    def is_ladder(self) -> bool:
        return "ladder" in self.roles

    def preconditioning(self) -> Preconditioning | None:
        return read_preconditioning(self.inputs) if "precondition" in self.roles else None

    def matrix(self) -> Matrix:
        if not self.measures_points:
            return Matrix()
        return ladder_matrix(self.inputs) if self.is_ladder else read_matrix(self.inputs)

    def rungs(self) -> list[RungVariables]:
        return read_rungs(self.inputs) if self.is_ladder else []

    def repeats(self) -> int:
        return read_repeats(self.inputs, self.is_ladder)
