"""The checks against the spec and the limits as text, for both the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, get_args

from .._analysis.checks import by_limit, measured, size_of_miss, worst_check
from .._analysis.report_format import UNDECIDED, CheckEntry, CheckResult
from .._analysis.wording import name_of
from .._common.text import by_text, join_names


class LimitLine(NamedTuple):
    """All the checks of one limit, as one line of a table."""

    source: str
    limit: str
    result: CheckResult
    counts: str
    worst: str
    remark: str


def limit_lines(checks: Sequence[CheckEntry]) -> list[LimitLine]:
    return [limit_line(source, limit, members) for (source, limit), members in by_limit(checks).items()]


def limit_line(source: str, limit: str, checks: Sequence[CheckEntry]) -> LimitLine:
    counts, worst = Counter(check["result"] for check in checks), worst_check(checks)
    # A reason is said of the drives that have it, so that one drive's excuse does not pass for another's.
    undecided = (check for check in checks if check["result"] == UNDECIDED)
    reasons = by_text((name_of(check["host"], check["drive"]), check["reason"]) for check in undecided)
    miss = f" ({size})" if (size := size_of_miss(worst)) else ""
    return LimitLine(
        source=source,
        limit=limit,
        result=worst["result"],
        counts=", ".join(f"{counts[each]:,} {each}" for each in get_args(CheckResult) if counts[each]),
        worst=f"{measured(worst)}{miss} on {name_of(worst['host'], worst['drive'])}" if worst["bounds"] else "",
        remark="; ".join(f"undecided for {join_names(names, 2)}: {why}" for why, names in reasons.items())
        or worst["reason"],
    )
