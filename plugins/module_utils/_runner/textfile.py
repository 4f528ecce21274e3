"""A run's progress and finished figures, for node_exporter's textfile collector."""

from __future__ import annotations

import time
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path
from typing import Iterator

from .._common.files import write_bytes
from .._common.metrics_text import Sample, metrics_text
from .._model.histogram import Histogram, midpoint_ns, rank_of
from .._model.progress import Progress
from .._model.record import StepResult
from .._model.step_kinds import is_point

FILE_NAME = "nvmefleet.prom"
PERCENTS = (50, 99, 99.999)
HELP = {
    "run_active": "1 until the runner has ended. It stays 1 if the runner is killed.",
    "run_step": "1 for each step that is running.",
    "run_steps": "Steps over all drives, by state.",
    "run_failed_drives": "Drives on which a step has failed.",
    "run_end_timestamp_seconds": "When the run should end, or has ended.",
    "run_overdue_timestamp_seconds": "If the run is active and this has passed, its runner is dead or stuck.",
    "point_iops": "Of a finished point on one drive. A later repeat replaces it.",
    "point_latency_seconds": "Of a finished point on one drive.",
}


def samples_of(drive: str, result: StepResult) -> Iterator[Sample]:
    measured = result["measurement"]
    for direction, side in measured["directions"].items() if measured and is_point(result) else ():
        labels = {"drive": drive, "point": result["name"], "direction": direction}
        yield "point_iops", labels, side["iops"]
        if not side["latency"]:
            continue
        latencies = Histogram.unpacked(side["latency"])
        yield "point_latency_seconds", {**labels, "statistic": "mean"}, latencies.total_ns / latencies.count / 1e9
        counts = list(accumulate(latencies.counts()))
        for percent in PERCENTS:
            latency_ns = midpoint_ns(latencies.first_bin + bisect_left(counts, rank_of(percent, latencies.count)))
            latency_ns = min(max(latency_ns, latencies.min_ns), latencies.max_ns)
            yield "point_latency_seconds", {**labels, "statistic": f"p{percent}"}, latency_ns / 1e9


def write_textfile(folder: str, progress: Progress, figures: list[Sample]) -> None:
    samples: list[Sample] = [
        ("run_active", {"run_id": progress["run_id"]}, not progress["has_ended"]),
        *(("run_step", {"step": name}, 1) for name in progress["steps"]),
        ("run_steps", {"state": "done"}, progress["done"]),
        ("run_steps", {"state": "left"}, progress["left"]),
        ("run_failed_drives", {}, len(progress["failures"])),
        ("run_end_timestamp_seconds", {}, round(time.time() + progress["remaining_s"])),
        ("run_overdue_timestamp_seconds", {}, round(time.time() + progress["next_s"])),
    ]
    write_bytes(Path(folder, FILE_NAME), metrics_text(HELP, [*samples, *figures]).encode())
