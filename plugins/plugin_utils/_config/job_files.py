"""Turn the user's fio job files into ordinary steps."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils._common.errors import BenchError
from ...module_utils._fio.trial import SYNCHRONOUS_ENGINES
from ...module_utils._model.step import Step, job_count, new_step, writes
from ...module_utils._model.step_kinds import POINT
from ...module_utils._model.workload import verifies
from .._common.text import by_text
from .fio_options import OPTIONS
from .inputs import check_keys
from .job_file_syntax import read_sections
from .job_sections import Job, read_job
from .point_names import as_name
from .points import SHORTEST_S, check_ramp
from .workloads import pattern_of, workload_of

MOST_SECTIONS, MOST_JOBS = 500, 1024  # In a file, and at one time.


class JobFile(NamedTuple):
    steps: list[Step]
    remarks: list[str]  # For the plan: what does not run as it is written.


class _Entry(NamedTuple):
    path: Path
    variables: dict[str, str]


def read_job_files(given: Sequence[object], timing: Mapping[str, float]) -> Iterator[JobFile]:
    """`timing` has the runtime and ramp_time that the user has set for every point, if any."""
    entries = [_entry(each, f"fio_matrix_job_files[{index}]") for index, each in enumerate(given)]
    stems = Counter(entry.path.stem for entry in entries)
    for entry in entries:
        prefix = entry.path.stem
        if stems[prefix] > 1:
            prefix = "-".join([prefix, *(entry.variables.values() or [entry.path.parent.name])])
        yield _read(entry, prefix, timing)


def _entry(given: object, where: str) -> _Entry:
    fields = given if isinstance(given, dict) else {"path": given}
    check_keys(fields, where, ("path", "vars"), "a key of a job file")
    path = fields.get("path")
    variables: Any = fields.get("vars") or {}
    is_plain = isinstance(variables, dict) and all(isinstance(each, (str, int, float)) for each in variables.values())
    if not (isinstance(path, str) and path.strip() and "\0" not in path and is_plain):
        raise BenchError(f"{where} must be a path, or as in {{path: jobs/db.fio, vars: {{DEPTH: 8}}}}.")
    texts = {name: str(int(value) if isinstance(value, bool) else value) for name, value in variables.items()}
    return _Entry(Path(os.path.abspath(os.path.expanduser(path.strip()))), texts)


def _read(entry: _Entry, prefix: str, timing: Mapping[str, float]) -> JobFile:
    sections = read_sections(entry.path)
    if len(sections) > MOST_SECTIONS or sum(len(each.inherited) for each in sections) > 200 * MOST_SECTIONS:
        raise BenchError(f"{entry.path} is too large: it may have {MOST_SECTIONS} sections of 200 options.")
    jobs = [read_job(section, entry.variables) for section in sections]
    names: Counter[str] = Counter()
    steps = []
    for together in _in_turn(jobs):
        members = _members(together, timing)
        for member in members:
            name = as_name(f"{prefix}.{member['name']}")
            names[name] += 1
            member["name"] = member["point"] = as_name(f"{name}-{names[name]}") if names[name] > 1 else name
            member["job_file"] = entry.path.name
        first, *others = members
        steps.append({**first, "beside": others} if others else first)
        if job_count(steps[-1]) > MOST_JOBS:
            raise BenchError(f"{together[0].place}: at most {MOST_JOBS:,} jobs may run together.")
    replaced = by_text(dict.fromkeys(each for job in jobs for each in job.replaced.items()))
    remarks = [f"{', '.join(options)} replaced by {instead}" for instead, options in replaced.items()]
    remarks += dict.fromkeys(remark for job in jobs for remark in job.remarks)
    return JobFile(steps, [f"{entry.path.name}: {remark}" for remark in remarks])


def _in_turn(jobs: Sequence[Job]) -> list[list[Job]]:
    """Group the jobs that run together."""
    groups: list[list[Job]] = []
    for job in jobs:
        joins = groups and not job.stonewall and job.wait_for == (groups[-1][0].wait_for if job.wait_for else "")
        if joins and (job.wait_for or not groups[-1][0].wait_for):
            groups[-1].append(job)
            continue
        if not job.stonewall and groups and {other.title for other in groups[-1]} != {job.wait_for}:
            raise BenchError(
                f"{job.place}: wait_for is supported only where it means the same as stonewall. "
                "A job must wait for all of those that run before it."
            )
        groups.append([job])
    return groups


def _members(jobs: Sequence[Job], timing: Mapping[str, float]) -> list[Step]:
    """One step for each kind of job among those that run together."""
    found: list[tuple[Job, Step, Step]] = []  # The first job of a kind, its own step, and that of them all.
    for job in jobs:
        step = _step(job, timing)
        alike = (each for each in found if {**each[1], "name": "", "point": ""} == {**step, "name": "", "point": ""})
        first, _own, merged = next(alike, (None, None, None))
        if first and first.filename != job.filename and job.filename.startswith("/dev/"):
            job.remarks.append("some jobs differ only in their device, so each drive runs only one of them")
        elif first and merged and not verifies(step["workload"]) and "offset_increment" not in job.values:
            merged["workload"]["depths"] += step["workload"]["depths"]
            job.remarks.append(f"[{job.title}] is the same workload as [{first.title}], and counts in its row")
        else:
            found.append((job, step, _step(job, timing)))
    members = [merged for _job, _own, merged in found]
    for job, step, _merged in found:
        if not verifies(step["workload"]):
            continue
        if sum(map(writes, members)) > 1 or any(other.values.get("exitall") for other in jobs):
            raise BenchError(f"{job.place}: verify is refused beside another job that writes or has exitall.")
        if step["runtime_s"] and not job.values.get("verify_backlog"):
            job.remarks.append("verify_backlog is added, because fio verifies nothing once the runtime is over")
    return members


def _step(job: Job, timing: Mapping[str, float]) -> Step:
    values, runtime_s = dict(job.values), timing.get("runtime", job.runtime_s)
    if pattern_of(values)[1] == 100:
        if values.get("verify"):
            raise BenchError(
                f"{job.place}: verify is refused in a job that only reads, because nothing shows that the drive "
                "holds that data. A job that writes with verify reads its own data back."
            )
        values = {name: value for name, value in values.items() if not OPTIONS[name].writes}
    if values["ioengine"] in SYNCHRONOUS_ENGINES and int(values.pop("iodepth", 1)) > 1:
        job.remarks.append(f"{values['ioengine']} does one I/O at a time, whatever iodepth says")
    if "runtime" in timing and int(values.get("startdelay", 0)) > 1e6 * runtime_s / 2:
        job.remarks.append("startdelay is cut to half of fio_matrix_runtime")
        values["startdelay"] = round(1e6 * runtime_s / 2)
    if 0 < runtime_s < SHORTEST_S:
        raise BenchError(f"{job.place}: the runtime must be at least {SHORTEST_S} s.")
    workload = workload_of(values, [int(values.get("iodepth", 1))] * int(values.get("numjobs", 1)), job.place)
    workload["as_written"] = True
    if not (values.get("time_based") and runtime_s):
        workload["to_size"] = True
    step = new_step(job.title, POINT, workload, runtime_s)
    step["ramp_s"] = timing.get("ramp_time", job.ramp_s)
    check_ramp(step, job.place)
    return step
