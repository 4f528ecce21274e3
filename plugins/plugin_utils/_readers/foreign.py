"""Turn other tools' files into records: which reader fits, which host a point belongs to, and what it is called."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...module_utils._common.errors import BenchError
from ...module_utils._drives.sysfs import blank_drive
from ...module_utils._model.drive import FOREIGN_MODEL
from ...module_utils._model.record import RECORD_FORMAT, DriveRecord, Record, StepResult
from .._common.file_content import read_text
from .._common.text import printable
from .diskspd_text import read_diskspd_text
from .diskspd_xml import read_diskspd_xml
from .fio_json import read_fio_json
from .fio_text import read_fio_text
from .job_grouping import ForeignPoint, failed_step, points_of, short_name
from .jobs import Job, Reading
from .pmbench_text import read_pmbench_text
from .spdk_perf_text import read_perf_text

FIO_READERS = (read_fio_json, read_fio_text)
READERS = (*FIO_READERS, read_diskspd_xml, read_diskspd_text, read_perf_text, read_pmbench_text)


class Added(NamedTuple):
    """What one reading added."""

    steps: list[tuple[str, str, StepResult]]  # Each with its host and drive.
    copy_of: list[str]  # For each run that was left out as a copy, the name under which it was first read.


@dataclass
class ForeignFiles:
    notes: list[tuple[str, str]] = field(default_factory=list)  # A file, and a remark on it.
    _drives: dict[str, dict[str, list[StepResult]]] = field(default_factory=dict)
    _versions: dict[str, str] = field(default_factory=dict)
    _points: list[ForeignPoint] = field(default_factory=list)
    _first_seen_in: dict[bytes, str] = field(default_factory=dict)

    def add(self, path: Path, name: str) -> None:
        """Read a file of any of the tools. `name` is its host, unless the file names its hosts."""
        reading = read_with(READERS, read_text(path), "fio, DiskSpd, spdk_nvme_perf or pmbench")
        self.add_reading(reading, name)

    def add_reading(self, reading: Reading, name: str) -> Added:
        """Add each run of the reading, unless the same run was added before."""
        notes, points, added = list(reading.notes), [], Added([], [])
        for run in reading.runs:
            digest = hashlib.sha256(
                repr((run.printed_at, list(map(_fingerprint, run.jobs)))).encode(errors="replace")
            ).digest()
            if digest in self._first_seen_in:
                notes.append(f"a copy of a run in {self._first_seen_in[digest]} counts once")
                added.copy_of.append(self._first_seen_in[digest])
                continue
            self._first_seen_in[digest] = name
            for (host, drive), point in points_of(run, notes):
                own = short_name(host) if host and not host.startswith("#") else name + short_name(host)
                self._drives.setdefault(own, {}).setdefault(drive, []).append(point.step)
                self._versions[own] = short_name(run.version) or self._versions.get(own, "")
                points.append(point)
                added.steps.append((own, drive, point.step))
        for text in reading.damage:
            self._drives.setdefault(name, {}).setdefault("", []).append(failed_step("reading the file", text))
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
                "drives": [_drive(name, steps) for name, steps in drives.items()],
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
    raise BenchError(damage[0] if damage else f"it is no output of {tools}. It begins: {first}")


def _fingerprint(job: Job) -> object:
    directions = [
        (stats.iops, stats.ios, [each.mean_ns for each in stats.latencies.values()])
        for stats in job.directions.values()
    ]
    return job.host, job.name, job.options, job.cpu_percent, directions


def _drive(name: str, steps: list[StepResult]) -> DriveRecord:
    drive = blank_drive("foreign", name, 0)
    drive["model"] = FOREIGN_MODEL
    return {"drive": drive, "in_use": [], "smart_before": None, "smart_after": None, "steps": steps}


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
