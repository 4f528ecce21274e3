"""Render the report as an AWX artifact: a few kilobytes, whatever the size of the fleet."""

from __future__ import annotations

from collections import Counter

from .._analysis.report_format import ReportSummary
from .._analysis.wording import name_of
from .._stats.figures import LatencyName

MOST_TEXTS, MOST_ROWS, LONGEST_TEXT = 10, 100, 300
FIGURES: tuple[LatencyName, ...] = ("mean", "p50", "p99", "p99.9", "p99.999")


def artifact(report: ReportSummary) -> dict[str, object]:
    return {
        **{name: report[name] for name in ("run_id", "started", "verdict", "fail_on")},
        "reasons": [inert(text) for text in report["reasons"][:MOST_TEXTS]],
        "findings": [
            {name: inert(value) if isinstance(value, str) else value for name, value in finding.items()}
            for finding in report["findings"][:MOST_TEXTS]
            if finding["severity"] != "warning"
        ],
        "codes": dict(Counter(finding["code"] for finding in report["findings"])),
        "failed_hosts": [inert(host) for host in report["failed_hosts"][:MOST_ROWS]],
        "drives": dict(Counter(drive["verdict"] for drive in report["drives"])),
        "hosts": {name: report["hosts"][name] for name in ("expected", "reported")},
        "attention": [inert(name_of(each["host"], each["drive"])) for each in report["attention"][:MOST_TEXTS]],
        "points": [
            {
                **{name: inert(row[name]) for name in ("name", "direction", "model", "completion")},
                "drives": row["drives"],
                "iops": round(row["iops"]),
                "latency_ns": {name: row["latency_ns"][name] for name in FIGURES},
            }
            for row in report["points"][:MOST_ROWS]
        ],
        "points_left_out": max(len(report["points"]) - MOST_ROWS, 0),
    }


def inert(text: str) -> str:
    """Shorten a text and replace its braces. A workflow's next job would otherwise evaluate them as a template."""
    return text[:LONGEST_TEXT].translate(str.maketrans("{}", "()"))
