"""Turn the findings that fail a job into failures of hosts, which is all that Ansible's recap and AWX can show."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .analysis.report import Report
from .awx import shortened
from .text import printable


def job_outcome(report: Report, play_hosts: Sequence[str], under_awx: bool) -> dict[str, Any]:
    """`host_failures` has each named host's worst finding. `fleet_failure` is set if the findings name none of them."""

    def shown(text: str) -> str:
        return shortened(printable(text)) if under_awx else printable(text)

    failing, verdict = report.failing, f"The fleet's verdict is {report.summary['verdict']}"
    worst, in_play = {finding.host: finding for finding in reversed(failing)}, set(play_hosts)
    named = {host: shown(finding.message) for host, finding in worst.items() if host in in_play}
    message = shown(f"{verdict}: {failing[0].message}") if failing else verdict
    return {
        "msg": message,
        "fails_job": bool(failing),
        "host_failures": named,
        "fleet_failure": message if failing and not named else "",
    }
