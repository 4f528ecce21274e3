"""The page's counts and its lists of sentences: reasons, notes, missing hosts, the baseline, and state and wear."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...module_utils._common.strings import natural_order
from .._analysis.findings import Code, Finding, failing, grouped
from .._analysis.report import Report
from .._analysis.report_format import ReportSummary
from .._common.text import by_text, join_names
from .baseline_text import described_changes
from .listings import Cell, Listing, Span, address, lines
from .page_subjects import Subject, Subjects, linked
from .wear_text import state_lines

AGAINST_THE_BASELINE = {
    Code.REGRESSION: "Worse than in the baseline",
    Code.CHANGE_UNDECIDED: "Perhaps worse than in the baseline",
    Code.DRIVE_GONE: "In the baseline, and gone",
    Code.HOST_GONE: "In the baseline, and its host is not in this run",
    Code.NOT_COMPARED: "Not compared at some points",
}


def counts(summary: ReportSummary, subjects: Subjects) -> list[Span]:
    """Return the line that counts the hosts, and the drives by verdict."""
    missing = [each["host"] for each in summary["hosts"]["missing"]]
    reported = summary["systems"].keys() - set(missing)

    def hosts(name: str, title: str, names: Sequence[str], words: str = "") -> Span:
        return subjects.count(name, title, ((host, None) for host in sorted(names, key=natural_order)), words)

    spans = [Span("Hosts reported: "), hosts("reported", "Hosts that reported", [*reported])]
    spans += [Span(" of "), hosts("hosts", "All hosts", [*reported, *missing])]
    if missing:
        spans += [Span(", "), hosts("missing", "Missing hosts", missing, "missing")]
    verdicts = {(drive["host"], drive["id"]): drive["verdict"] for drive in summary["drives"]}
    spans += [Span(". Drives: "), subjects.count("drives", "All drives", verdicts, "")]
    for verdict in ("fail", "incomplete", "pass"):
        if members := [key for key, own in verdicts.items() if own == verdict]:
            count = subjects.count(verdict, f"Drives with the verdict {verdict}", members, verdict)
            spans += [Span(" "), count._replace(style=f"tag {verdict}")]
    return spans


def line_listings(report: Report, subjects: Subjects) -> dict[str, Listing]:
    summary = report.summary
    warnings = [each for each in report.findings if each.code.severity == "warning"]
    missing = by_text((each["host"], each["reason"]) for each in summary["hosts"]["missing"])
    absent = [
        subjects.line(f"missing-{place}", f"{join_names(hosts, 12)}: {why}", ((host, None) for host in hosts))
        for place, (why, hosts) in enumerate(missing.items())
    ]
    reasons = _of_findings("reason", summary["reasons"], failing(report.findings, "incomplete"), subjects)
    return {
        "reasons": lines("reasons", list(reasons), 6),
        "notes": lines("notes", list(_of_findings("note", summary["warnings"], warnings, subjects))),
        "missing": lines("causes", absent),
        "baseline": lines("lines", list(_baseline(report, subjects)), 12),
        "state": lines("lines", list(_state(summary, subjects))),
    }


def _of_findings(noun: str, texts: Sequence[str], findings: Sequence[Finding], subjects: Subjects) -> Iterator[Cell]:
    """Yield each of the texts that summarise these findings, with links to its drives and to its findings."""
    for place, (text, group) in enumerate(zip(texts, grouped(findings), strict=True)):
        name, members = f"{noun}-{place}", [(each.host, each.drive) for each in group]
        spans = subjects.line(name, text, members)
        subjects.lists[name] |= {"code": group[0].code.value, "text": group[0].text}
        if len(group) > len(set(members)):
            spans += [Span(" · "), Span(f"{len(group):,} findings", address(findings=name), length=len(group))]
        yield spans


def _baseline(report: Report, subjects: Subjects) -> Iterator[Cell]:
    if not report.summary["baseline"]:
        return
    for code, title in AGAINST_THE_BASELINE.items():
        if members := [(each.host, each.drive) for each in report.findings if each.code is code]:
            name = code.name.lower()
            yield [
                Span(code.severity, style=f"tag {code.severity}"),
                Span(f" {title}: "),
                subjects.count(name, title, members),
            ]
            subjects.lists[name]["code"] = code.value
    for place, line in enumerate(described_changes(report.summary["baseline"])):
        yield subjects.line(f"baseline-{place}", line.text, line.about)


def _state(summary: ReportSummary, subjects: Subjects) -> Iterator[Cell]:
    drives: list[Subject] = [(drive["host"], drive["id"]) for drive in summary["drives"]]
    searches = {key: drive["steady"] for key, drive in zip(drives, summary["drives"], strict=True) if drive["steady"]}
    yield from (linked(text, drives) for text in state_lines(summary))
    for reached, name, title in ((True, "steady", "In a steady state"), (False, "unsteady", "Not in a steady state")):
        if members := [key for key, steady in searches.items() if steady["reached"] == reached]:
            yield [Span(f"{title}: "), subjects.count(name, title, members)]
