"""What differs when a playbook runs as an AWX job. AWX says so through extra variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._common.errors import BenchError
from .._config.inputs import VARIABLES

# AWX's Output page cuts each event at 1,024 characters, and each call of display() is one event.
LONGEST_EVENT = 1000
# Ansible prints a task's message twice, and adds the task's source.
LONGEST_MESSAGE = 140
# Empty takes consent away, and must not bring the inventory's back. Tasks read the archive host for themselves.
MEANT_TO_BE_EMPTY = ("drives_erase", "drives_erase_signatures", "fleet_report_archive_host")


def is_job(variables: Mapping[str, Any]) -> bool:
    return "awx_job_id" in variables or "awx_workflow_job_id" in variables


def launched_as(variables: Mapping[str, Any], launch_type: str) -> bool:
    """Whether the job, or its workflow, was launched in this way."""
    return launch_type in (variables.get("awx_job_launch_type"), variables.get("awx_workflow_job_launch_type"))


def refuse_unexpected_slice(variables: Mapping[str, Any]) -> None:
    """Raise if AWX has sliced this job.

    It runs slices in a workflow that is named after their template; 24.6.1 does not pass job_slice on.
    """
    name = variables.get("awx_workflow_job_name")
    if "job_slice" in variables or (name and name == variables.get("awx_job_template_name")):
        raise BenchError(
            "AWX has sliced this job, but fleet_report_slices is 1, so each slice would judge only its part of the "
            "fleet. Run awx_setup.yml with awx_setup_slices, or set fleet_report_slices and add a job that merges "
            "the slices. If this job is not sliced, give its workflow another name than its template."
        )


def extra_variables(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Ansible's own dictionary of the extra variables."""
    extra: dict[str, Any] = variables["hostvars"]._variable_manager.extra_vars
    return extra


def without_empty_answers(variables: dict[str, Any]) -> dict[str, Any]:
    """Remove a survey's empty answers. Each is an extra variable, and would hide the inventory's value.

    ansible-core 2.19 reads the empty text that AWX writes as null.
    Ansible has no public way to look beneath one. A task's process is a fork, so removing it here affects no other.
    """
    extra = extra_variables(variables)
    empty = [name for name in VARIABLES if extra.get(name, "given") in ("", None) and name not in MEANT_TO_BE_EMPTY]
    if not empty:
        return variables
    for name in empty:
        del extra[name]
    own = variables["hostvars"].raw_get(variables["inventory_hostname"])
    beneath = {name: own[name] for name in empty if name in own}
    return {name: value for name, value in variables.items() if name not in empty} | beneath


def as_events(text: str) -> Iterator[str]:
    """Cut text into pieces that AWX shows whole. They end where a line does, unless it is too long by itself."""
    lines: list[str] = []
    length = 0
    for whole in text.split("\n"):
        for line in (whole[start : start + LONGEST_EVENT] for start in range(0, len(whole) or 1, LONGEST_EVENT)):
            if lines and length + len(line) > LONGEST_EVENT:
                yield "\n".join(lines) + "\n"
                lines, length = [], 0
            lines.append(line)
            length += len(line) + len("\r\n")
    yield "\n".join(lines)


def shortened(message: str) -> str:
    return message if len(message) <= LONGEST_MESSAGE else f"{message[: LONGEST_MESSAGE - 3]}..."
