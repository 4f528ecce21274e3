"""Turn the findings that fail a job into failures of hosts, which is all that Ansible's recap and AWX can show."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._analysis.report import Report
from .._common.text import printable
from .awx import shortened
from .losses import dropped_hosts, noted


def job_outcome(report: Report, variables: Mapping[str, Any], under_awx: bool) -> dict[str, Any]:
    """Decide which hosts fail.

    `host_failures` has each named host's worst finding, and `fleet_failure` is set if no named host can fail the job.
    """

    def shown(text: str) -> str:
        return shortened(printable(text)) if under_awx else printable(text)

    failing, verdict = report.failing, f"The fleet's verdict is {report.summary['verdict']}"
    worst, in_play = {finding.host: finding for finding in reversed(failing)}, _able_to_fail(variables)
    named = {host: shown(finding.message) for host, finding in worst.items() if host in in_play}
    message = shown(f"{verdict}: {failing[0].message}") if failing else verdict
    return {
        "msg": message,
        "fails_job": bool(failing),
        "host_failures": named,
        "fleet_failure": message if failing and not named else "",
    }


def _able_to_fail(variables: Mapping[str, Any]) -> set[str]:
    """The hosts that are still in the play, or are known to have left it with an error.

    `meta: end_host` leaves no error.
    """
    dropped = dropped_hosts(variables)
    with_error = (host for host, unreachable in dropped.items() if unreachable or noted().loss(host))
    return {*variables["ansible_play_hosts"], *variables["ansible_failed_hosts"], *with_error}
