"""The outcome of an acceptance test for each drive, for both the terminal and the sheets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils._common import units
from .._analysis.findings import LEAVES_DRIVES_UNJUDGED, Code, Finding, by_drive, failing
from .._analysis.report import Report
from .._analysis.report_format import DriveEntry, Verdict
from .._common.text import WIDTH, columns, printable

OUTCOMES: dict[Verdict, str] = {"pass": "accepted", "fail": "rejected", "incomplete": "not accepted"}
LONGEST_FILE_NAME = 100
LONGEST_REASON = 3 * WIDTH // 2
WITHOUT_A_RECORD = (Code.DRIVE_MISSING, Code.DRIVE_NOT_FOUND, Code.DRIVE_LEFT_OUT)
CAVEATS = (Code.ACCEPTANCE_NOTE, Code.SMART_NOT_READ, Code.NOT_PRECONDITIONED)  # These are never cut from a line.


class Outcome(NamedTuple):
    drive: DriveEntry
    reasons: list[Finding]  # The drive's own, then its host's, and then the fleet's.
    caveats: list[Finding]
    warnings: list[Finding]  # The drive's others.
    file_name: str  # Of its sheet.


def outcomes_of(report: Report) -> Iterator[Outcome]:
    found, drives = by_drive(failing(report.findings, "incomplete")), report.summary["drives"]
    everyones = [each for each in found.get((None, None), ()) if each.code in LEAVES_DRIVES_UNJUDGED]
    warnings = by_drive(each for each in report.findings if each.code.severity == "warning")
    uses, taken = Counter(_file_name(drive["id"]).lower() for drive in drives), Counter[str]()
    for drive in drives:
        name = _file_name(drive["id"])
        name = name if uses[name.lower()] == 1 else _file_name(f"{drive['host']}_{name}")
        taken[name.lower()] += 1
        name += f"-{taken[name.lower()]}" * (taken[name.lower()] > 1)
        reasons = [*found.get((drive["host"], drive["id"]), ()), *found.get((drive["host"], None), ()), *everyones]
        if drive["verdict"] == "fail":  # What was left undecided no longer matters.
            reasons = failing(reasons, "fail")
        own = warnings.get((drive["host"], drive["id"]), [])
        caveats, others = (
            [each for each in own if each.code in CAVEATS],
            [each for each in own if each.code not in CAVEATS],
        )
        yield Outcome(drive, reasons, caveats, others, f"{name}.html")


def acceptance_lines(report: Report, kept_at: str | None) -> list[str]:
    """One line for each drive, with those that are accepted last."""
    outcomes = sorted(outcomes_of(report), key=lambda each: ("fail", "incomplete", "pass").index(each.drive["verdict"]))
    accepted = [_row(each) for each in outcomes if each.drive["verdict"] == "pass"]
    rows = [
        *(_row(each) for each in outcomes if each.drive["verdict"] != "pass"),
        *_rows_without_a_record(report),
        *accepted,
    ]
    silent = report.summary["hosts"]["expected"] - len(report.summary["systems"])
    heading = [
        f"Accepted: {len(accepted):,} of {len(rows):,} drives.",
        f"{units.counted(silent, 'host')} did not report, so there may be more." if silent else "",
        f"The sheets are in {printable(kept_at)}/drives." if kept_at and outcomes else "",
    ]
    return ["", " ".join(filter(None, heading)), *(f"  {line}" for line in (columns(rows, "<<<<") if rows else ()))]


def _row(outcome: Outcome) -> list[str]:
    """An accepted drive has its warnings, and any other its first reason."""
    drive, caveats = outcome.drive, outcome.caveats
    if drive["verdict"] == "pass":
        warnings = (each.statement for each in outcome.warnings if each.code is not Code.NO_PEERS)
        texts = [*(each.statement for each in caveats), _cut("; ".join(warnings))]
    else:
        texts = [_cut(each.statement) for each in outcome.reasons[:1]]
        texts += [each.statement for each in caveats if each.code is not Code.SMART_NOT_READ]
    return [OUTCOMES[drive["verdict"]].upper(), drive["id"], drive["host"], "; ".join(filter(None, texts))]


def _rows_without_a_record(report: Report) -> Iterator[list[str]]:
    for (host, drive), own in by_drive(each for each in report.findings if each.code in WITHOUT_A_RECORD).items():
        yield [OUTCOMES["incomplete"].upper(), drive or "", host or "-", _cut(own[0].statement)]


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_REASON else f"{text[: LONGEST_REASON - 3]}..."


def _file_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "_", name).lstrip("._-")[-LONGEST_FILE_NAME:] or "drive"
