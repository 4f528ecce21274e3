"""What the user sees before and during a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..module_utils import units
from ..module_utils.shapes import Outcome, Plan, Target, may_run, preconditions
from ..module_utils.tuning.outcome import ACTIVE
from .planning import Estimate
from .text import by_text, columns, item, section, some

MOST_DRIVES_LISTED = 24
CONSENT_HINT = (
    "To allow writing, put a drive's name as shown here in drives_erase, and also in drives_erase_signatures "
    "if it holds data. Everything on it will be lost."
)


def _access(target: Target) -> str:
    if target["drive"]["kind"] == "file":
        return "created, then removed"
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
    """`found` has the result of find_drives for each host, also for those that have dropped out."""
    attached = [host for host in plans if found[host]["attached"]]
    without_fio = [host for host in plans if not found[host]["has_fio"]]
    targets = {host: plan["targets"] for host, plan in plans.items()}
    steps = [step for plan in plans.values() for step in plan["steps"]]
    points = {step["name"] for step in steps if step["kind"] == "point"}
    runnable = [
        step
        for plan in plans.values()
        for step in plan["steps"]
        if any(may_run(step, each) for each in plan["targets"])
    ]
    passes = dict.fromkeys(step["name"].partition(":")[2] for step in runnable if preconditions(step))
    skipped = sum(estimate["skipped_steps"] for estimate in estimates.values())
    written_bytes = sum(estimate["written_bytes"] for estimate in estimates.values())
    drives = sum(map(len, targets.values()))
    length_s = max(estimate["length_s"] for estimate in estimates.values())
    lines = [
        f"Plan for run {next(iter(plans.values()))['run_id']}: {units.counted(len(points), 'point')} "
        f"on {units.counted(drives, 'drive')} in {units.counted(len(plans), 'host')}",
        "",
        *(f"  {line}" for line in drive_lines(targets, every_drive)),
        "",
        item(f"Preconditioning: {', '.join(passes) or 'none'}"),
        item(f"Length: about {units.duration(length_s)}, without tuning"),
        item(f"Writes: up to {units.size(written_bytes)} of traffic in all" if written_bytes else "Writes: nothing"),
    ]
    if skipped:
        lines.append(item(f"Skipped: {units.counted(skipped, 'step')} that would write. {CONSENT_HINT}"))
    if found.keys() - plans.keys():
        lines.append(item(f"Not taking part, for the reasons above: {some(found.keys() - plans.keys())}"))
    if without_fio:
        lines.append(item(f"fio will be installed on {some(without_fio)}"))
    if attached:
        lines.append(item(f"Attaching on {some(attached)}: no tuning, and finished steps are not run again"))
    left_out = [
        f"{host} {each['drive']}: {each['reason']}" for host, plan in plans.items() for each in plan["left_out"]
    ]
    return "\n".join([*lines, *section("Left out", left_out)])


def grouped_settings(settings: dict[str, list[Outcome]]) -> list[dict[str, Any]]:
    groups: dict[tuple[str, ...], dict[str, Any]] = {}
    for host in sorted(settings):
        for result in settings[host]:
            key = (result["name"], result["state"], result["wanted"], result["detail"])
            groups.setdefault(key, {**result, "hosts": []})["hosts"].append(host)
    return [groups[key] for key in sorted(groups)]


def setting_lines(groups: Iterable[dict[str, Any]]) -> list[str]:
    lines = []
    for group in groups:
        wanted = group["wanted"] if "=" in group["wanted"] else f"{group['name']}={group['wanted']}"
        hosts = units.counted(len(group["hosts"]), "host") if group["state"] == ACTIVE else some(group["hosts"])
        lines.append(f"{wanted}: {group['state']} on {hosts}" + (f" ({group['detail']})" if group["detail"] else ""))
    return lines


def tuning_text(settings: dict[str, list[Outcome]], reboots: dict[str, str]) -> str:
    reboot_lines = [f"{some(hosts)}: {text}" for text, hosts in by_text(reboots.items()).items()]
    lines = section("Settings", setting_lines(grouped_settings(settings)) or ["nothing is tuned"], most=60)
    return "\n".join([*lines, *section("Reboot", reboot_lines)]).lstrip("\n")


def progress(length_s: float) -> Iterator[tuple[float, str]]:
    """When, counted from now, to show which line. At most 20 lines an hour, after the first 20."""
    interval_s = min(max(length_s / 20, 10), 180)
    for tick in range(int(length_s // interval_s) + 1):
        elapsed_s = tick * interval_s
        filled = round(20 * elapsed_s / length_s)
        bar = "#" * filled + "." * (20 - filled)
        yield elapsed_s, f"[{bar}] {elapsed_s / length_s:4.0%}, about {units.duration(length_s - elapsed_s)} left"
