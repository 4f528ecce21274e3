"""What the user sees of a plan, before it runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...module_utils._common import units
from ...module_utils._drives.guard import OWN_SWAP
from ...module_utils._model.drive import Target
from ...module_utils._model.plan import Plan, is_acceptance_test
from ...module_utils._model.step import may_run, members_of, pages, uses_spdk
from ...module_utils._model.step_kinds import FORMAT, is_point, kind_of
from .._analysis.wording import CONSENT_HINT
from .._common.text import by_text, columns, fitted, item, join_names, section
from .._config.criteria import Limit, is_about
from .._plan.costs import Estimate

MOST_DRIVES_LISTED = 24


def _access(target: Target) -> str:
    if target["drive"]["kind"] == "file":
        return "created, then removed"
    if target["drive"]["kind"] == "memory":
        return "memory for the paging test"
    if OWN_SWAP in target["in_use"]:
        return "nvmefleet's swap: not changed"
    if target["in_use"]:
        return "in use: only read"
    holds = f"; holds {', '.join(target['holds'][:2])}" if target["holds"] else ""
    return ("WILL BE ERASED" if target["erase"] else "only read: no consent") + holds


def drive_lines(targets: dict[str, list[Target]], every_drive: bool) -> list[str]:
    rows = [
        [
            host,
            target["drive"]["id"],
            target["drive"]["model"],
            units.size(target["drive"]["size_bytes"]),
            _access(target),
        ]
        for host, found in targets.items()
        for target in found
    ]
    if every_drive or len(rows) <= MOST_DRIVES_LISTED:
        return columns([["host", "drive", "model", "size", ""], *rows], "<<<><")
    kinds = Counter(tuple(row[2:]) for row in rows)
    summary = [[f"{count:,}", *kind] for kind, count in sorted(kinds.items())]
    return [*columns([["drives", "model", "size", ""], *summary], "><><"), "--check lists each drive."]


def plan_text(
    plans: dict[str, Plan], estimates: dict[str, Estimate], found: Mapping[str, Any], every_drive: bool
) -> str:
    """The fleet's plan as text.

    `found` has the result of find_drives for each host, also for those that have dropped out.
    """
    attached = [host for host in plans if found[host]["attached"]]
    without_fio = [host for host in plans if not found[host]["has_fio"]]
    targets = {host: plan["targets"] for host, plan in plans.items()}
    steps = [step for plan in plans.values() for step in plan["steps"]]
    points = {member["point"] for step in steps if is_point(step) for member in members_of(step)}
    skipped = sum(estimate["skipped_steps"] for estimate in estimates.values())
    written_bytes = sum(estimate["written_bytes"] for estimate in estimates.values())
    drives = sum(map(len, targets.values()))
    length_s = max(estimate["length_s"] for estimate in estimates.values())
    longest_s = max(estimate["longest_s"] for estimate in estimates.values())
    most_writes = max(
        (each for estimate in estimates.values() for each in estimate["drive_writes"].values()), default=0
    )
    wear = f"; up to {most_writes:,.1f} times a whole drive" if most_writes else ""
    lines = [
        f"Plan for run {next(iter(plans.values()))['run_id']}: {units.counted(len(points), 'point')} "
        f"on {units.counted(drives, 'drive')} in {units.counted(len(plans), 'host')}",
        "",
        *fitted(drive_lines(targets, every_drive), "  "),
        "",
        *map(item, _work_lines(plans)),
        item(f"Length: {units.duration_range(length_s, longest_s)}, without tuning"),
        item(
            f"Writes: about {units.size(written_bytes)} of traffic in all{wear}" if written_bytes else "Writes: nothing"
        ),
    ]
    refreshing = {host: each["refreshing_s"] for host, each in estimates.items() if each["refreshing_s"]}
    if refreshing:
        waits = any(plans[host]["power_on"] == "wait" for host in refreshing)
        lines.append(
            item(
                f"Optane may be refreshing its media for another {units.duration(max(refreshing.values()))} on "
                f"{join_names(refreshing)}. "
                + ("The run waits for that." if waits else "To wait for that, set precondition_power_on: wait.")
            )
        )
    if skipped:
        lines.append(item(f"Skipped: {units.counted(skipped, 'step')} that would write. {CONSENT_HINT}"))
    if found.keys() - plans.keys():
        lines.append(item(f"Not taking part, for the reasons above: {join_names(found.keys() - plans.keys())}"))
    if without_fio:
        lines.append(item(f"fio will be installed on {join_names(without_fio)}"))
    if attached:
        lines.append(item(f"Attaching on {join_names(attached)}: no tuning, and finished steps are not run again"))
    left_out = [
        f"{host} {each['drive']}: {each['reason']}" for host, plan in plans.items() for each in plan["left_out"]
    ]
    return "\n".join([*lines, *section("Left out", left_out)])


def no_limit_lines(plans: Mapping[str, Plan], limits: Sequence[Limit]) -> list[str]:
    """Name the drives of an acceptance test that no limit is about, before hours are spent on them."""
    own = [(set(limit["hosts"]), limit) for limit in limits if limit["scope"] == "drive"]
    names = [
        f"{host} {drive['id']}"
        for host, plan in plans.items()
        if is_acceptance_test(plan)
        for drive in (target["drive"] for target in plan["targets"])
        if not any(host in hosts and is_about(limit, drive["model"]) for hosts, limit in own)
    ]
    text = (
        f"{units.counted(len(names), 'drive')} WILL NOT BE ACCEPTED, because no limit applies: "
        f"{join_names(names)}. Set fleet_report_spec or fleet_report_limits."
    )
    return [item(text)] if names else []


def no_trial_lines(reasons: Mapping[str, str]) -> list[str]:
    lines = [f"{join_names(hosts)}: {reason}" for reason, hosts in by_text(reasons.items()).items()]
    return section("No trial boot: if these hosts reboot, they cannot fall back by themselves", lines)


def _work_lines(plans: dict[str, Plan]) -> Iterator[str]:
    methods = Counter(
        method
        + (" (skipped, because the drive is still in that state)" if target["drive"]["id"] in plan["kept"] else "")
        for plan in plans.values()
        for target in plan["targets"]
        if target["erase"] and (method := plan["methods"].get(target["drive"]["id"], "none")) != "none"
    )
    listed = ", ".join(f"{method} on {units.counted(count, 'drive')}" for method, count in methods.items())
    steps = [step for plan in plans.values() for step in plan["steps"]]
    if any(map(is_acceptance_test, plans.values())):
        yield "Acceptance test: each drive is first fully written and read back. Without consent, it is not accepted."
    yield f"Preconditioning: {listed or 'none'}"
    if formatted := [name for step in steps if kind_of(step) is FORMAT for name in step["drives"]]:
        yield f"WILL BE FORMATTED: {join_names(formatted)}"
    bound = [
        target["drive"]["id"]
        for plan in plans.values()
        for target in plan["targets"]
        if any(uses_spdk(step) and may_run(step, target) for step in plan["steps"])
    ]
    if bound:
        yield f"Unbound from the kernel's driver for SPDK, and rebound afterwards: {join_names(bound)}"
    if any(map(pages, steps)):
        yield "Paging writes to each host's swap at full speed. The estimate of writes below leaves that out."
    if levels := sorted({step["stage"] for step in steps} - {0}):
        yield f"Fill levels, each written again after the other points: {', '.join(f'{level}%' for level in levels)}"
    if early := {step["point"] for step in steps if "limits" in step}:
        yield f"May end early, once their limits are decided: {join_names(early)}"
    if (repeats := max((step["repeat"] for step in steps), default=1)) > 1:
        yield f"Repeats: each point runs {repeats} times"
    if ladder := max((plan["ladder"] for plan in plans.values()), key=len):
        yield f"Ladder: {', '.join(rung['name'] for rung in ladder)}"
