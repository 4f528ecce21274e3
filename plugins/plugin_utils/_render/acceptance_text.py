"""The outcome of an acceptance test for each drive, for both the terminal and the sheets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .._analysis.findings import LEAVES_DRIVES_UNJUDGED, Finding, by_drive, failing
from .._analysis.report import Report
from .._analysis.report_format import DriveEntry, Verdict
from .._common.text import WIDTH, columns, printable

OUTCOMES: dict[Verdict, str] = {"pass": "accepted", "fail": "rejected", "incomplete": "not accepted"}
LONGEST_FILE_NAME = 100


class Outcome(NamedTuple):
    drive: DriveEntry
    reasons: list[Finding]  # The drive's own, then its host's, and then the fleet's.
    file_name: str  # Of its sheet.


def outcomes_of(report: Report) -> Iterator[Outcome]:
    found, drives = by_drive(failing(report.findings, "incomplete")), report.summary["drives"]
    everyones = [each for each in found.get((None, None), ()) if each.code in LEAVES_DRIVES_UNJUDGED]
    uses, taken = Counter(_file_name(drive["id"]).lower() for drive in drives), Counter[str]()
    for drive in drives:
        name = _file_name(drive["id"])
        name = name if uses[name.lower()] == 1 else _file_name(f"{drive['host']}_{name}")
        taken[name.lower()] += 1
        name += f"-{taken[name.lower()]}" * (taken[name.lower()] > 1)
        reasons = [*found.get((drive["host"], drive["id"]), ()), *found.get((drive["host"], None), ()), *everyones]
        yield Outcome(drive, reasons, f"{name}.html")


def acceptance_lines(report: Report, kept_at: str | None) -> list[str]:
    """One line for each drive, with those that are accepted last."""
    outcomes = sorted(outcomes_of(report), key=lambda each: ("fail", "incomplete", "pass").index(each.drive["verdict"]))
    rows = [
        [OUTCOMES[drive["verdict"]].upper(), drive["id"], drive["host"], reasons[0].statement if reasons else ""]
        for drive, reasons, _name in outcomes
    ]
    rows += [["NOT ACCEPTED", each["drive"], each["host"], each["reason"]] for each in report.summary["left_out"]]
    accepted = sum(each.drive["verdict"] == "pass" for each in outcomes)
    sheets = f" Each has a sheet in {printable(kept_at)}/drives." if kept_at and outcomes else ""
    lines = (f"  {line}" for line in (columns(rows, "<<<<") if rows else ()))
    cut = (line if len(line) <= 2 * WIDTH else f"{line[: 2 * WIDTH - 3]}..." for line in lines)
    return ["", f"Accepted: {accepted:,} of {len(rows):,} drives.{sheets}", *cut]


def _file_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "_", name).lstrip("._-")[-LONGEST_FILE_NAME:] or "drive"
