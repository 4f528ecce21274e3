"""What an acceptance test asks of each drive beyond an ordinary run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...module_utils._model.step_kinds import VERIFY, kind_of
from .findings import Code, Finding
from .report_format import CheckEntry, DriveSummary


def acceptance_findings(drives: Sequence[DriveSummary], checks: Sequence[CheckEntry]) -> Iterator[Finding]:
    judged = {(check["host"], check["drive"]) for check in checks}
    for drive in drives:
        verified = [step["status"] for step in drive["steps"] if kind_of(step) is VERIFY]
        lacks = {
            "it was not written whole and read back": "done" not in verified and "failed" not in verified,
            "no limit is about it. Set fleet_report_spec or fleet_report_limits": (drive["host"], drive["id"])
            not in judged,
            "it did not reach its steady state": bool(drive["steady"] and not drive["steady"]["reached"]),
        }
        for text in (text for text, applies in lacks.items() if applies):
            yield Finding(Code.NOT_ACCEPTABLE, f"cannot be accepted, because {text}", drive["host"], drive["id"])
