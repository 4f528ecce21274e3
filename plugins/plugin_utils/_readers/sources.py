"""Gather earlier runs and foreign files into a run's folder, from which the report is then built like any other."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...module_utils._common import units
from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.record import DriveRecord, Record
from .._analysis.drive_summary import summarise_drive
from .._analysis.findings import SEVERITIES
from .._analysis.fleet import HOSTS_A_BATCH, Fleet
from .._analysis.health import health_of
from .._common.cores import Show, in_batches
from .._common.text import by_text, join_names, printable
from .._results.run_folder import ABSENT, Loss, Manifest, RunFolder, unreadable
from .foreign import FilePoints, ForeignFiles
from .layout import Layout, Origin, fitting_layout, guessed_hosts
from .source_files import SourceFile, read_file

FILES_A_BATCH = 16


@dataclass
class Sources:
    runs: dict[RunFolder, Manifest] = field(default_factory=dict)
    foreign: dict[str, Record] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    started: str | None = None  # When the earliest foreign file was measured, if any says.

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
        return (
            [f"The specs, limits and baselines stored with {join_names(judged)} are not used here."] if judged else []
        )

    def store_in(self, folder: RunFolder, given: Sequence[str], show: Show | None = None) -> Fleet:
        """Save the records in the folder, and merge each at once, so that none has to be kept or read again."""
        folder.begin_gathered(given, self.hosts, self.notes, list(self.runs.values()), self.started)
        expected = {run: set(manifest["expected"]) for run, manifest in self.runs.items()}

        def store(hosts: Sequence[str]) -> Fleet:
            part = Fleet()
            for host in hosts:
                records, losses = self._of(host, [run for run, own in expected.items() if host in own])
                if records:
                    record: Record = {**_merged(records), "host": host, "run_id": folder.path.name}
                    folder.save_record(record)
                    part.add_unless_damaged(record, folder)
                # A host that was absent from one run is not missing if another run has it.
                for loss in sorted(losses, key=lambda loss: loss["code"] in ABSENT)[:1]:
                    if not (records and loss["code"] in ABSENT):
                        folder.save_loss(host, loss)
            return part

        fleet = Fleet()
        for part in in_batches(store, self.hosts, HOSTS_A_BATCH, show, "Merged {} of {} hosts"):
            fleet.absorb(part)
        self.foreign.clear()
        return fleet

    def _of(self, host: str, runs: Sequence[RunFolder]) -> tuple[list[Record], list[Loss]]:
        records = [self.foreign[host]] if host in self.foreign else []
        problems = [self.unreadable[host]] if host in self.unreadable else []
        losses: list[Loss] = []
        for run in runs:
            try:
                records += filter(None, [run.record(host)])
                losses += filter(None, [run.loss(host)])
            except (BenchError, OSError) as error:
                problems.append(describe(error))
        return records, [*map(unreadable, problems), *losses]


def read_sources(
    files: Sequence[SourceFile], empty: Sequence[str], layout: Layout | None = None, show: Show | None = None
) -> Sources:
    sources = Sources(unreadable={printable(source): f"{printable(source)}: no such file" for source in empty})
    folders, runs = guessed_hosts([file.path for file in files if RunFolder(file.path).exists()]), {}
    for path, name in folders.items():
        try:
            runs[RunFolder(path)] = RunFolder(path).manifest()
        except (BenchError, OSError) as error:
            sources.unreadable[name] = printable(describe(error))
    sources.runs = dict(sorted(runs.items(), key=lambda each: each[1]["started"]))
    sources.notes = [note for manifest in sources.runs.values() for note in manifest["notes"]]
    _add_foreign(sources, [file for file in files if file.path not in folders], layout, show)
    runs_of = Counter(host for manifest in sources.runs.values() for host in manifest["expected"])
    if again := [host for host, count in runs_of.items() if count > 1]:
        sources.notes.append(
            f"These hosts are in several runs, so their points are merged as repeats: {join_names(again)}."
        )
    return sources


def _add_foreign(sources: Sources, files: Sequence[SourceFile], layout: Layout | None, show: Show | None) -> None:
    origins = {file: layout.origin_of(file.path, file.root) for file in files} if layout else {}
    fitting = [file for file in files if not layout or origins[file]]
    if files and not fitting:
        example = files[0].path.relative_to(files[0].root)
        raise BenchError(f"fleet_report_layout fits none of the files. Their paths in the source are like {example}.")
    batches = in_batches(lambda batch: list(map(read_file, batch)), fitting, FILES_A_BATCH, show, "Read {} of {} files")
    outcomes = zip(fitting, (each for batch in batches for each in batch), strict=True)
    read = {file: outcome for file, outcome in outcomes if outcome is not None}
    read |= _in_place_of_results(fitting, read)
    guesses, foreign = {} if layout else guessed_hosts([file.path for file in read]), ForeignFiles()
    with_results: set[str] = set()
    for file, outcome in read.items():
        origin = origins.get(file) or Origin(guesses[file.path])
        if isinstance(outcome, str):
            sources.unreadable.setdefault(origin.host, outcome)
        elif foreign.add(outcome, origin).steps:
            with_results.add(origin.host)
    sources.foreign = foreign.records()
    sources.started = units.time_text(min(foreign.times)) if foreign.times else None
    for origin in filter(None, origins.values()):
        if origin.host not in with_results and origin.host not in sources.foreign:
            sources.unreadable.setdefault(origin.host, f"it has no benchmark result, only files like {origin.file}")
    for file in (file for file in files if file.is_named and layout and not origins[file]):
        sources.unreadable[printable(file.path.name)] = printable(f"{file.path} does not fit fleet_report_layout")
    sources.notes += _notes_on_files(files, fitting, read, bool(layout))
    sources.notes += [f"{join_names(names)}: {note}." for note, names in by_text(foreign.notes).items()]


def _in_place_of_results(
    files: Sequence[SourceFile], read: dict[SourceFile, FilePoints | str]
) -> dict[SourceFile, str]:
    """Fail the files that are no results, though at least half of the files of their name are."""
    results = Counter(file.path.name for file, outcome in read.items() if isinstance(outcome, FilePoints))
    others = Counter(file.path.name for file in files if file not in read)
    return {
        file: printable(f"{file.path}: it holds no result, but files of this name in other folders do")
        for file in files
        if file not in read and results[file.path.name] >= others[file.path.name]
    }


def _notes_on_files(
    files: Sequence[SourceFile],
    fitting: Sequence[SourceFile],
    read: dict[SourceFile, FilePoints | str],
    has_layout: bool,
) -> list[str]:
    def relative(file: SourceFile) -> PurePosixPath:
        return PurePosixPath(printable(file.path.relative_to(file.root).as_posix()))

    notes = []
    skipped = {
        "without benchmark results": set(fitting) - read.keys(),
        "not matching fleet_report_layout": set(files) - set(fitting),
    }
    if reasons := [
        f"{units.counted(len(own), 'file')} {why} ({join_names((str(relative(file)) for file in own), 3)})"
        for why, own in skipped.items()
        if own
    ]:
        notes.append(f"Skipped {', and '.join(reasons)}.")
    guessed = [file for file, own in read.items() if isinstance(own, FilePoints) and not own.names_its_hosts]
    if len(guessed) > 1 and not has_layout:
        notes.append(
            f"The hosts were guessed: each of {len(guessed):,} files counts as one host. If that is wrong, set a "
            f"layout. This one fits their paths: fleet_report_layout='{fitting_layout(list(map(relative, guessed)))}'"
        )
    return notes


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
