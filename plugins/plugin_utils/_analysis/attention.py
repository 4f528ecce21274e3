"""The drives to look at: those that failed or stand out, worst first, with the possible causes."""

from __future__ import annotations

from collections.abc import Sequence

from .findings import Code, Finding, by_drive
from .report_format import AttentionEntry, AttentionKind, BaselineChanges, RowEntry

KINDS: dict[Code, AttentionKind] = {
    Code.LIMIT_MISSED: "out of limits",
    Code.REGRESSION: "regression",
    Code.OUTLIER: "outlier",
}


def drives_to_look_at(
    findings: Sequence[Finding], rows: Sequence[RowEntry], baseline: BaselineChanges | None
) -> list[AttentionEntry]:
    """List each drive that failed or is an outlier. `findings` must be in order, worst first."""
    causes: dict[tuple[str | None, str], dict[str, None]] = {}
    for outlier in (outlier for row in rows for outlier in row["outliers"]):
        causes.setdefault((outlier["host"], outlier["drive"]), {}).update(dict.fromkeys(outlier["leads"]))
    changes: dict[tuple[str | None, str], list[str]] = {
        (each["host"], each["drive"]): each["changes"] for each in (baseline["host_changes"] if baseline else ())
    }
    serious = (each for each in findings if each.code.severity == "fail" or each.code is Code.OUTLIER)
    return [
        {
            "host": host,
            "drive": drive,
            "findings": [{"kind": KINDS.get(each.code, "failed"), "text": each.statement} for each in own],
            "leads": list(causes.get((host, drive), ())),
            "changes": changes.get((host, drive), []),
        }
        for (host, drive), own in by_drive(serious).items()
        if drive is not None
    ]
