"""Read pmbench's saved output."""

from __future__ import annotations

from ...module_utils._model.workload import PMBENCH
from ...module_utils._parsers.pmbench_output import PmbenchReport, read_pmbench
from .jobs import DirectionStats, Job, Latency, Reading, ToolRun

WORKLOAD_PARAMETERS = ("ratio", "pattern", "mapsize_mib", "setsize_mib", "delay", "wrneedsrd", "cold", "initialize")


def read_pmbench_text(text: str) -> Reading:
    """Read each report. Those that end close together are one run, since Intel's guide starts one per NUMA node."""
    runs: list[ToolRun] = []
    for report in read_pmbench(text):
        job, last = _job(report), runs[-1] if runs else None
        if (
            last
            and last.printed_at
            and report.printed_at
            and abs(report.printed_at - last.printed_at) < job.runtime_s / 2
        ):
            last.jobs.append(job)
        else:
            runs.append(ToolRun([job], printed_at=report.printed_at))
    return Reading(runs, ["pmbench's output does not show whether any paging took place"] if runs else [])


def _job(report: PmbenchReport) -> Job:
    options = {name: report.parameters[name] for name in WORKLOAD_PARAMETERS if name in report.parameters}
    options.update(ioengine=PMBENCH, rw="page", numjobs=report.parameters.get("jobs", "1"))
    job = Job(PMBENCH, 0, options=options, error=report.error and f"pmbench: {report.error}")
    for name, (iops, bytes_per_s, summary) in report.directions.items():
        latency = Latency(summary["total_ns"] / summary["count"], None, summary)
        job.directions[name] = DirectionStats(
            iops, bytes_per_s, summary["count"], report.runtime_s, {"access": latency}
        )
    return job
