"""Write history.json, history.prom and history.html."""

from __future__ import annotations

import base64
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from ...module_utils._common import units
from ...module_utils._common.files import write_bytes
from ...module_utils._common.metrics_text import Sample, metrics_text
from .._analysis.report_format import Verdict
from .._history.history import History
from .._history.history_format import HistorySummary
from .._stats.figures import label
from . import history_text
from .report_files import json_lines
from .templates import PARTS, scripted, style, template

HELP = {
    "history_verdict": "1 for the history's verdict, and 0 for the others.",
    "history_latest_run_timestamp_seconds": "When the latest run started.",
    "history_runs": "Runs in the history.",
    "history_skipped": "Runs and records that could not be read.",
    "history_drives": "Drives that are worse, steady, not yet judged, and gone.",
    "history_drive_worse": "1 if the drive got worse and still is.",
    "history_change_ratio": "A figure after a change that fails the job, over that before. The fleet's has no drive.",
    "history_drive_errors_added": "By how much an error counter grew in the history.",
    "history_drive_wear_ratio_per_year": "The share of its rated endurance that the drive uses in a year.",
    "history_drive_worn_out_timestamp_seconds": "When the drive will reach its rated endurance.",
}


def write_history(folder: Path, history: History) -> None:
    files = {
        "history.json": "".join(json_lines(history.summary)),
        "history.prom": metrics_text(HELP, _samples(history.summary)),
        "history.html": _page(history),
    }
    for name, text in files.items():
        write_bytes(folder / name, text.encode(errors="replace"))


def _page(history: History) -> str:
    summary = history.summary
    worse = history_text.worse_drives(summary)
    data = {
        "runs": [[run["run_id"], units.timestamp_of(run["started"]) * 1000] for run in summary["runs"]],
        "drives": summary["drives"],
        "worse": list(worse.items()),
        "changes": [{**each, "text": history_text.change_text(each)} for each in summary["changes"]],
        "errors": [{**each, "text": history_text.errors_text(each)} for each in summary["errors"]],
        "skipped": summary["skipped"],
        "tracks": [
            {**track, "label": label(track["metric"]), **curves._asdict(), "values": None}
            for track, curves in zip(summary["tracks"], history.curves, strict=True)
        ],
    }
    return template("history.html.j2").render(
        history=summary,
        span=history_text.span_text(summary),
        worse=units.counted(len(worse), "drive") if worse else "",
        fleet=list(history_text.fleet_lines(summary)),
        conclusion=history_text.verdict_text(summary),
        notes=list(history_text.notes(summary)),
        stride=history.stride,
        style=style("page.css"),
        values=base64.b64encode(zlib.compress(b"".join(each.values for each in history.curves), 1)).decode(),
        **scripted((*PARTS, "history_charts.js", "history.js"), data),
    )


def _samples(history: HistorySummary) -> Iterator[Sample]:
    for verdict in get_args(Verdict):
        yield "history_verdict", {"verdict": verdict}, history["verdict"] == verdict
    for run in history["runs"][-1:]:
        yield "history_latest_run_timestamp_seconds", {}, units.timestamp_of(run["started"])
    yield "history_runs", {}, len(history["runs"])
    yield "history_skipped", {}, len(history["skipped"])
    states = Counter(
        "gone" if each["is_gone"] else "worse" if each["is_worse"] else "steady" if each["is_judged"] else "not judged"
        for each in history["drives"]
    )
    for state in ("worse", "steady", "not judged", "gone"):
        yield "history_drives", {"state": state}, states[state]
    for drive in (drive for drive in history["drives"] if not drive["is_gone"]):
        labels, wear = {"host": drive["host"], "drive": drive["drive"], "model": drive["model"]}, drive["wear"]
        yield "history_drive_worse", labels, drive["is_worse"]
        if wear and wear["percent_per_year"] is not None:
            yield "history_drive_wear_ratio_per_year", labels, wear["percent_per_year"] / 100
        if wear and wear["worn_out_on"]:
            moment = units.timestamp_of(f"{wear['worn_out_on']}T00:00:00Z")
            yield "history_drive_worn_out_timestamp_seconds", labels, moment
    for change in (each for each in history["changes"] if each["status"] == "open"):
        labels = {"host": change["host"] or "", "drive": change["drive"] or "", "model": change["model"]}
        labels |= {"point": change["point"], "statistic": label(change["metric"]), "kind": change["kind"]}
        yield "history_change_ratio", labels | {"since": change["since"]}, change["ratio"]
    for errors in history["errors"]:
        labels = {"host": errors["host"], "drive": errors["drive"], "counter": errors["counter"]}
        yield "history_drive_errors_added", labels | {"status": errors["status"]}, errors["after"] - errors["before"]
