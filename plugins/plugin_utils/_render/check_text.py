"""The checks against the spec and the limits as text, for both the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from .._analysis.checks import FAIL, PASS, UNDECIDED, by_limit, measured, worst_check
from .._analysis.wording import name_of


def check_lines(checks: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    lines = []
    for (source, line), members in by_limit(checks).items():
        counts, worst = Counter(check["result"] for check in members), worst_check(members)
        reasons = dict.fromkeys(check["reason"] for check in members if check["result"] == UNDECIDED)
        lines.append(
            {
                "source": source,
                "line": line,
                "result": worst["result"],
                "counts": ", ".join(f"{counts[each]:,} {each}" for each in (PASS, FAIL, UNDECIDED) if counts[each]),
                "worst": f"{measured(worst)} on {name_of(worst)}" if worst["bounds"] else "",
                "why": f"undecided: {'; '.join(reasons)}" if reasons else worst["reason"],
            }
        )
    return lines
