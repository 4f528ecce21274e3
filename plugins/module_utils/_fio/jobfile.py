"""A step as a fio job file. Nothing that the user typed reaches it as text."""

from __future__ import annotations

from typing import NamedTuple

from .._model.drive import Drive
from .._model.histogram import PERCENTILES
from .._model.step import Step, pages, span_bytes
from .._model.workload import burst_blocks

SERIES_PREFIX = "series"
UNTIL_STOPPED = "30d"


class Engine(NamedTuple):
    name: str
    hipri: bool = False
    hybrid: bool = False


def descriptor_name(descriptor: int) -> str:
    return f"/proc/self/fd/{descriptor}"


def job_file(step: Step, drive: Drive, filename: str, engine: Engine, cpus: list[int]) -> str:
    workload = step["workload"]
    common: dict[str, object] = {
        "filename": filename,
        "allow_file_create": 0,
        "thread": 1,  # Forked jobs leave the session, and would outlive a fio that is killed.
        "direct": 1,
        "ioengine": engine.name,
        "rw": workload["rw"],
        "bs": workload["bs_bytes"],
        "refill_buffers": 1,
        "group_reporting": 1,
    }
    if engine.hipri:
        common["hipri"] = 1
    if pages(step):
        common.update(direct=0, invalidate=0, fallocate="none")
        jobs = _paging_jobs(step, drive)
    elif step["runtime_s"]:
        common.update(_timed(step))
        jobs = _timed_jobs(step, drive)
    else:
        jobs = _single_pass_jobs(step, drive)
    sections = {"global": common}
    for index, job in enumerate(jobs):
        sections[f"job{index}"] = {**job, "cpus_allowed": cpus[index % len(cpus)]}
    return "".join(
        f"[{title}]\n" + "".join(f"{key}={value}\n" for key, value in options.items())
        for title, options in sections.items()
    )


def _timed(step: Step) -> dict[str, object]:
    workload = step["workload"]
    options: dict[str, object] = {
        "time_based": 1,
        "runtime": f"{round(step['runtime_s'] * 1000)}ms",
        "ramp_time": f"{round(step['ramp_s'] * 1000)}ms",
        "randrepeat": 0,
        "norandommap": 1,
        "random_generator": "tausworthe64",
        "lat_percentiles": 1,
        "percentile_list": ":".join(map(str, PERCENTILES)),
        "write_iops_log": SERIES_PREFIX,
        "write_lat_log": SERIES_PREFIX,
        "log_avg_msec": 1000,
        "rwmixread": workload["read_percent"] if 0 < workload["read_percent"] < 100 else None,
        "rate": workload["rate_bytes_per_s"],
        "rate_iops": workload["rate_iops"],
    }
    return {key: value for key, value in options.items() if value is not None}


def _timed_jobs(step: Step, drive: Drive) -> list[dict[str, object]]:
    workload = step["workload"]
    jobs = _jobs_over(step, drive, workload["depths"])
    writers = _jobs_over(step, drive, [1] * workload.get("writers", 0))
    for writer in writers:
        writer.update(rw=workload["rw"].replace("read", "write"), rate=workload["writer_bytes_per_s"])
        writer["runtime"] = UNTIL_STOPPED  # fio ends a job with a rate once its runtime is over, even in its ramp.
    for job in jobs if writers else ():
        job["exitall"] = 1
    if "bursts" in workload:
        blocks = burst_blocks(workload)
        jobs[0].update(
            runtime=UNTIL_STOPPED,
            time_based=0,
            io_size=workload["bursts"] * blocks * workload["bs_bytes"],
            thinktime=f"{round(1e6 * step['runtime_s'] / workload['bursts'])}us",
            thinktime_blocks=blocks,
            log_avg_msec=0,
        )
    return jobs + writers


def _paging_jobs(step: Step, drive: Drive) -> list[dict[str, object]]:
    """Each job first fills a region from its own core, so that the pages lie on every node and count to our limit."""
    depths = step["workload"]["depths"]
    fill = {"ioengine": "psync", "rw": "write", "bs": 4096, "stats": 0}
    fills = [{**job, **fill} for job in _jobs_in_regions(step, drive, depths, len(depths))]
    # The accesses cannot keep to regions: fio's mmap engine maps the file's start, whatever the offset.
    timed = [{**job, **_timed(step)} for job in _jobs_over(step, drive, depths)]
    timed[0]["stonewall"] = 1
    return fills + timed


def _jobs_over(step: Step, drive: Drive, depths: list[int]) -> list[dict[str, object]]:
    """Random jobs share the whole span. Sequential ones each get a region, or they would read each other's cache."""
    regions = 1 if step["workload"]["rw"].startswith("rand") else max(len(depths), 1)
    return _jobs_in_regions(step, drive, depths, regions)


def _jobs_in_regions(step: Step, drive: Drive, depths: list[int], regions: int) -> list[dict[str, object]]:
    block_bytes = step["workload"]["bs_bytes"]
    region_bytes = span_bytes(step, drive) // regions // block_bytes * block_bytes
    return [
        {"iodepth": depth, "offset": index % regions * region_bytes, "size": region_bytes}
        for index, depth in enumerate(depths)
    ]


def _single_pass_jobs(step: Step, drive: Drive) -> list[dict[str, object]]:
    """Every byte once: whole blocks, then the tail that fio would leave out."""
    workload = step["workload"]
    tail_bytes = span_bytes(step, drive) % workload["bs_bytes"]
    body_bytes = span_bytes(step, drive) - tail_bytes
    body: dict[str, object] = {"iodepth": workload["depths"][0], "offset": 0, "size": body_bytes}
    if workload["rw"].startswith("rand"):  # It never repeats a block, and needs no map of them.
        body.update(random_generator="lfsr", randrepeat=0)
    tail: dict[str, object] = {"bs": tail_bytes, "offset": body_bytes, "size": tail_bytes}
    return [job for job in (body, tail) if job["size"]]
