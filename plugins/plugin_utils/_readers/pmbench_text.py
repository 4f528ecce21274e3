"""pmbench's saved output."""

from __future__ import annotations

from ...module_utils._model.workload import PMBENCH
from ...module_utils._parsers.pmbench_output import PmbenchReport, read_pmbench
from .jobs import Job, Latency, Reading, Side, ToolRun

SHAPING = ("ratio", "pattern", "mapsize_mib", "setsize_mib", "delay", "wrneedsrd", "cold", "initialize")


def read_pmbench_text(text: str) -> Reading:
    """The guide starts a process for each NUMA node, into one terminal. Such reports end within moments."""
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
    return Reading(runs, ["nothing in pmbench's output proves that it paged"] if runs else [])


def _job(report: PmbenchReport) -> Job:
    options = {name: report.parameters[name] for name in SHAPING if name in report.parameters}
    options.update(ioengine=PMBENCH, rw="page", numjobs=report.parameters.get("jobs", "1"))
    job = Job(PMBENCH, 0, options=options, error=report.error and f"pmbench: {report.error}")
    for name, (iops, bytes_per_s, summary) in report.sides.items():
        latency = Latency(summary["total_ns"] / summary["count"], None, summary)
        job.sides[name] = Side(iops, bytes_per_s, summary["count"], report.runtime_s, {"access": latency})
    return job
