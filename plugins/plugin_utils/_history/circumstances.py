"""What else changed when a figure did: firmware, kernel, settings, host, temperature and wear."""

from __future__ import annotations

import functools
import statistics
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from .._analysis.drive_facts import DriveFacts, changed_facts
from .._stats.change_points import level_near
from .timeline import Timeline
from .wear import by_drive

# Each reading, with the least change that is worth a word.
READINGS = {"temperature_c": ("temperature", " C", 5), "used_percent": ("wear", "%", 2)}
MOST_ASKED = 200  # Drives, about a change of the fleet.
LEAST_SHARE = 0.25  # Of those.


class Circumstances:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline

    def beside(self, drives: Sequence[int], before: int, after: int) -> list[str]:
        """What changed between these two runs for a good part of these drives."""
        asked = drives[:: len(drives) // MOST_ASKED + 1]
        counts = Counter(text for drive in asked for text in self._of_a_drive(drive, before, after))
        common = [text for text, count in counts.most_common() if count >= LEAST_SHARE * len(asked)]
        return [*common, *self._readings(asked, before, after)]

    def _of_a_drive(self, drive: int, before: int, after: int) -> list[str]:
        runs = self._timeline.drives[drive].runs
        ends = runs[max(bisect_left(runs, before + 1) - 1, 0)], runs[min(bisect_left(runs, after), len(runs) - 1)]
        old_host, new_host = (self._timeline.sighting(drive, run).host for run in ends)
        old, new = (self._timeline.facts(drive, run) for run in ends)
        # A setting that one run has and the other lacks was switched on or off.
        old_facts, new_facts = (
            DriveFacts(
                dict.fromkeys(other["tuning"], "not set") | own["tuning"] | own["settings"],
                own["cmdline"],
                None,
                0,
                [],
                1,
            )
            for own, other in ((old, new), (new, old))
        )
        moved = [f"moved from {old_host} to {new_host}"] if old_host != new_host else []
        return moved + changed_facts(old_facts, new_facts)

    def _readings(self, drives: Sequence[int], before: int, after: int) -> Iterator[str]:
        for name, (title, unit, least) in READINGS.items():
            runs, series = self._series[name]
            start, end = bisect_left(runs, before + 1) - 1, min(bisect_left(runs, after), len(runs) - 1)
            ends = [
                (level_near(series[drive], start, -1, 3), level_near(series[drive], end, 1, 3))
                for drive in drives
                if drive in series
            ]
            if known := [(old, new) for old, new in ends if old is not None and new is not None]:
                old, new = map(statistics.median, zip(*known, strict=True))
                if abs(new - old) >= least:
                    yield f"{title} {old:.0f}{unit} -> {new:.0f}{unit}"

    @functools.cached_property
    def _series(self) -> dict[str, tuple[list[int], dict[int, Sequence[float | None]]]]:
        tables = {name: self._timeline.readings(name) for name in READINGS}
        return {name: (table.runs, dict(by_drive(table))) for name, table in tables.items()}
