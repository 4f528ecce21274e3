"""Decide which drives run a step side by side, and on which cores."""

from __future__ import annotations

from typing import NamedTuple

from .._host.topology import housekeeping_cpus
from .._model.drive import Core, Drive
from .._model.durations import Pace, step_length_s
from .._model.step import Step


class Placement(NamedTuple):
    drive: Drive
    cpus: list[int]  # One for each job.
    cpu_limited: bool


def waves(cores: list[Core], drives: list[Drive], jobs: int) -> list[list[Placement]]:
    """Group the drives that can run a step together.

    Each job gets a physical core of its drive's node, and no two drives of a wave share a controller.
    """
    reserved = housekeeping_cpus(cores)
    found: list[list[Placement]] = []
    for drive in drives:
        if drive["kind"] == "memory":
            found.append([_over_the_nodes(cores, drive, jobs)])
            continue
        local = [core["cpu"] for core in cores if drive["numa_node"] in (None, core["node"])]
        near = local or [core["cpu"] for core in cores]
        usable = [cpu for cpu in reversed(near) if cpu not in reserved]
        for wave in [*found, []]:
            taken = {cpu for placement in wave for cpu in placement.cpus}
            free = [cpu for cpu in usable if cpu not in taken]
            if any(set(drive["controllers"]) & set(placement.drive["controllers"]) for placement in wave):
                continue
            if len(free) >= jobs:
                wave.append(Placement(drive, free[:jobs], cpu_limited=not local))
            elif taken.isdisjoint(near):
                wave.append(Placement(drive, (near[::-1] * jobs)[:jobs], cpu_limited=True))
            else:
                continue
            if len(wave) == 1:
                found.append(wave)
            break
    return found


def _over_the_nodes(cores: list[Core], drive: Drive, jobs: int) -> Placement:
    reserved = housekeeping_cpus(cores)
    nodes = [
        [core["cpu"] for core in cores if core["node"] == node][::-1] for node in sorted({c["node"] for c in cores})
    ]
    cpus = [near[job // len(nodes) % len(near)] for job in range(jobs) for near in [nodes[job % len(nodes)]]]
    return Placement(drive, cpus, cpu_limited=len(set(cpus).difference(reserved)) < jobs)


def wave_length_s(step: Step, wave: list[Placement], paces: dict[str, Pace]) -> float:
    return max(step_length_s(step, place.drive, paces.get(place.drive["id"], Pace())) for place in wave)
