"""junit.xml, for CI servers. What is undecided or incomplete is skipped, and so never counts as passed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .._analysis.baseline import describe_change
from .._analysis.checks import describe_check, measured
from .._analysis.findings import by_drive, failing, summarised
from .._analysis.report import Report
from .._analysis.report_format import (
    FAIL,
    UNDECIDED,
    WORSE,
    ChangeResult,
    CheckResult,
    DriveChange,
    PointChange,
    Severity,
    Verdict,
)
from .._analysis.wording import name_of
from .._common.text import printable

CaseResult = Verdict | Severity | CheckResult | ChangeResult

TAGS: dict[CaseResult, str] = {FAIL: "failure", WORSE: "failure", "incomplete": "skipped", UNDECIDED: "skipped"}


class Case(NamedTuple):
    suite: str
    subject: str
    name: str
    result: CaseResult
    message: str


def render(report: Report) -> Iterator[str]:
    cases = list(_cases(report))
    root = Element("testsuites", {"name": printable(f"nvmefleet {report.summary['run_id']}"), **_counts(cases)})
    for name in dict.fromkeys(case.suite for case in cases):
        members = [case for case in cases if case.suite == name]
        suite = SubElement(root, "testsuite", {"name": printable(name), **_counts(members)})
        for case in members:
            element = SubElement(suite, "testcase", classname=printable(case.subject), name=printable(case.name))
            if case.result in TAGS:
                SubElement(element, TAGS[case.result], message=printable(case.message))
    indent(root, " ")
    yield '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode") + "\n"


def _counts(cases: list[Case]) -> dict[str, str]:
    tags = Counter(TAGS.get(case.result) for case in cases)
    return {"tests": str(len(cases)), "failures": str(tags["failure"]), "errors": "0", "skipped": str(tags["skipped"])}


def _cases(whole: Report) -> Iterator[Case]:
    """Yield a case for the fleet, each drive and each host with a finding, and then each check and comparison."""
    report = whole.summary

    def result(verdict: Verdict | Severity) -> CaseResult:
        return "fail" if verdict == report["fail_on"] else verdict

    yield Case("run", "the fleet", "verdict", result(report["verdict"]), "; ".join(report["reasons"]))
    found = by_drive(failing(whole.findings, "incomplete"))
    for drive in report["drives"]:
        message = "; ".join(summarised(found.pop((drive["host"], drive["id"]), ()))) or "see the fleet's verdict"
        yield Case("drives", name_of(drive["host"], drive["id"]), "verdict", result(drive["verdict"]), message)
    missing = {each["host"] for each in report["hosts"]["missing"]}
    for (host, drive_id), findings in found.items():
        name = "reported" if host in missing and drive_id is None else findings[0].code.name.lower()
        subject, message = findings[0].subject or "the fleet", "; ".join(summarised(findings))
        yield Case("run", subject, name, result(findings[0].code.severity), message)
    for check in report["checks"]:
        message = ": ".join(filter(None, [measured(check), check["reason"]]))
        suite = "limits" if check["source"].startswith("fleet_report_limits") else check["source"]
        yield Case(suite, name_of(check["host"], check["drive"]), describe_check(check), check["result"], message)
    if baseline := report["baseline"]:
        yield from (_change_case(each["model"], each) for each in baseline["points"])
        yield from (_change_case(name_of(each["host"], each["drive"]), each) for each in baseline["drives"])


def _change_case(subject: str, change: PointChange | DriveChange) -> Case:
    return Case("baseline", subject, f"{change['title']} {change['metric']}", change["result"], describe_change(change))
