"""Findings: the problems of the fleet, a host or a drive. Every verdict and its reasons are derived from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple, get_args

from .._common.text import join_names
from .report_format import DriveEntry, DriveSummary, FindingEntry, Severity, Verdict

SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Code(Enum):
    """The kinds of finding, most severe first. A name in lower case is public, and docs/judging.md lists them."""

    severity: Severity

    def __new__(cls, severity: Severity) -> Code:
        code = object.__new__(cls)
        code._value_, code.severity = len(cls.__members__), severity
        return code

    NOTHING_MEASURED = "fail"
    WRONG_DATA = "fail"
    STEP_FAILED = "fail"
    CRITICAL_WARNING = "fail"
    SPARE_BELOW_THRESHOLD = "fail"
    NEW_MEDIA_ERRORS = "fail"
    TOO_MANY_ERRORS = "fail"
    HEALTH_RULE = "fail"
    HOST_FAILED = "fail"
    UNREADABLE = "fail"
    HOST_MISSING = "fail"
    SETTING_FAILED = "fail"
    LIMIT_MISSED = "fail"
    REGRESSION = "fail"
    LIMIT_UNMATCHED = "fail"
    POINT_CONFLICT = "fail"
    BASELINE_UNREADABLE = "fail"
    JOB_ERROR = "fail"

    HOST_ABSENT = "incomplete"
    HOST_GONE = "incomplete"
    DRIVE_GONE = "incomplete"
    DRIVE_MISSING = "incomplete"
    DRIVE_NOT_FOUND = "incomplete"
    DRIVE_LEFT_OUT = "incomplete"
    DRIVE_UNMEASURED = "incomplete"
    CONTROLLER_RESET = "incomplete"
    COUNTED_TWICE = "incomplete"
    STEP_MISSING = "incomplete"
    FIGURE_MISSING = "incomplete"
    NO_CONSENT = "incomplete"
    STEP_SKIPPED = "incomplete"
    POINT_UNSUPPORTED = "incomplete"
    SMART_MISSING = "incomplete"
    SETTING_PENDING = "incomplete"
    NOT_ACCEPTABLE = "incomplete"
    LIMIT_UNDECIDED = "incomplete"
    NO_LIMIT_APPLIES = "incomplete"
    CHANGE_UNDECIDED = "incomplete"
    NOT_COMPARED = "incomplete"
    BASELINE_MISSING = "incomplete"
    BASELINE_DAMAGED = "incomplete"

    NOTHING_JUDGED = "warning"
    DRIVE_NOT_JUDGED = "warning"
    ACCEPTANCE_NOTE = "warning"
    WORN_OUT = "warning"
    OLD_MEDIA_ERRORS = "warning"
    ERRORS_ROSE = "warning"
    OVERHEATED = "warning"
    SMART_NOT_READ = "warning"
    OUTLIER = "warning"
    NO_PEERS = "warning"
    DRIVE_REPLACED = "warning"
    BASELINE_GAP = "warning"
    POINT_DROPPED = "warning"
    MODE_UNSUPPORTED = "warning"
    EARLIER_CALL = "warning"
    ENDED_EARLY = "warning"
    STEP_NOTE = "warning"
    LADDER_NOTE = "warning"
    FEW_CORES = "warning"
    SCRATCH_FILE = "warning"
    NOT_PRECONDITIONED = "warning"
    STEADY_STATE_UNPROVEN = "warning"
    GOVERNOR_CHANGED = "warning"
    TUNED_CONFLICT = "warning"
    FEW_INTERRUPT_QUEUES = "warning"
    SLICE = "warning"
    SOURCE_NOTE = "warning"


# These name no drive, but mean that the drives were not judged as the user asked.
LEAVES_DRIVES_UNJUDGED = (Code.LIMIT_UNMATCHED, Code.NO_LIMIT_APPLIES, Code.POINT_CONFLICT, Code.BASELINE_UNREADABLE)


class Finding(NamedTuple):
    code: Code
    text: str  # The part that similar findings have in common. It follows the point's name, if there is a point.
    host: str | None = None
    drive: str | None = None
    point: str | None = None
    detail: str = ""  # The part that only this finding has, such as its figures.
    weight: float = 1  # How bad it is among those with its code.

    @property
    def subject(self) -> str:
        return f"{self.host or ''} {self.drive or ''}".strip()

    @property
    def statement(self) -> str:
        """The message without the host and the drive."""
        return _joined(f"{self.point} {self.text}" if self.point else self.text, self.detail)

    @property
    def message(self) -> str:
        return _joined(self.subject, self.statement)

    def as_dict(self) -> FindingEntry:
        return {
            "code": self.code.name.lower(),
            "severity": self.code.severity,
            "host": self.host,
            "drive": self.drive or None,
            "point": self.point,
            "message": self.message,
        }


def _joined(*parts: str) -> str:
    return ": ".join(filter(None, parts))


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sort the findings, most severe first, and drop duplicates."""
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.code.value, -finding.weight))


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    severities = {finding.code.severity for finding in findings}
    return "fail" if "fail" in severities else "incomplete" if "incomplete" in severities else "pass"


