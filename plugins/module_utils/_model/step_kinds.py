"""The kinds of step, and what each means for a drive. Other code asks these, and does not compare their names."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypedDict

KindName = Literal[
    "format", "discard", "fill", "layout", "verify", "round", "point"
]  # As plans and records store them.


class StepKind(NamedTuple):
    name: KindName
    preconditions: bool  # It is part of a preconditioning method.
    prepares_contents: bool  # Later points rely on what it leaves on the drive, so it runs again if that is lost.
    moves_data: bool  # Its length and its wear grow with the bytes that it covers.


class HasKind(TypedDict):
    """A step of a plan, a record or a report."""

    kind: KindName


FORMAT = StepKind("format", preconditions=True, prepares_contents=False, moves_data=False)
DISCARD = StepKind("discard", preconditions=True, prepares_contents=True, moves_data=False)
FILL = StepKind("fill", preconditions=True, prepares_contents=True, moves_data=True)
# Writes a scratch file once, so that it has its blocks.
LAYOUT = StepKind("layout", preconditions=False, prepares_contents=True, moves_data=True)
# Writes the whole drive with checksums and reads it back, before anything else.
VERIFY = StepKind("verify", preconditions=False, prepares_contents=False, moves_data=True)
# One timed round of random writes on the way to the steady state.
ROUND = StepKind("round", preconditions=True, prepares_contents=True, moves_data=True)
POINT = StepKind("point", preconditions=False, prepares_contents=False, moves_data=True)

RUNNING_ORDER = (FORMAT, VERIFY, DISCARD, FILL, LAYOUT, ROUND, POINT)
_BY_NAME = {kind.name: kind for kind in RUNNING_ORDER}


def kind_of(step: HasKind) -> StepKind:
    return _BY_NAME[step["kind"]]


def is_point(step: HasKind) -> bool:
    return step["kind"] == POINT.name
