"""Judge a timeline: which drives changed, when, and whether that fails the job."""

from __future__ import annotations

import functools
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any, NamedTuple

from ...module_utils._common import units
from ...module_utils._common.errors import BenchError
from .._common.cores import in_parallel
from .._common.text import join_names
from .._stats.figures import worsening
from .._stats.fleet_changes import DATING_RUNS, Change, Findings, find_changes
from .circumstances import Circumstances
from .curves import Curves, curves_of
from .history_format import HISTORY_FORMAT, ChangeEntry, DriveEntry, HistorySummary, Status, TrackEntry, WearEntry
from .run_digest import FOLLOWED, Digest, Track
from .timeline import Timeline
from .wear import growing_errors, wear_of_drives

MOST_VALUES_DRAWN = 8_000_000
MANY_VALUES = 200_000
STATUS_ORDER: tuple[Status, ...] = ("open", "accepted", "recovered", "gone", "noted")


class History(NamedTuple):
    summary: HistorySummary  # The content of history.json.
    curves: list[Curves]  # For each track.
    stride: int  # The curves have every so many runs.


class _Judged(NamedTuple):
    """One track. The findings count runs and drives by their places in these two lists."""

    runs: list[int]
    drives: list[int]
    last_runs: list[int]  # For each drive.
    findings: Findings
    curves: Curves


def build_history(digests: Mapping[str, Digest], since: str | None) -> History:
    timeline = Timeline(digests)
    accepted, tracks = _last_accepted(timeline, digests, since), timeline.tracks()
    sizes = _sizes(timeline, tracks)
    series, values = sum(drives for _runs, drives in sizes), sum(runs * drives for runs, drives in sizes)
    stride = math.ceil(values / MOST_VALUES_DRAWN) or 1
    work: list[Callable[[], Any]] = [lambda: wear_of_drives(timeline), lambda: list(growing_errors(timeline, accepted))]
    work += [functools.partial(_judge, timeline, track, series, stride, accepted) for track in tracks]
    wear, errors, *judged = in_parallel(lambda job: job(), work, values > MANY_VALUES)
    drives, circumstances = _drives(timeline, tracks, judged, wear), Circumstances(timeline)
    changes = [
        _entry(timeline, circumstances, number, track, own, change, drives)
        for number, (track, own) in enumerate(zip(tracks, judged, strict=True))
        for change in own.findings.changes
    ]
    changes.sort(key=lambda each: (STATUS_ORDER.index(each["status"]), -abs(math.log(each["ratio"]))))
    errors.sort(key=lambda each: STATUS_ORDER.index(each["status"]))
    failing = [each["number"] for each in changes if each["status"] == "open"]
    failing += [each["number"] for each in errors if each["status"] == "open"]
    for number in (number for number in failing if number is not None):
        drives[number]["is_worse"] = True
    is_judged = any(drive["is_judged"] and not drive["is_gone"] for drive in drives)
    summary: HistorySummary = {
        "format": HISTORY_FORMAT,
        "finished": units.now(),
        "verdict": "fail" if failing else "pass" if is_judged else "incomplete",
        "accepted_until": timeline.runs[accepted].about["run_id"] if accepted >= 0 else None,
        "runs": [
            {
                "run_id": run.about["run_id"],
                "started": run.about["started"],
                "folder": run.folder,
                "drives": len(run.places),
            }
            for run in timeline.runs
        ],
        "skipped": [
            {"run_id": digest.about["run_id"], "reason": reason}
            for _folder, digest in sorted(digests.items())
            for reason in digest.about["damage"]
        ],
        "changes": changes,
        "errors": errors,
        "drives": drives,
        "tracks": [_track(track, own) for track, own in zip(tracks, judged, strict=True)],
    }
    return History(summary, [own.curves for own in judged], stride)


def _last_accepted(timeline: Timeline, digests: Mapping[str, Digest], since: str | None) -> int:
    """The number of the last run whose changes the user has accepted, or -1."""
    if not since:
        return -1
    starts = [run.about["started"] for run in timeline.runs]
    if named := [each.about["started"] for each in digests.values() if each.about["run_id"] == since and each.drives]:
        return bisect_right(starts, min(named)) - 1
    with suppress(ValueError):
        given = datetime.fromisoformat(since.replace("Z", "+00:00") if "-" in since else "")
        moment = units.time_text(given.replace(tzinfo=given.tzinfo or timezone.utc).timestamp())
        if moment[:10] > max([units.now(), *starts])[:10]:
            raise BenchError(f"fleet_history_since: {since} is yet to come, and would accept what nobody has seen.")
        return bisect_right(starts, moment if ":" in since else f"{moment[:10]}T24") - 1
    latest = join_names(run.about["run_id"] for run in timeline.runs[-3:])
    raise BenchError(
        f"fleet_history_since: {since!r} is neither a date, such as 2027-01-31, nor the id of one of these runs. "
        f"The latest are {latest or 'all damaged'}."
    )


def _sizes(timeline: Timeline, tracks: list[Track]) -> list[tuple[int, int]]:
    """For each track, how many runs have it, and how many drives may."""
    models = Counter(drive.seen.model for drive in timeline.drives)
    runs = Counter(track for run in timeline.runs for track in run.digest.figures)
    return [(runs[track], models[track.model] or 1) for track in tracks]


