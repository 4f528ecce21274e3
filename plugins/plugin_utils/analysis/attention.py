"""The drives to look at: everything that the report holds against each, worst first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .baseline import WORSE, describe_change
from .checks import FAIL, describe_check, measured
from .wording import step_problems

KINDS = ("failed", "outlier", "regression", "out of limits")


class Finding(NamedTuple):
    host: str
    drive: str
    kind: str
    text: str
    weight: float = 1


def drives_to_look_at(report: Mapping[str, Any]) -> list[dict[str, Any]]:
    found: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(_findings(report), key=lambda each: (KINDS.index(each.kind), -each.weight)):
        found.setdefault((finding.host, finding.drive), []).append(finding)
    leads: dict[tuple[str, str], dict[str, None]] = {}
    for outlier in (outlier for row in report["points"] for outlier in row["outliers"]):
        leads.setdefault((outlier["host"], outlier["drive"]), {}).update(dict.fromkeys(outlier["leads"]))
    changed = (report["baseline"] or {}).get("host_changes", [])
    changes = {(each["host"], each["drive"]): each["changes"] for each in changed}
    return [
        {
            "host": host,
            "drive": drive,
            "findings": [{"kind": each.kind, "text": each.text} for each in _each_kind_first(findings)],
            "leads": list(leads.get((host, drive), ())),
            "changes": changes.get((host, drive), []),
        }
        for (host, drive), findings in found.items()
    ]


def _each_kind_first(findings: list[Finding]) -> list[Finding]:
    firsts = {finding.kind: finding for finding in reversed(findings)}
    return sorted(findings, key=lambda finding: finding is not firsts[finding.kind])


def _findings(report: Mapping[str, Any]) -> Iterator[Finding]:
    for drive in report["drives"]:
        for text in step_problems(drive["steps"], "failed"):
            yield Finding(drive["host"], drive["id"], "failed", text)
    for row in report["points"]:
        for each in row["outliers"]:
            text = f"{row['title']}: {each['reason']}"
            yield Finding(each["host"], each["drive"], "outlier", text, each["times_worse"])
    regressions: dict[tuple[str, str, str], Finding] = {}
    for each in (each for each in (report["baseline"] or {}).get("drives", []) if each["result"] == WORSE):
        text, weight = f"{each['title']}: {describe_change(each)}", max(each["ratio"], 1 / each["ratio"])
        key = each["host"], each["drive"], each["title"]
        if key not in regressions or weight > regressions[key].weight:
            regressions[key] = Finding(each["host"], each["drive"], "regression", text, weight)
    yield from regressions.values()
    for check in (check for check in report["checks"] if check["result"] == FAIL and check["host"]):
        low, high = check["bounds"]
        above = 0 if check["max"] is None else low / (check["max"] or 1)
        weight = max(above, (check["min"] or 0) / (high or 1))
        text = f"{describe_check(check)}: {measured(check)}"
        yield Finding(check["host"], check["drive"], "out of limits", text, weight)
