"""A step as a fio job file. Nothing that the user typed reaches it as text."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from .._model.drive import Drive
from .._model.step import Step, members_of
from .job_layouts import Options
from .pass_layouts import layouts_of


class Engine(NamedTuple):
    name: str
    hipri: bool = False
    hybrid: bool = False
    countable: bool = True  # Whether the trial showed that the drive's interrupts can be counted.


def descriptor_name(descriptor: int) -> str:
    return f"/proc/self/fd/{descriptor}"


def job_file(step: Step, drive: Drive, filename: str, engines: Sequence[Engine], cpus: list[int]) -> str:
    """`engines` has one for each member of the step. Each member is a reporting group."""
    everyones: Options = {
        "filename": filename,
        "allow_file_create": 0,
        "thread": 1,  # Forked jobs leave the session, and would outlive a fio that is killed.
        "group_reporting": 1,
    }
    members = list(zip(members_of(step), engines, layouts_of(step, drive)))
    jobs: list[Options] = []
    for member, engine, layout in members:
        shared: Options = {
            "direct": 1,
            "ioengine": engine.name,
            **({"hipri": 1} if engine.hipri else {}),
            "rw": member["workload"]["rw"],
            "bs": member["workload"]["bs_bytes"],
            **({} if member["workload"].get("as_written") else {"refill_buffers": 1}),
            **layout.global_options(),
        }
        if len(members) == 1:
            everyones.update(shared)
            jobs = layout.jobs()
        else:
            first, *others = ({**shared, **job} for job in layout.jobs())
            jobs += [{"new_group": 1, **first}, *others]
    sections = {f"job{index}": {**job, "cpus_allowed": cpus[index % len(cpus)]} for index, job in enumerate(jobs)}
    return "".join(
        f"[{title}]\n" + "".join(f"{key}={value}\n" for key, value in options.items())
        for title, options in {"global": everyones, **sections}.items()
    )
