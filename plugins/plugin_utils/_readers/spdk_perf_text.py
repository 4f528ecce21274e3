"""Read spdk_nvme_perf's saved output. The workload is known only if the command was saved with it."""

from __future__ import annotations

import re

from ...module_utils._model.record import Summary
from ...module_utils._parsers.binned import binned_summary
from ...module_utils._parsers.spdk_perf_output import PERF, Table, Worker, read_perf
from .._stats.distribution import summary_of
from .jobs import SHORTEST_SHARE, DirectionStats, Job, Latency, Reading, ToolRun

OPTIONS = {"rw": "-w|--io-pattern", "iodepth": "-q|--io-depth", "rwmixread": "-M|--rwmixread", "time": "-t|--time"}
WIDEST_BUCKET = 1 + 1 / 128
NO_COUNT = "perf's output has no I/O count without -LL or its command line, so one second's I/Os are counted"


def read_perf_text(text: str) -> Reading:
    reading = Reading()
    for table in read_perf(text):
        if table.error:
            reading.damage.append(f"{PERF}: {table.error}")
        else:
            options = _command(table)
            reading.runs.append(ToolRun([_job(worker, options, reading) for worker in table.workers]))
    return reading


def _command(table: Table) -> dict[str, str]:
    found = {name: re.search(rf" (?:{flags})[ =]?(\w+)", table.command) for name, flags in OPTIONS.items()}
    return {name: value[1] for name, value in found.items() if value}


def _job(worker: Worker, command: dict[str, str], reading: Reading) -> Job:
    job = Job(PERF, 0, device=" ".join(worker.device.split()))
    try:
        # The rates give the block size, and Little's law the depth.
        sectors, depth = round(worker.bytes_per_s / worker.iops / 512), round(worker.iops * worker.mean_ns / 1e9)
        job.options = {"ioengine": PERF, "rw": "unknown", "bs": str(512 * sectors), "iodepth": str(max(depth, 1))}
        job.options.update({name: value for name, value in command.items() if name != "time"})
        job.all_options = "rw" in command
        summary = _summary(worker, int(command.get("time", 1)))
    except (ValueError, ArithmeticError) as error:
        job.error = f"its figures are damaged ({error})"
        return job
    runtime_s = summary["count"] / worker.iops
    if runtime_s < SHORTEST_SHARE * int(command.get("time", 0)):  # It exits as usual after Ctrl-C.
        job.error = f"perf stopped after {runtime_s:.0f} of {command['time']} s"
    if not (worker.bins or "time" in command):
        reading.notes.append(NO_COUNT)
    latencies = {"total": Latency(worker.mean_ns, None, summary)}
    job.directions["all"] = DirectionStats(worker.iops, worker.bytes_per_s, summary["count"], runtime_s, latencies)
    return job


def _summary(worker: Worker, runtime_s: int) -> Summary:
    if not worker.min_ns <= worker.mean_ns + 10 <= worker.max_ns + 20 or (worker.bins and not worker.bins_are_whole):
        raise ValueError("its minimum, mean, maximum and histogram do not agree")
    if worker.bins:
        return binned_summary(worker.bins, worker.mean_ns, (worker.min_ns, worker.max_ns))
    figures = {percent: (ns / WIDEST_BUCKET, ns) for percent, ns in worker.percentiles.items() if 0 < percent < 100}
    return summary_of(max(round(worker.iops * runtime_s), 1), worker.min_ns, worker.mean_ns, worker.max_ns, figures)
