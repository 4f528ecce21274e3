"""Merge fio's output from many hosts in memory, with the readers and the analysis that report.yml uses for files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils._common.errors import BenchError
from .._analysis.findings import Code, Finding
from .._analysis.fleet import Fleet
from .._analysis.rows import Row, build_row
from .._common.file_content import plain_text
from .._common.text import join_names, printable
from .fio_json import MALFORMED
from .foreign import FIO_READERS, FilePoints, ForeignFiles, read_with
from .layout import Origin

# A pattern is tried only if its word is in the text, which is much faster to find out.
SIGNS_OF_FIO = (
    ('"fio version"', re.compile(r'"fio version"\s*:\s*"[^"]*"\s*,\s*"(?:time|global options|jobs|client_stats)')),
    ('"fio version"', re.compile(r'\{\s*"fio version"[^{}]*\Z')),  # JSON that was cut short in its first lines.
    ('"iodepth_level"', re.compile(r'"iodepth_level"\s*:\s*\{')),  # JSON that has lost its start.
    ("(groupid=", re.compile(r": \(groupid=\d+, jobs=\d+\): err=")),  # The text report.
    (";fio-", re.compile(r"^[345];fio-\d", re.MULTILINE)),  # Terse output.
)


def looks_like_fio(text: str) -> bool:
    """Tell, without parsing the text, whether it has a report of fio's or a part of one."""
    return any(word in text and sign.search(text) for word, sign in SIGNS_OF_FIO)


class OutputResult(NamedTuple):
    has_figures: bool
    problems: list[str]  # One for each part of the output that is left out.


class MergedOutputs(NamedTuple):
    rows: list[Row]
    hosts: list[str]  # Those that have figures.
    findings: list[Finding]  # Hosts that could not be merged, and the readers' notes.


class FioOutputs:
    """Keeps the packed histograms of each output, and not its text."""

    def __init__(self) -> None:
        self._files = ForeignFiles()

    def add(self, host: str, text: str) -> OutputResult:
        """Read one output. It counts for `host`, unless it names its hosts, as that of fio --client does."""
        name = printable(host)
        try:
            reading = read_with(FIO_READERS, plain_text(text), "fio in the format json+, json, normal or terse")
        except BenchError as error:
            return OutputResult(False, [printable(str(error))])
        added = self._files.add(FilePoints.of(reading), Origin(name))
        problems = [printable(damage) for damage in reading.damage]
        for own, drive, step in added.steps:
            if not step["measurement"]:
                where = " ".join(filter(None, [own if own != name else "", drive]))
                problems.append(f"job {step['name']}{f' on {where}' if where else ''}: {step['note']}")
        # run_once gives all hosts the same output. That loses no host only if the output names its hosts.
        others = set(added.copy_of) - {name}
        if others and not added.steps and not any(job.host for run in reading.runs for job in run.jobs):
            return OutputResult(False, [*problems, f"it is a copy of the output of {join_names(others)}"])
        measured = any(step["measurement"] for _host, _drive, step in added.steps)
        return OutputResult(measured or bool(added.copy_of), list(dict.fromkeys(problems)))

    def merged(self) -> MergedOutputs:
        """Build the report's rows. Call this once, after the last output, since it makes the points' names final."""
        fleet, findings = Fleet(), [Finding(Code.SOURCE_NOTE, note, host) for host, note in self._files.notes]
        for host, record in sorted(self._files.records().items()):
            try:
                fleet.add(record)
            except MALFORMED as error:
                findings.append(Finding(Code.UNREADABLE, f"its figures are damaged ({error})", host))
        rows = [build_row(pool, {}) for pool in fleet.pools()]
        hosts = [host for host, summary in fleet.hosts.items() if summary.measured]
        return MergedOutputs(rows, hosts, [*findings, *_repeats(rows)])


def _repeats(rows: list[Row]) -> Iterator[Finding]:
    """Note the points that ran several times on a drive, because the user may have meant several drives."""
    text = "ran more than once. The samples are added and the IOPS averaged"
    for row in rows:
        for result in (result for result in row.pool.results if result.runs):
            detail = "" if result.drive else "all files of a host count as one drive"
            yield Finding(Code.SOURCE_NOTE, text, result.host, result.drive, row.pool.key.name, detail)
