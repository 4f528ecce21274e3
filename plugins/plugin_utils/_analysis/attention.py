"""The drives to look at: those that failed or stand out, worst first, with what may be behind it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .findings import Code, Finding, by_drive

KINDS = {Code.LIMIT_MISSED: "out of limits", Code.REGRESSION: "regression", Code.OUTLIER: "outlier"}


def drives_to_look_at(report: Mapping[str, Any], findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """`findings` are in order, worst first."""
    leads: dict[tuple[str | None, str | None], dict[str, None]] = {}
    for outlier in (outlier for row in report["points"] for outlier in row["outliers"]):
        leads.setdefault((outlier["host"], outlier["drive"]), {}).update(dict.fromkeys(outlier["leads"]))
    changed = (report["baseline"] or {}).get("host_changes", [])
    changes = {(each["host"], each["drive"]): each["changes"] for each in changed}
    against = (each for each in findings if each.code.severity == "fail" or each.code is Code.OUTLIER)
    return [
        {
            "host": host,
            "drive": drive,
            "findings": [{"kind": KINDS.get(each.code, "failed"), "text": each.statement} for each in own],
            "leads": list(leads.get((host, drive), ())),
            "changes": changes.get((host, drive), []),
        }
        for (host, drive), own in by_drive(against).items()
        if drive is not None
    ]
