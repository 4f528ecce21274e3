"""What the page knows about each host and drive, apart from the figures: facts, SMART, checks and findings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from ...module_utils._common import units
from .._analysis.checks import badness, measured, size_of_miss
from .._analysis.drive_facts import facts_of
from .._analysis.findings import Code, Finding
from .._analysis.health import FIELD_NAMES
from .._analysis.report import Report
from .._analysis.report_format import CheckEntry, DriveEntry
from .._analysis.rows import UNSET_GROUP, group_of
from .page_subjects import Subjects

Limits = dict[tuple[str, str], list[CheckEntry]]  # By source and description.

OF_CHECKS = (Code.LIMIT_MISSED, Code.LIMIT_UNDECIDED)  # The page makes these from the checks, to stay small.


def drive_data(report: Report, limits: Limits, subjects: Subjects) -> dict[str, object]:
    summary = report.summary
    changes = summary["baseline"]["host_changes"] if summary["baseline"] else []
    return {
        "drives": _drives(report),
        "smartNames": FIELD_NAMES,
        "systems": [
            [subjects.number(host, None), {name: value for name, value in system.items() if value not in (None, "")}]
            for host, system in summary["systems"].items()
        ],
        "missing": [[subjects.number(each["host"], None), each["reason"]] for each in summary["hosts"]["missing"]],
        "attention": [[subjects.number(each["host"], each["drive"]), each["leads"]] for each in summary["attention"]],
        "changes": [[subjects.number(each["host"], each["drive"]), each["changes"]] for each in changes],
        "codes": [[code.name.lower(), code.severity] for code in Code],
        "findings": _findings([each for each in report.findings if each.code not in OF_CHECKS], subjects),
        "limits": [_limit(source, text, checks, subjects) for (source, text), checks in limits.items()],
    }


def _drives(report: Report) -> list[dict[str, object]]:
    summary, groups = report.summary, report.summary["groups"]
    results = {(result.host, result.drive): result for row in report.rows for result in row.pool.results}
    of_host: dict[str, dict[str, str]] = {host: {} for host in summary["systems"]}
    for variable, values in groups.items():
        for host in of_host.keys() & values.keys():
            of_host[host][variable] = values[host]
    for setting in summary["settings"]:
        for host in setting["hosts"]:
            of_host[host][f"tuning {setting['name']}"] = f"{setting['wanted']} ({setting['state']})"
    return [
        {
            "verdict": drive["verdict"],
            "identity": _identity(drive),
            "settings": facts_of(drive, summary["systems"][drive["host"]]).settings | of_host[drive["host"]],
            "groups": {each: group_of(result, each, groups) or UNSET_GROUP for each in groups} if result else {},
            "smart": [drive["smart_before"] or {}, drive["smart_after"] or {}],
        }
        for drive in summary["drives"]
        for result in [results.get((drive["host"], drive["id"]))]
    ]


def _identity(drive: DriveEntry) -> dict[str, str]:
    facts = {
        "model": drive["model"],
        "serial": drive["serial"],
        "WWID": drive["wwid"],
        "path": drive["path"],
        "PCI address": drive["pci_address"],
        "capacity": units.size(drive["size_bytes"]) if drive["size_bytes"] else "",
        "written in this run": units.size(drive["written_bytes"]) if drive["written_bytes"] else "",
    }
    return {name: value for name, value in facts.items() if value}


def _runs(values: Iterable[object]) -> list[object]:
    """Shorten a column in which neighbours are often equal: each value is followed by how often it stands there."""
    return [part for value, run in groupby(values) for part in (value, len(list(run)))]


def _findings(findings: Sequence[Finding], subjects: Subjects) -> dict[str, object]:
    return {
        "subjects": [subjects.number(each.host, each.drive) for each in findings],
        "codes": _runs(each.code.value for each in findings),
        "points": [each.point for each in findings],
        "texts": _runs(each.text for each in findings),
        "details": [each.detail for each in findings],
    }


def _limit(source: str, text: str, checks: Sequence[CheckEntry], subjects: Subjects) -> dict[str, object]:
    """Return a limit with its checks, worst first. In that order neighbours are alike, and so pack well."""
    ordered = sorted(checks, key=badness, reverse=True)
    return {
        "source": source,
        "point": checks[0]["point"],
        "requirement": text.removeprefix(f"{checks[0]['point']} "),
        "subjects": [subjects.number(each["host"], each["drive"]) for each in ordered],
        "models": _runs(None if each["host"] else each["model"] for each in ordered),
        "results": _runs(each["result"] for each in ordered),
        "measured": _runs(map(measured, ordered)),
        "misses": _runs(map(size_of_miss, ordered)),
        "times": _runs(float(f"{min(badness(each)[1], 1e9):.3g}") for each in ordered),
        "reasons": _runs(each["reason"] for each in ordered),
    }
