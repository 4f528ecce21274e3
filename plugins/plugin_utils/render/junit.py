"""junit.xml, for CI servers. What is undecided or incomplete is skipped, and so never counts as passed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..analysis.baseline import UNDECIDED, WORSE, describe_change
from ..analysis.checks import describe_check, measured
from ..analysis.report import Report
from ..analysis.wording import name_of
from ..text import printable

TAGS = {"fail": "failure", WORSE: "failure", "incomplete": "skipped", UNDECIDED: "skipped"}


class Case(NamedTuple):
    suite: str
    subject: str
    name: str
    result: str
    message: str


def render(report: Report) -> Iterator[str]:
    cases = list(_cases(report.summary))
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


def _cases(report: Mapping[str, Any]) -> Iterator[Case]:
    yield Case("run", "the fleet", "verdict", report["verdict"], "; ".join(report["reasons"]))
    for each in report["hosts"]["missing"]:
        result = "fail" if report["verdict"] == "fail" else "incomplete"
        yield Case("run", each["host"], "reported", result, each["reason"])
    for check in report["checks"]:
        message = ": ".join(filter(None, [measured(check), check["reason"]]))
        suite = "limits" if check["source"].startswith("fleet_report_limits") else check["source"]
        yield Case(suite, name_of(check), describe_check(check), check["result"], message)
    comparison = report["baseline"] or {"points": [], "drives": []}
    for each in comparison["points"] + comparison["drives"]:
        subject = name_of(each) if "host" in each else each["model"]
        yield Case("baseline", subject, f"{each['title']} {each['metric']}", each["result"], describe_change(each))
