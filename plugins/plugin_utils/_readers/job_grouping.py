"""Group the jobs of another tool's run into points, and leave out the jobs that failed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...module_utils._common import units
from ...module_utils._model.record import StepResult
from ...module_utils._model.step_kinds import POINT
from .._common.text import join_names, printable
from .foreign_workloads import ForeignWorkload, identify_workload, workload_of
from .job_evidence import TAKEN_IN_TURN, Phase, device_of, in_turn, phases_of, problem_of, rate_doubt
from .job_figures import measurement_of
from .jobs import Job, ToolRun

LONGEST_NAME = 200
Extras = tuple[tuple[str, str], ...]
Place = tuple[str, str]  # A host and a drive, as far as the output names them.


@dataclass
class ForeignPoint:
    """A step whose name is not final until all files are read."""

    step: StepResult
    engine: str
    extras: Extras | None
    job_name: str


def short_name(name: str) -> str:
    return printable(name)[:LONGEST_NAME]


def failed_step(name: str, why: str) -> StepResult:
    return {
        "name": short_name(name),
        "kind": POINT.name,
        "status": "failed",
        "code": "failed",
        "note": printable(why),
        "finished": None,
        "measurement": None,
    }


def points_of(run: ToolRun, notes: list[str]) -> Iterator[tuple[Place, ForeignPoint]]:
    """Yield each point with its host and drive. Jobs of one workload that ran together on a drive are one point."""

    def copy_of(job: Job) -> tuple[object, ...]:
        return job.host, job.group, job.name, repr(job.options)

    copies, depths = Counter(map(copy_of, run.jobs)), dict[int, list[int]]()
    together: dict[tuple[Place, Phase, ForeignWorkload], list[Job]] = {}
    for job, phase in zip(run.jobs, phases_of(run.jobs), strict=True):
        kind, depths[id(job)] = identify_workload(job, copies[copy_of(job)])
        together.setdefault(((job.host, short_name(device_of(job, run))), phase, kind), []).append(job)
    kinds: dict[object, list[ForeignWorkload]] = {}
    for place, phase, kind in together:
        kinds.setdefault((place, phase), []).append(kind)
    for (place, phase, kind), members in together.items():
        beside = "+".join(sorted({other.job_name or other.rw for other in kinds[place, phase] if other is not kind}))
        turns = in_turn(members)
        if len(turns) > 1:
            notes.append(TAKEN_IN_TURN.format(join_names(job.name for job in members)))
        for turn in turns:
            problems = [(job, problem_of(job, run)) for job in turn]
            for name, problem in dict.fromkeys((job.name, problem) for job, problem in problems if problem):
                yield place, ForeignPoint(failed_step(name, problem), kind.engine, None, name)
            if jobs := [job for job, problem in problems if not problem]:
                point = _point(jobs, kind, [depth for job in turn for depth in depths[id(job)]], place[1], notes)
                point.step["finished"] = units.time_text(run.printed_at) if run.printed_at else None
                if point.extras is not None:
                    point.extras += (("beside", beside),) if beside else ()
                    point.step["options"] = short_name(" ".join(f"{option}={value}" for option, value in point.extras))
                # Jobs that only their device tells apart, or that followed each other, are the same point.
                point.job_name = members[0].name.replace(place[1], "") if place[1] else members[0].name
                yield place, point


def _point(jobs: list[Job], kind: ForeignWorkload, depths: list[int], device: str, notes: list[str]) -> ForeignPoint:
    name, workload = workload_of(kind, depths)
    if kind.job_name and device and not jobs[0].all_options:
        name = name.replace(device, "").strip("-_. /") or "job"
    measured = measurement_of(jobs, kind._replace(engine=short_name(kind.engine)), workload, notes)
    if doubt := rate_doubt(jobs, device):
        measured["rate_doubt"] = doubt
        notes.append(doubt)
    step: StepResult = {
        "name": short_name(name),
        "plain_name": short_name(name),
        "kind": POINT.name,
        "status": "done",
        "code": "done",
        "note": "",
        "finished": None,
        "measurement": measured,
    }
    return ForeignPoint(step, kind.engine, kind.extras, jobs[0].name)
