"""The report as the text that ends a run."""

from __future__ import annotations

from collections.abc import Sequence

from .._analysis.findings import Code, Finding, by_drive, summarised
from .._analysis.report import Report
from .._analysis.report_format import FAIL, PASS, UNDECIDED, AttentionEntry, LadderEntry, ReportSummary
from .._common.text import by_text, columns, fitted, item, join_names, printable, section
from .acceptance_text import acceptance_lines
from .baseline_text import baseline_lines
from .check_text import LimitLine, limit_lines
from .comparison_text import comparison_lines
from .ladder_text import LADDER_KEY, ladder_remarks, ladder_tables
from .latency_table import latency_table
from .row_text import variation_lines
from .settings_text import setting_lines
from .suite_text import OVERHEAD_KEY, answer_lines, overhead_tables
from .wear_text import state_lines

MOST_HOSTS_IN_A_LIMIT = 20
UNJUDGED = (Code.NOTHING_JUDGED, Code.DRIVE_NOT_JUDGED)  # These stand with the verdict, whose meaning they limit.
NOT_KEPT = "This job's files are deleted with its container. To keep the report, set fleet_report_archive_host."


def render(whole: Report, kept_at: str | None) -> str:
    """Render the report for a terminal. `kept_at` is where the user will find the run's files, if anywhere."""
    report, of_drives = whole.summary, by_drive(whole.findings)
    drives = [_attention(each, of_drives[each["host"], each["drive"]]) for each in report["attention"]]
    unjudged = summarised((each for each in whole.findings if each.code in UNJUDGED), len(report["drives"]))
    verdict = f"Verdict: {report['verdict']}"
    hosts, comparison = report["hosts"], report["baseline"]
    missing = by_text((each["host"], each["reason"]) for each in hosts["missing"])
    return "\n".join(
        [
            printable(f"Run {report['run_id']}: {hosts['reported']:,} of {hosts['expected']:,} hosts reported"),
            *(
                _ladder(report["ladder"])
                if report["ladder"] and report["points"]
                else latency_table(report, bool(kept_at))
            ),
            *comparison_lines(report["comparisons"]),
            *_overheads(report),
            *section("Answers", answer_lines(report)),
            *section("From run to run (standard deviation)", variation_lines(report)),
            *section("State and wear", list(state_lines(report))),
            *section("Drives to look at", drives, most=8),
            *section("Spec and limits", [_check(each) for each in _urgent_first(limit_lines(report["checks"]))]),
            *(section(printable(f"Against {comparison['run_id']}"), baseline_lines(comparison)) if comparison else ()),
            *section("Settings", setting_lines(report["settings"])),
            *section("Missing hosts", [f"{join_names(names, 12)}: {reason}" for reason, names in missing.items()]),
            *section("Notes", [text for text in report["warnings"] if text not in unjudged[:10]]),
            *(acceptance_lines(whole, kept_at) if report["accepting"] else ()),
            *(section(verdict, report["reasons"]) or ["", verdict]),
            *map(item, unjudged[:10]),
            *_failed_hosts(whole),
            "",
            f"Report: {printable(kept_at)}/report.html, and report.json beside it" if kept_at else NOT_KEPT,
        ]
    )


def _ladder(ladder: LadderEntry) -> list[str]:
    lines = []
    for point, rows in ladder_tables(ladder).items():
        lines += ["", printable(point), *fitted(columns(rows, "<<" + "><" * (len(rows[0]) // 2 - 1)))]
    return [*lines, "", LADDER_KEY, *map(item, ladder_remarks(ladder))]


def _overheads(report: ReportSummary) -> list[str]:
    lines = []
    for title, rows in overhead_tables(report).items():
        lines += ["", printable(title), *fitted(columns(rows, "<<>>>>>>"))]
    return [*lines, item(OVERHEAD_KEY)] if lines else []


def _failed_hosts(report: Report) -> list[str]:
    """List the failed hosts without spaces, so that they can be pasted after -l or into AWX's prompt for a limit."""
    hosts = report.summary["failed_hosts"]
    if len(hosts) > MOST_HOSTS_IN_A_LIMIT:
        return ["", f"Failed hosts: {join_names(hosts)}. The recap marks each one."]
    return ["", printable(f"Failed hosts: {','.join(hosts)}")] if hosts else []


def _attention(entry: AttentionEntry, findings: Sequence[Finding]) -> str:
    """Describe a drive to look at, by its worst finding. Warnings other than outliers are left to the notes."""
    first, *others = (each for each in findings if each.code.severity != "warning" or each.code is Code.OUTLIER)
    text = first.message + (f", and {len(others)} more" if others else "")
    for title, texts in (("Possible causes", entry["leads"]), ("Changed", entry["changes"])):
        if texts:
            text += f". {title}: {'; '.join(texts)}"
    return text


def _urgent_first(lines: list[LimitLine]) -> list[LimitLine]:
    return sorted(lines, key=lambda line: (FAIL, UNDECIDED, PASS).index(line.result))


def _check(line: LimitLine) -> str:
    worst = f"; worst {line.worst}" if line.worst else ""
    return f"{line.limit}: {line.counts}{worst}" + (f"; {line.remark}" if line.remark else "")
