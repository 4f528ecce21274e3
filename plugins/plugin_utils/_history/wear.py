"""Wear and error counters over time."""

from __future__ import annotations

import statistics
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...module_utils._common import units
from .history_format import ErrorsEntry, Status, WearEntry
from .run_digest import ERROR_COUNTERS
from .timeline import DAY_S, Table, Timeline

WINDOW_DAYS = 180
FEWEST_DAYS = 5
LEAST_RISE_PERCENT = 2  # The counter has whole percents, so a rise of one may be next to nothing.
LONGEST_YEARS = 50
LOSES_DATA = ("media_errors", "uncorrectable_reads", "end_to_end_errors")  # The others grow on healthy drives too.

Readings = Sequence[tuple[float, float]]  # Each with its day.


def by_drive(table: Table) -> Iterator[tuple[int, Sequence[float | None]]]:
    return zip(table.drives, zip(*table.rows, strict=True), strict=True)


def wear_of_drives(timeline: Timeline) -> dict[int, WearEntry]:
    def recent(name: str) -> dict[int, Readings]:
        table, found = timeline.readings(name), {}
        days = [timeline.runs[run].day for run in table.runs]
        for drive, values in by_drive(table):
            start = bisect_left(days, timeline.runs[timeline.drives[drive].runs[-1]].day - WINDOW_DAYS)
            found[drive] = [each for each in zip(days[start:], values[start:], strict=True) if each[1] is not None]
        return found  # type: ignore[return-value]

    written = recent("bytes_written")
    return {drive: _wear(used, written.get(drive, ())) for drive, used in recent("used_percent").items() if used}


def _wear(used: Readings, written: Readings) -> WearEntry:
    """While the counter of wear has hardly moved, the bytes are taken to wear the drive as they have all its life."""
    (today, percent), bytes_per_day, per_day = used[-1], None, None
    if written and written[-1][0] - written[0][0] >= FEWEST_DAYS and written[-1][1] >= written[0][1]:
        bytes_per_day = (written[-1][1] - written[0][1]) / (written[-1][0] - written[0][0])
    if percent - used[0][1] >= LEAST_RISE_PERCENT and today - used[0][0] >= FEWEST_DAYS:
        per_day = statistics.linear_regression(*zip(*used, strict=True)).slope
    elif bytes_per_day and percent:
        per_day = bytes_per_day * percent / written[-1][1]
    days_left = (100 - percent) / per_day if per_day and per_day > 0 else None
    if percent >= 100:
        days_left = next(day for day, each in used if each >= 100) - today
    is_near = days_left is not None and days_left < 365 * LONGEST_YEARS
    return {
        "used_percent": int(percent),
        "bytes_per_day": bytes_per_day,
        "percent_per_year": per_day and 365 * per_day,
        "worn_out_on": units.time_text((today + (days_left or 0)) * DAY_S)[:10] if is_near else None,
    }


def growing_errors(timeline: Timeline, accepted: int) -> Iterator[ErrorsEntry]:
    """Yield each counter that has grown. What it did up to the run `accepted` has an entry of its own."""
    for counter in ERROR_COUNTERS:
        table = timeline.readings(counter)
        for number, values in (each for each in by_drive(table) if len(set(each[1]) - {None}) > 1):
            drive, known = (
                timeline.drives[number],
                [(r, v) for r, v in zip(table.runs, values, strict=True) if v is not None],
            )
            rises = [(run, before, after) for (_run, before), (run, after) in pairwise(known) if after > before]
            earlier, later = (
                [each for each in rises if each[0] <= accepted],
                [each for each in rises if each[0] > accepted],
            )
            for own in filter(None, (earlier, later)):
                status: Status = "accepted" if own is earlier else "gone" if drive.is_gone else "open"
                first, last = timeline.runs[own[0][0]].about, timeline.runs[own[-1][0]].about
                yield {
                    "host": drive.seen.host,
                    "drive": drive.seen.drive,
                    "number": number,
                    "counter": counter,
                    "since": first["run_id"],
                    "since_time": first["started"],
                    "until_time": last["started"],
                    "before": int(own[0][1]),
                    "after": int(own[-1][2]),
                    "status": status if counter in LOSES_DATA else "noted",
                }
