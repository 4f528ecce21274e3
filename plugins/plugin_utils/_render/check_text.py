"""The checks against the spec and the limits as text, for both the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, get_args

from .._analysis.checks import by_limit, measured, worst_check
from .._analysis.report_format import UNDECIDED, CheckEntry, CheckResult
from .._analysis.wording import name_of


class LimitLine(NamedTuple):
    """All the checks of one limit, as one line of a table."""

    source: str
    limit: str
    result: CheckResult
    counts: str
    worst: str
    remark: str


def limit_lines(checks: Sequence[CheckEntry]) -> list[LimitLine]:
    return [_line(source, limit, members) for (source, limit), members in by_limit(checks).items()]


def _line(source: str, limit: str, checks: Sequence[CheckEntry]) -> LimitLine:
    counts, worst = Counter(check["result"] for check in checks), worst_check(checks)
    reasons = dict.fromkeys(check["reason"] for check in checks if check["result"] == UNDECIDED)
    return LimitLine(
        source=source,
        limit=limit,
        result=worst["result"],
        counts=", ".join(f"{counts[each]:,} {each}" for each in get_args(CheckResult) if counts[each]),
        worst=f"{measured(worst)} on {name_of(worst['host'], worst['drive'])}" if worst["bounds"] else "",
        remark=f"undecided: {'; '.join(reasons)}" if reasons else worst["reason"],
    )
