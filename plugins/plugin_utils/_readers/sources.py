"""Gather earlier runs and foreign files into a run's folder, from which the report is then built like any other."""

from __future__ import annotations

import glob
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.record import DriveRecord, Record
from .._analysis.drive_summary import summarise_drive
from .._analysis.findings import SEVERITIES
from .._analysis.fleet import Fleet
from .._analysis.health import health_of
from .._common.text import by_text, join_names, printable
from .._results.run_folder import ABSENT, Loss, Manifest, RunFolder, unreadable
from .foreign import ForeignFiles

EXTENSION = re.compile(r"(?<=.)(\.(json\+?|txt|log|out|xml))?(\.gz)?$", re.IGNORECASE)


@dataclass
class Sources:
    runs: dict[RunFolder, Manifest] = field(default_factory=dict)
    foreign: dict[str, Record] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def hosts(self) -> list[str]:
        expected = (host for manifest in self.runs.values() for host in manifest["expected"])
        return sorted({*expected, *self.foreign, *self.unreadable})

    @property
    def groups(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for manifest in self.runs.values():
            for variable, values in manifest["criteria"]["groups"].items():
                found.setdefault(variable, {}).update(values)
        return found

    def criteria_left_behind(self) -> list[str]:
        criteria = {run.path.name: manifest["criteria"] for run, manifest in self.runs.items()}
        judged = [name for name, own in criteria.items() if own["lines"] or own["baseline"]]
        return [f"The specs, limits and baselines that {join_names(judged)} had are not taken over."] if judged else []

    def store_in(self, folder: RunFolder, given: Sequence[str]) -> Fleet:
        """Save the records in the folder, and merge each at once, so that none has to be kept or read again."""
        fleet = Fleet()
        manifests = list(self.runs.values())
        folder.begin_gathered(given, self.hosts, self.notes, manifests)
        expected = {run: set(manifest["expected"]) for run, manifest in self.runs.items()}
        for host in self.hosts:
            records, losses = self._of(host, [run for run, hosts in expected.items() if host in hosts])
            if records:
                record: Record = {**_merged(records), "host": host, "run_id": folder.path.name}
                folder.save_record(record)
                fleet.add_unless_damaged(record, folder)
            # A host that was absent from one run is not missing if another run has it.
            for loss in sorted(losses, key=lambda loss: loss["code"] in ABSENT)[:1]:
                if not (records and loss["code"] in ABSENT):
                    folder.save_loss(host, loss)
        return fleet

    def _of(self, host: str, runs: Sequence[RunFolder]) -> tuple[list[Record], list[Loss]]:
        records = [self.foreign.pop(host)] if host in self.foreign else []
        problems = [self.unreadable[host]] if host in self.unreadable else []
        losses: list[Loss] = []
        for run in runs:
            try:
                records += filter(None, [run.record(host)])
                losses += filter(None, [run.loss(host)])
            except (BenchError, OSError) as error:
                problems.append(describe(error))
        return records, [*map(unreadable, problems), *losses]


def expand(given: Iterable[str], output: Path) -> tuple[list[Path], list[str]]:
    """List each run folder and file once, and the sources that match nothing."""
    found: dict[object, Path] = {}
    empty = []
    for source in given:
        pattern = os.path.expanduser(source)
        matches = [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern, recursive=True))
        paths = [path for match in matches for path in _walk(Path(os.path.abspath(match)), output)]
        if not paths:
            empty.append(source)
        for path in paths:
            found.setdefault(os.path.realpath(path), path)
    runs = {Path(os.path.realpath(path)) for path in found.values() if RunFolder(path).exists()}
    # A glob that reaches into a run would take its files for foreign ones.
    return [path for real, path in found.items() if not runs.intersection(Path(str(real)).parents)], empty


def read_sources(paths: Sequence[Path], empty: Sequence[str]) -> Sources:
    sources, foreign = Sources(), ForeignFiles()
    sources.unreadable = {printable(source): f"{printable(source)}: no such file" for source in empty}
    runs = {}
    for path, name in _host_names(paths).items():
        try:
            if RunFolder(path).exists():
                runs[RunFolder(path)] = RunFolder(path).manifest()
            else:
                foreign.add(path, name)
        except (BenchError, OSError) as error:
            cause = describe(error)
            sources.unreadable[name] = printable(cause if str(path) in cause else f"{path}: {cause}")
    sources.runs = dict(sorted(runs.items(), key=lambda each: each[1]["started"]))
    sources.foreign = foreign.records()
    sources.notes = [note for manifest in sources.runs.values() for note in manifest["notes"]]
    sources.notes += [f"{join_names(names)}: {note}." for note, names in by_text(foreign.notes).items()]
    runs_of = Counter(host for manifest in sources.runs.values() for host in manifest["expected"])
    if again := [host for host, count in runs_of.items() if count > 1]:
        sources.notes.append(f"In several of these runs, whose points are merged as repeats: {join_names(again)}.")
    return sources


def _walk(path: Path, output: Path) -> Iterator[Path]:
    if not path.is_dir() or RunFolder(path).exists():
        yield path
        return
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path  # Reading it then gives the cause.
        return
    for child in children:
        loops = child.is_symlink() and child.is_dir() and not RunFolder(child).exists()
        if not (child.name.startswith(".") or loops or child == output):
            yield from _walk(child, output)


def _host_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Name each file's host: the file's name without its extension, with more of the path if that is not unique."""

    def choices(path: Path) -> list[str]:
        stem, folders = EXTENSION.sub("", path.name, count=1), path.parts[1:-1]
        above = [
            "/".join([*folders[start:], name]) for name in (stem, path.name) for start in range(len(folders))[::-1]
        ]
        return [printable(each) for each in [stem, path.name, *above]]

    options = {path: dict.fromkeys(choices(path)) for path in paths}
    uses = Counter(name for names in options.values() for name in names)
    return {
        path: next((name for name in names if uses[name] == 1), f"{printable(path.name)} ({number})")
        for number, (path, names) in enumerate(options.items(), start=1)
    }


def _merged(records: Sequence[Record]) -> Record:
    """Merge one host's records, earliest first. A drive keeps each step once, its last state and its worst health."""
    if len(records) == 1:
        return records[0]
    drives: dict[object, DriveRecord] = {}
    for drive in (drive for record in records for drive in record["drives"]):
        key = drive["drive"]["id"], drive["drive"]["model"], bool(drive["in_use"])
        steps = [*(drives[key]["steps"] if key in drives else []), *drive["steps"]]
        smart = min([drive, drives.get(key, drive)], key=_health)
        drive["smart_before"], drive["smart_after"] = smart["smart_before"], smart["smart_after"]
        drives[key] = {**drive, "steps": list({json.dumps(step, sort_keys=True): step for step in steps}.values())}
    return {**records[-1], "drives": list(drives.values())}


def _health(record: DriveRecord) -> int:
    """Rank the drive's health; lower is worse. Warnings do not count, since the latest reading has them too."""
    try:
        found = [each.code.severity for each in health_of(summarise_drive("", record))]
    except LookupError:  # The report will name it as damaged.
        return -1
    return min(map(SEVERITIES.index, [*found, "warning"]))
