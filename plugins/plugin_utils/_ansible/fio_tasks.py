"""Collect fio's output from the results of a user's own tasks, and account for the hosts that gave none."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .._analysis.findings import Code, Finding
from .._readers.fio_outputs import FioOutputs, looks_like_fio
from .._render.task_table import render_task_table
from .registered_outputs import task_failure

LONGEST_LABEL = 80
ERROR_OF_FIO = re.compile(r"^fio: ", re.MULTILINE)
RUNS_FIO = re.compile(r"""^(\[?['"])?(\S*/)?fio['" ]""")  # The command, as text or as a list.


class TaskResult(NamedTuple):
    """The result of one task on one host, or that of one item of its loop."""

    host: str
    delegate: str | None
    task_id: str
    task_name: str
    fields: Mapping[str, Any]
    failed: bool  # Or unreachable. Also if that is ignored or rescued.

    @property
    def subject(self) -> str:
        """The host, as Ansible prints it."""
        return f"{self.host} -> {self.delegate}" if self.delegate not in (None, self.host) else self.host

    @property
    def task_title(self) -> str:
        return f'task "{self.task_name[:LONGEST_LABEL]}"'

    @property
    def title(self) -> str:
        """The task, with its item if that is a plain value."""
        item = self.fields.get("_ansible_item_label")
        return self.task_title + (f", item {str(item)[:LONGEST_LABEL]}" if isinstance(item, (str, int)) else "")


class Gap(NamedTuple):
    """A result without fio's output. It matters only if the same task gave fio's output elsewhere."""

    text: str
    cause: str = ""  # Set if the task failed.
    async_job: str = ""  # Set if that job had not finished.


class FioTasks:
    def __init__(self) -> None:
        self._outputs = FioOutputs()
        self._seen: set[tuple[str, bytes]] = set()  # async_status returns the same output each time it is asked.
        self._finished_jobs: set[str] = set()
        self._with_figures: set[str] = set()
        self._findings: list[Finding] = []
        self._fio_tasks: dict[str, set[str]] = {}  # For each task that ran fio, the hosts on which it gave output.
        self._gaps: dict[str, dict[Gap, list[str]]] = {}  # For each task, the hosts that have each gap.
        self._last_failures: dict[str, tuple[str, Finding]] = {}  # For each host, with the task.

    def on_result(self, result: TaskResult) -> None:
        fields = result.fields
        failed = result.failed or bool(fields.get("rc"))  # failed_when may have overruled the exit code.
        failure = Gap(result.title, task_failure(fields)) if failed else None
        if failure and result.failed:
            self._last_failures[result.host] = result.task_id, _finding(result.subject, failure)
        if fields.get("finished") and "ansible_job_id" in fields:
            self._finished_jobs.add(fields["ansible_job_id"])
        stdout = fields.get("stdout")
        if isinstance(stdout, str) and looks_like_fio(stdout):
            self._add(result, stdout, failure)
            return
        fio_complained = ERROR_OF_FIO.search(str(fields.get("stderr")))
        if fio_complained and not failure and stdout == "":  # A pipe has hidden fio's exit code.
            failure = Gap(result.title, task_failure({**fields, "rc": 1}))
        if gap := failure or _gap_of(result):
            self._gaps.setdefault(result.task_id, {}).setdefault(gap, []).append(result.subject)
            if failure and (fio_complained or RUNS_FIO.search(str(fields.get("cmd")))):
                self._fio_tasks.setdefault(result.task_id, set())

    def finish(self, dropped: Mapping[str, bool]) -> str | None:
        """Render the table, if any task returned fio's output. `dropped` has the hosts that the recap marks."""
        if not self._seen:
            return None
        merged = self._outputs.merged()
        problems = [*self._findings, *self._gaps_in_fio_tasks()]
        missing = {finding.subject for finding in problems}
        for host in sorted({*self._last_failures, *dropped}):
            # A failure in another task matters if the host has no figures, or may have missed a later run of fio.
            if host in dropped or host not in self._with_figures:
                task_id, failure = self._last_failures.get(host, ("", Finding(Code.HOST_FAILED, "dropped out", host)))
                if task_id not in self._fio_tasks:
                    problems.append(failure)
                    missing.add(host)
        missing -= self._with_figures
        missing |= {finding.subject for finding in merged.findings if finding.code is Code.UNREADABLE}
        return render_task_table(merged.rows, merged.hosts, missing, [*problems, *merged.findings])

    def _add(self, result: TaskResult, stdout: str, failure: Gap | None) -> None:
        """Merge the output for the host on which fio ran."""
        ran_on = result.delegate or result.host
        self._fio_tasks.setdefault(result.task_id, set()).add(result.subject)
        key = result.subject, hashlib.sha256(stdout.encode(errors="replace")).digest()
        problems: list[str] = []
        if key not in self._seen:
            self._seen.add(key)
            has_figures, problems = self._outputs.add(ran_on, stdout)
            self._with_figures |= {result.host, result.subject, ran_on} if has_figures else set()
        self._findings += [Finding(Code.STEP_FAILED, f"{result.title}: {each}", result.subject) for each in problems]
        if failure and not problems:  # Those say more than the exit code.
            self._findings.append(
                _finding(result.subject, failure._replace(text=f"{failure.text}, after fio's report"))
            )

    def _gaps_in_fio_tasks(self) -> Iterator[Finding]:
        for task_id, with_output in self._fio_tasks.items():
            for gap, subjects in self._gaps.get(task_id, {}).items():
                if gap.cause or (gap.async_job and gap.async_job not in self._finished_jobs):
                    yield from (_finding(subject, gap) for subject in subjects)
                elif with_output and not gap.async_job:  # With --output, fio prints nothing on any host.
                    yield from (_finding(subject, gap) for subject in subjects if subject not in with_output)


def _gap_of(result: TaskResult) -> Gap | None:
    """Describe a result that did not fail. None if the task has no standard output, and so cannot be fio's."""
    if "censored" in result.fields:
        return Gap(f"{result.task_title}: no_log hides its output")
    if "ansible_job_id" in result.fields and not result.fields.get("finished"):
        return Gap(f"{result.title}: its async job had not finished", async_job=result.fields["ansible_job_id"])
    return Gap(f"{result.task_title}: it returned no output of fio") if "stdout" in result.fields else None


def _finding(subject: str, gap: Gap) -> Finding:
    return Finding(Code.HOST_FAILED if gap.cause else Code.FIGURE_MISSING, gap.text, subject, detail=gap.cause)
