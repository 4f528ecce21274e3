"""Put the runs in order, and follow each drive through them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ...module_utils._common import units
from .run_digest import About, Digest, Facts, Sighting, Track, unpacked

GONE_AFTER_RUNS = 3
GONE_AFTER_DAYS = 30
DAY_S = 86400


class Run(NamedTuple):
    folder: str
    digest: Digest
    places: dict[int, int]  # For each drive's number in the timeline, its place in the digest.
    day: float

    @property
    def about(self) -> About:
        return self.digest.about


@dataclass
class Followed:
    """One drive, wherever it was."""

    seen: Sighting  # Its latest.
    hosts: dict[int, str]  # By the run in which it came to each.
    runs: list[int] = field(default_factory=list)
    is_gone: bool = False
    replaced_by: int | None = None


class Timeline:
    def __init__(self, digests: Mapping[str, Digest]) -> None:
        self.runs: list[Run] = []
        self.drives: list[Followed] = []
        numbers: dict[tuple[str, str], int] = {}
        common = _common_names(list(digests.values()))
        kept = _without_copies(digests)
        for folder in sorted(kept, key=lambda folder: (digests[folder].about["started"], folder)):
            places = {}
            for place, seen in kept[folder]:
                identity = "" if seen.has_serial and seen.drive not in common else seen.host, seen.drive
                if (number := numbers.setdefault(identity, len(numbers))) == len(self.drives):
                    self.drives.append(Followed(seen, {len(self.runs): seen.host}))
                drive = self.drives[number]
                if drive.seen.host != seen.host:
                    drive.hosts[len(self.runs)] = seen.host
                drive.seen, places[number] = seen, place
                drive.runs.append(len(self.runs))
            day = units.timestamp_of(digests[folder].about["started"]) / DAY_S
            self.runs.append(Run(folder, digests[folder], places, day))
        # For each run, each drive's place in its columns, or -1.
        self._lookups = [[run.places.get(drive, -1) for drive in range(len(self.drives))] for run in self.runs]
        self._mark_the_gone()

    def tracks(self) -> list[Track]:
        """Those of the latest run come first, in its order."""
        return list(dict.fromkeys(track for run in reversed(self.runs) for track in run.digest.figures))

    def figures(self, track: Track) -> Table:
        columns = {number: run.digest.figures.get(track) for number, run in enumerate(self.runs)}
        return self._table(columns, "f")

    def readings(self, name: str) -> Table:
        return self._table({number: run.digest.readings.get(name) for number, run in enumerate(self.runs)}, "d")

    def sighting(self, drive: int, run: int) -> Sighting:
        return self.runs[run].digest.drives[self.runs[run].places[drive]]

    def facts(self, drive: int, run: int) -> Facts:
        return self.runs[run].about["facts"][self.sighting(drive, run).facts]

    def is_long_ago(self, run: int) -> bool:
        """Whether what was last measured in this run says nothing about today."""
        return len(self.runs) - run > GONE_AFTER_RUNS and self.runs[-1].day - self.runs[run].day > GONE_AFTER_DAYS

    def _table(self, columns: Mapping[int, bytes | None], kind: str) -> Table:
        everyone, runs, rows = range(len(self.drives)), [], []
        for number, column in ((number, column) for number, column in columns.items() if column):
            stored = unpacked(column, kind)
            values = [None if math.isnan(each) else each for each in stored] if math.isnan(sum(stored)) else stored
            row = list(map([*values, None].__getitem__, self._lookups[number]))
            if row.count(None) < len(row):
                runs.append(number)
                rows.append(row)
        drives = [drive for drive in everyone if any(row[drive] is not None for row in reversed(rows))]
        if len(drives) < len(everyone):
            rows = [[row[drive] for drive in drives] for row in rows]
        return Table(runs, drives, rows)

    def _mark_the_gone(self) -> None:
        """A drive that missed a night is not gone. An acceptance test says nothing of a host's older drives."""
        routine = [number for number, run in enumerate(self.runs) if not run.about["is_accepting"]]
        hosts = {number: {seen.host for seen in self.runs[number].digest.drives} for number in routine}
        slots: dict[tuple[str, str], list[int]] = {}
        for number, drive in enumerate(self.drives):
            slots.setdefault((drive.seen.host, drive.seen.slot), []).append(number)
        for drive in self.drives:
            last, host = drive.runs[-1], drive.seen.host
            without_it = [number for number in routine if number > last and host in hosts[number]]
            drive.replaced_by = next(
                (other for other in slots[host, drive.seen.slot] if without_it and self._came_after(other, last, host)),
                None,
            )
            drive.is_gone = (
                drive.replaced_by is not None or len(without_it) >= GONE_AFTER_RUNS or self.is_long_ago(last)
            )

    def _came_after(self, drive: int, run: int, host: str) -> bool:
        runs = self.drives[drive].runs
        return runs[-1] > run and not (run in runs and self.sighting(drive, run).host == host)


class Table(NamedTuple):
    """One figure or reading, for the runs and the drives that have it."""

    runs: list[int]
    drives: list[int]
    rows: Sequence[Sequence[float | None]]  # For each run, each drive's value.


def _common_names(digests: Sequence[Digest]) -> set[str]:
    """The serials that several drives have, as a cloud's local SSDs do. They cannot show that a drive has moved."""
    counts = (Counter(map(attrgetter("drive"), digest.drives)) for digest in digests)
    return {name for own in counts if own.total() > len(own) for name, count in own.items() if count > 1}


def _without_copies(digests: Mapping[str, Digest]) -> dict[str, list[tuple[int, Sighting]]]:
    """For each run, the drives that no other folder has the same measurement of. Runs with none are left out.

    Of the copies of one run, the fullest counts. A report on other runs counts only where those are not here.
    """
    has_gathered = any(digest.about["is_gathered"] for digest in digests.values())
    kept, runs, stamps = {}, dict[tuple[str, str], set[str]](), set[tuple[str, str, int]]()
    for folder in sorted(
        digests, key=lambda each: (digests[each].about["is_gathered"], -len(digests[each].drives), each)
    ):
        about, drives = digests[folder].about, digests[folder].drives
        hosts = runs.setdefault((about["run_id"], about["started"]), set())
        own = [(place, seen) for place, seen in enumerate(drives) if seen.host not in hosts]
        if about["is_gathered"]:
            own = [(place, seen) for place, seen in own if (seen.host, seen.drive, seen.stamp) not in stamps]
        hosts.update(seen.host for seen in drives)
        stamps.update((seen.host, seen.drive, seen.stamp) for seen in (drives if has_gathered else ()))
        if own:
            kept[folder] = own
    return kept
