"""Checks that need all hosts together: shared drives, one machine under two names, and the names of points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._model.drive import Target
from ...module_utils._model.plan import Plan
from ...module_utils._model.step import members_of
from ...module_utils._model.workload import Workload
from .._common.text import by_text, join_names


def shared_drives(disks: dict[str, list[dict[str, str]]]) -> dict[str, list[str]]:
    """The WWIDs of the drives that several hosts see, each with those hosts.

    A disk with `local_to` is the same drive only on the machine of that name, unless some host sees it otherwise.
    """
    named = [(host, disk) for host, found in disks.items() for disk in found if disk["wwid"]]
    worldwide = {disk["wwid"] for _host, disk in named if not disk.get("local_to")}
    seen: dict[tuple[str, str], set[str]] = {}
    for host, disk in named:
        seen.setdefault((disk["wwid"], "" if disk["wwid"] in worldwide else disk["local_to"]), set()).add(host)
    shared = ((host, wwid) for (wwid, _machine), hosts in seen.items() if len(hosts) > 1 for host in hosts)
    return {wwid: sorted(hosts) for wwid, hosts in by_text(shared).items()}


def same_machines(found: Mapping[str, Mapping[str, Any]]) -> dict[str, list[str]]:
    """For each host that shares its machine and its state folder or a drive with others, all those hosts."""
    used = (
        (host, f"{result['machine']} {name}")
        for host, result in found.items()
        if result.get("machine")
        for name in (result["state_dir"], *(target["drive"]["id"] for target in result["targets"]))
    )
    return {host: hosts for hosts in by_text(used).values() if len(set(hosts)) > 1 for host in hosts}


def refuse_same_machine(host: str, same: Mapping[str, list[str]]) -> None:
    if host in same:
        raise BenchError(
            f"{join_names(same[host])} are one machine, with the same drives or the same nvmefleet_state_dir, and "
            "would be counted more than once. Keep one of these names in the inventory."
        )


def refuse_shared(host: str, targets: list[Target], shared: dict[str, list[str]]) -> None:
    for target in targets:
        drive = target["drive"]
        if target["erase"] and host in shared.get(drive["wwid"], ()):
            raise BenchError(
                f"Refusing to write to {drive['id']}: its WWID is seen on {join_names(shared[drive['wwid']])}. "
                "Either the drive is shared, or one host is in the inventory twice."
            )


def check_point_names(plans: dict[str, Plan]) -> None:
    """Refuse a name that means different workloads on two hosts, since rows are pooled by name.

    Also refuse different ladders.
    """
    first: dict[str, tuple[str, Workload]] = {}
    ladders = by_text((host, ", ".join(rung["name"] for rung in plan["ladder"])) for host, plan in plans.items())
    if len(ladders) > 1:
        raise BenchError(f"All hosts must have the same ladder, but ladder_steps gives {' and also '.join(ladders)}.")
    for host, plan in plans.items():
        for step in (member for each in plan["steps"] for member in members_of(each)):
            other, workload = first.setdefault(step["name"], (host, step["workload"]))
            if workload != step["workload"]:
                raise BenchError(
                    f"The point {step['name']} is one workload on {other} and another on {host}. Rename one."
                )
