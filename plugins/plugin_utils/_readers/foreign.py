"""Turn other tools' files into records: which reader fits, which host a point belongs to, and what it is called."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...module_utils._common.errors import BenchError
from ...module_utils._drives.sysfs import blank_drive
from ...module_utils._model.drive import FOREIGN_MODEL
from ...module_utils._model.record import RECORD_FORMAT, DriveRecord, Record, StepResult
from .._common.text import printable
from .diskspd_text import read_diskspd_text
from .diskspd_xml import read_diskspd_xml
from .fio_json import read_fio_json
from .fio_terse import read_fio_terse
from .fio_text import read_fio_text
from .job_grouping import ForeignPoint, Place, failed_step, points_of, short_name
from .jobs import Job, Reading
from .layout import Origin
from .pmbench_text import read_pmbench_text
from .spdk_perf_text import read_perf_text

FIO_READERS = (read_fio_json, read_fio_text, read_fio_terse)
READERS = (*FIO_READERS, read_diskspd_xml, read_diskspd_text, read_perf_text, read_pmbench_text)


class NoResultError(BenchError):
    """The text is no tool's output at all, as against one that is damaged."""


class RunPoints(NamedTuple):
    digest: bytes  # The same for a copy of the run.
    version: str
    measured_at: float | None
    points: list[tuple[Place, ForeignPoint]]
    notes: list[str]


class FilePoints(NamedTuple):
    """All that is kept of one file. It is small, and does not depend on any other file."""

    runs: list[RunPoints]
    notes: list[str]
    damage: list[str]

    @classmethod
    def of(cls, reading: Reading) -> FilePoints:
        runs = []
        for run in reading.runs:
            figures, notes = repr((run.printed_at, list(map(_fingerprint, run.jobs)))), list[str]()
            digest = hashlib.sha256(figures.encode(errors="replace")).digest()
            runs.append(RunPoints(digest, run.version, run.measured_at, list(points_of(run, notes)), notes))
        return cls(runs, reading.notes, reading.damage)

    @property
    def names_its_hosts(self) -> bool:
        return any(host and not host.startswith("#") for run in self.runs for (host, _drive), _point in run.points)


class Added(NamedTuple):
    """What one file added."""

    steps: list[tuple[str, str, StepResult]]  # Each with its host and drive.
    copy_of: list[str]  # For each run that was left out as a copy, the name under which it was first read.


@dataclass
class ForeignFiles:
    notes: list[tuple[str, str]] = field(default_factory=list)  # A host, and a remark on one of its files.
    times: list[float] = field(default_factory=list)  # When the runs were measured, of those that say.
    _drives: dict[str, dict[tuple[str, str], list[StepResult]]] = field(default_factory=dict)  # By name and model.
    _versions: dict[str, str] = field(default_factory=dict)
    _points: list[ForeignPoint] = field(default_factory=list)
    _first_seen_in: dict[bytes, str] = field(default_factory=dict)

    def add(self, file: FilePoints, origin: Origin) -> Added:
        """Add each run of the file, unless the same run was added before. A host that the file names comes first."""
        notes, points, added, name = list(file.notes), [], Added([], []), origin.host
        for run in file.runs:
            if run.digest in self._first_seen_in:
                notes.append(f"a copy of a run in {self._first_seen_in[run.digest]} counts once")
                added.copy_of.append(self._first_seen_in[run.digest])
                continue
            self._first_seen_in[run.digest] = name
            self.times += filter(None, [run.measured_at])
            notes += run.notes
            has_one_device = len({device for (_host, device), _point in run.points}) == 1
            for (host, device), point in run.points:
                own = short_name(host) if host and not host.startswith("#") else name + short_name(host)
                drive = origin.drive if origin.drive and has_one_device else f"{origin.drive} {device}".strip()
                self._drives.setdefault(own, {}).setdefault((drive, origin.model), []).append(point.step)
                self._versions[own] = short_name(run.version) or self._versions.get(own, "")
                points.append(point)
                added.steps.append((own, drive, point.step))
        for text in file.damage:
            steps = self._drives.setdefault(name, {}).setdefault((origin.drive, origin.model), [])
            steps.append(failed_step("reading the file", f"{origin.file}: {text}" if origin.file else text))
        _keep_apart_by_job_name(points)
        self._points += points
        self.notes += [(name, printable(note)) for note in dict.fromkeys(notes)]
        return added

    def records(self) -> dict[str, Record]:
        _name_differences(self._points)
        return {
            host: {
                "format": RECORD_FORMAT,
                "host": host,
                "run_id": "",
                "system": {"fio": self._versions[host]} if self._versions.get(host) else {},
                "settings": [],
                "left_out": [],
                "drives": _drives(drives),
            }
            for host, drives in self._drives.items()
        }


def read_with(readers: Sequence[Callable[[str], Reading]], text: str, tools: str) -> Reading:
    """Read the text with the first reader that finds a run in it. `tools` names the readers' tools for an error."""
    if not text.strip():
        raise BenchError("it is empty")
    damage: list[str] = []
    for reader in readers:
        reading = reader(text)
        if reading.runs:
            reading.notes += damage
            return reading
        damage += reading.damage
    first = text.strip()[:80].partition("\n")[0]
    raise BenchError(damage[0]) if damage else NoResultError(f"it is not output of {tools}. It begins: {first}")


def _fingerprint(job: Job) -> object:
    directions = [
        (stats.iops, stats.ios, [each.mean_ns for each in stats.latencies.values()])
        for stats in job.directions.values()
    ]
    return job.host, job.name, job.options, job.cpu_percent, directions


def _drives(found: dict[tuple[str, str], list[StepResult]]) -> list[DriveRecord]:
    """One host's drives. Two models under one name are two drives."""
    uses, records = Counter(name for name, _model in found), list[DriveRecord]()
    for (name, model), steps in found.items():
        drive = blank_drive("foreign", name if uses[name] == 1 else f"{model} {name}".strip(), 0)
        drive["model"] = model or FOREIGN_MODEL
        records.append({"drive": drive, "in_use": [], "smart_before": None, "smart_after": None, "steps": steps})
    return records


def _measured_by_name(points: Sequence[ForeignPoint]) -> Iterator[list[ForeignPoint]]:
    alike: dict[tuple[str, str], list[ForeignPoint]] = {}
    for point in (point for point in points if point.step["measurement"]):
        alike.setdefault((point.step["name"], point.engine), []).append(point)
    yield from alike.values()


def _keep_apart_by_job_name(points: Sequence[ForeignPoint]) -> None:
    """Add the job's name to points that look alike in a file without options, since they probably differ."""
    for members in _measured_by_name([point for point in points if point.extras is None]):
        if len({point.job_name for point in members}) > 1:
            for point in members:
                point.step["name"] = short_name(f"{point.step['name']}-{point.job_name}")


def _name_differences(points: Sequence[ForeignPoint]) -> None:
    """Tell different workloads with one name apart, by adding the options in which they differ."""
    for members in _measured_by_name(points):
        variants = {frozenset(point.extras) for point in members if point.extras is not None}
        shared = frozenset.intersection(*variants) if variants else frozenset()
        for point in members if len(variants) > 1 else ():
            own = [f"{name}={value}" for name, value in point.extras or () if (name, value) not in shared]
            if point.extras is None:
                own.append("text")
            point.step["name"] = printable("-".join([point.step["name"], *own]))