def _judge(timeline: Timeline, track: Track, series: int, stride: int, accepted: int) -> _Judged:
    table, least = timeline.figures(track), math.log(FOLLOWED[track.metric])
    curves = curves_of(table, worsening(track.metric), least, stride)
    last_runs = [
        next(run for run, row in zip(reversed(table.runs), reversed(table.rows), strict=True) if row[drive] is not None)
        for drive in range(len(table.drives))
    ]
    accepted = bisect_right(table.runs, accepted) - 1
    findings = find_changes(table.rows, series, least, accepted) if table.rows else Findings([], [], [])
    return _Judged(table.runs, table.drives, last_runs, findings, curves)


def _entry(
    timeline: Timeline,
    circumstances: Circumstances,
    number: int,
    track: Track,
    own: _Judged,
    change: Change,
    drives: list[DriveEntry],
) -> ChangeEntry:
    drive = None if change.drive is None else own.drives[change.drive]
    seen = None if drive is None else timeline.drives[drive].seen
    first, last, sign = own.runs[change.first], own.runs[change.last], worsening(track.metric)
    members = change.shared_by if change.drive is None else (change.drive,)
    # A drift's start is less sure than a step's, and so is a step's date in a noisy tail.
    lead = 1 if change.kind == "step" and FOLLOWED[track.metric] == FOLLOWED["iops"] else 1 + DATING_RUNS
    around = own.runs[max(change.first - lead, 0)], own.runs[min(change.last + lead - 1, len(own.runs) - 1)]
    return {
        "host": seen and seen.host,
        "drive": seen and seen.drive,
        "number": drive,
        "model": track.model,
        "point": track.point,
        "metric": track.metric,
        "track": number,
        "kind": change.kind,
        "since": timeline.runs[first].about["run_id"],
        "since_time": timeline.runs[first].about["started"],
        "until_time": timeline.runs[last].about["started"],
        "worse": change.size > 0,
        "status": _status(timeline, own, change, drives),
        "before": math.exp(sign * change.before),
        "after": math.exp(sign * (change.before + change.size)),
        "ratio": math.exp(sign * change.size),
        "shared_by": len(members) if drive is None else None,
        "beside": circumstances.beside([own.drives[each] for each in members], *around),
    }


def _status(timeline: Timeline, own: _Judged, change: Change, drives: list[DriveEntry]) -> Status:
    if change.size < 0:
        return "noted"
    if not change.remains or change.is_accepted:
        return "accepted" if change.remains else "recovered"

    def is_past(place: int) -> bool:
        """A figure that is no longer measured is forgotten only once the drive is judged by others."""
        drive = drives[own.drives[place]]
        return drive["is_gone"] or (drive["is_judged"] and timeline.is_long_ago(own.last_runs[place]))

    members = (change.shared_by or range(len(own.drives))) if change.drive is None else (change.drive,)
    return "gone" if all(map(is_past, members)) else "open"


def _drives(
    timeline: Timeline, tracks: list[Track], judged: list[_Judged], wear: Mapping[int, WearEntry]
) -> list[DriveEntry]:
    entries: list[DriveEntry] = [
        {
            "host": drive.seen.host,
            "drive": drive.seen.drive,
            "model": drive.seen.model,
            "hosts": [{"host": host, "since": timeline.runs[run].about["run_id"]} for run, host in drive.hosts.items()],
            "runs": len(drive.runs),
            "last_run": timeline.runs[drive.runs[-1]].about["run_id"],
            "is_gone": drive.is_gone,
            "replaced_by": None if drive.replaced_by is None else timeline.drives[drive.replaced_by].seen.drive,
            "is_judged": False,
            "is_worse": False,
            "suspect_points": [],
            "restarted_points": [],
            "has_figures": False,
            "wear": wear.get(number),
        }
        for number, drive in enumerate(timeline.drives)
    ]
    latest: dict[tuple[int, str | None], int] = {}  # Each drive's last run with figures, of any point and of each.
    for track, own in zip(tracks, judged, strict=True):
        for drive, run in zip(own.drives, own.last_runs, strict=True):
            for key in ((drive, None), (drive, track.point)):
                latest[key] = max(run, latest.get(key, run))
    for track, own in zip(tracks, judged, strict=True):
        suspects = set(own.findings.suspects) - {change.drive for change in own.findings.changes if change.remains}
        for place, (drive, run) in enumerate(zip(own.drives, own.last_runs, strict=True)):
            entry = entries[drive]
            # One run without figures may be a ladder.
            if run == latest[drive, None] and run in timeline.drives[drive].runs[-2:]:
                entry["has_figures"] = True
                entry["is_judged"] |= own.findings.judged[place]
                if place in suspects and track.point not in entry["suspect_points"]:
                    entry["suspect_points"].append(track.point)
            was_replaced = run < latest[drive, track.point] and own.findings.judged[place]
            if track.metric == "iops" and was_replaced and not timeline.is_long_ago(run):
                entry["restarted_points"].append(track.point)
    return entries


def _track(track: Track, own: _Judged) -> TrackEntry:
    return {
        "point": track.point,
        "metric": track.metric,
        "model": track.model,
        "engine": track.engine,
        "completion": track.completion,
        "preconditioning": track.preconditioning,
        "workload": track.workload,
        "runs": len(own.runs),
        "drives": len(own.drives),
    }