def failing(findings: Iterable[Finding], fail_on: Severity) -> list[Finding]:
    """Select the findings that fail the job."""
    severities = SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    return [finding for finding in findings if finding.code.severity in severities]


def by_drive(findings: Iterable[Finding]) -> dict[tuple[str | None, str | None], list[Finding]]:
    """Group findings by host and drive. A host's own are under (host, None), and the fleet's under (None, None)."""
    found: dict[tuple[str | None, str | None], list[Finding]] = {}
    for finding in findings:
        found.setdefault((finding.host, finding.drive), []).append(finding)
    return found


def with_verdicts(
    drives: Iterable[DriveSummary], findings: Sequence[Finding], lacks_baseline: bool
) -> list[DriveEntry]:
    """Give each drive its verdict. A fault of its host keeps a drive from passing, and does not fail it."""
    found = by_drive(findings)
    unjudged = lacks_baseline or any(finding.code in LEAVES_DRIVES_UNJUDGED for finding in findings)

    def verdict(drive: DriveSummary) -> Verdict:
        own = verdict_of(found.get((drive["host"], drive["id"]), ()))
        cannot_pass = unjudged or verdict_of(found.get((drive["host"], None), ())) != "pass"
        return "incomplete" if own == "pass" and cannot_pass else own

    return [{**drive, "verdict": verdict(drive)} for drive in drives]


def summarised(findings: Iterable[Finding], drives: int = 0) -> list[str]:
    """Describe the findings, with one line for all that say the same of the same points. `drives` is the total."""
    return [_line(group, drives) for group in grouped(findings)]


def grouped(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Return the findings behind each line of `summarised`."""
    alike: dict[tuple[Code, str], dict[str, list[Finding]]] = {}
    for finding in findings:
        alike.setdefault((finding.code, finding.text), {}).setdefault(finding.subject, []).append(finding)
    groups: dict[object, list[Finding]] = {}
    for key, subjects in alike.items():
        for subject, own in subjects.items():
            groups.setdefault((key, bool(subject), frozenset(each.point for each in own)), []).extend(own)
    return list(groups.values())


def _line(group: Sequence[Finding], drives: int) -> str:
    worst, subjects = group[0], {finding.subject for finding in group}
    points = join_names(filter(None, (finding.point for finding in group)), 4)
    detail = worst.detail
    if any(finding.detail != detail for finding in group):
        where = [worst.subject] * (len(subjects) > 1) + [worst.point] * (points != worst.point)
        detail += f" ({', '.join(filter(None, where))})" * any(where) + f", and {len(group) - 1:,} more"
    everyone = worst.drive is not None and len(subjects) == drives > 2
    return _joined(
        f"All {drives:,} drives" if everyone else join_names(subjects), f"{points} {worst.text}".strip(), detail
    )
