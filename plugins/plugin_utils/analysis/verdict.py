"""Why a report fails, or is incomplete."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...module_utils import units
from ...module_utils.shapes import DEADLINE, DISTURBED, NO_CONSENT, NOT_REACHED, STOPPED, WORN
from ...module_utils.tuning.outcome import FAILED, PENDING_REBOOT
from ..preview import CONSENT_HINT
from ..run_folder import Loss, Manifest
from ..text import by_text, some
from . import baseline
from .checks import FAIL, UNDECIDED, by_line
from .wording import name_of, step_problems


def verdict_of(
    report: dict[str, Any], manifest: Manifest, losses: dict[str, Loss], errors: list[str]
) -> tuple[str, list[str]]:
    """With its reasons, failures first. `errors` are failures that the report's own fields do not show."""
    failures, gaps = [*_failures(report, losses), *errors], list(_gaps(report))
    seen = {drive[name] for drive in report["drives"] for name in ("serial", "wwid")}
    not_found = set(manifest["not_found"]) - seen - {each["drive"] for each in report["left_out"]}
    if not_found and not manifest["is_slice"]:  # One slice lacks what another has.
        gaps.append(f"drives_select names drives that none of these hosts has: {some(not_found)}")
    if missing := len(report["hosts"]["missing"]):
        text = f"{units.counted(missing, 'host')} {'is' if missing == 1 else 'are'} missing"
        (failures if missing > manifest["max_missing"] else gaps).insert(0, text)
    return "fail" if failures else "incomplete" if gaps else "pass", failures + gaps


def _failures(report: dict[str, Any], losses: dict[str, Loss]) -> Iterator[str]:
    if not (report["points"] or report["unpooled"]):
        yield "nothing was measured"
    missing = {each["host"] for each in report["hosts"]["missing"]}
    problems = [(drive, text) for drive in report["drives"] for text in step_problems(drive["steps"], "failed")]
    # A missing host's reason is given with it.
    for text, names in by_text(
        (name_of(drive), text) for drive, text in problems if drive["host"] not in missing
    ).items():
        yield f"{some(names)}: {text}"
    with_bad_drive = {drive["host"] for drive, _text in problems}
    broken = {host for host, loss in losses.items() if not loss["absent"]} | with_bad_drive
    if broken & missing:
        yield f"{some(broken & missing)} failed"
    for host in sorted(broken - missing - with_bad_drive):
        yield f"{host} {losses[host]['reason']}"
    for group in report["settings"]:
        if group["state"] == FAILED:
            yield f"{group['name']} failed on {some(group['hosts'])}"
    missed = by_line([each for each in report["checks"] if each["result"] == FAIL])
    by_drives = by_text(
        (line, f"{source}: missed by {some(map(name_of, checks))}") for (source, line), checks in missed.items()
    )
    yield from (f"{drives}: {_first_of(lines, 'line')}" for drives, lines in by_drives.items())
    yield from _regressions(report["baseline"]) if report["baseline"] else ()


def _regressions(comparison: dict[str, Any]) -> Iterator[str]:
    worse = [each for each in comparison["points"] if each["result"] == baseline.WORSE]
    for title, changes in by_text((baseline.describe_change(each), each["title"]) for each in worse).items():
        yield f"{title} is worse than in the baseline: {', '.join(changes[:3])}"
    titles = {each["title"] for each in worse}
    alone = [each for each in comparison["drives"] if each["result"] == baseline.WORSE and each["title"] not in titles]
    if alone:
        points = list(dict.fromkeys(each["title"] for each in alone))
        yield f"worse than in the baseline on {some(map(name_of, alone))}: {_first_of(points, 'row')}"


def _first_of(texts: list[str], noun: str) -> str:
    return texts[0] + (f" and {units.counted(len(texts) - 1, f'more {noun}')}" if len(texts) > 1 else "")


def _gaps(report: dict[str, Any]) -> Iterator[str]:
    unconsented = [drive for drive in report["drives"] if any(step["note"] == NO_CONSENT for step in drive["steps"])]
    reasons = ((drive["id"], "in use" if drive["in_use"] else f"no consent. {CONSENT_HINT}") for drive in unconsented)
    for reason, names in by_text(reasons).items():
        yield f"steps that write were skipped on {some(names)}: {reason}"
    ended = (
        (name_of(drive), step["note"])
        for drive in report["drives"]
        for step in drive["steps"]
        if step["note"] in (DEADLINE, DISTURBED, STOPPED, WORN, NOT_REACHED)
    )
    for note, drives in by_text(ended).items():
        yield f"{units.counted(len(drives), 'step')} skipped on {some(drives)}: {note}. The same run id goes on."
    for each in report["left_out"]:
        yield f"{each['host']} {each['drive']} was left out: {each['reason']}"
    waiting = {host for group in report["settings"] if group["state"] == PENDING_REBOOT for host in group["hosts"]}
    if waiting:
        yield f"boot settings wait for a reboot on {some(waiting)}. Reboot, or on Linux let kernel_tuning_reboot do it."
    undecided = by_line([each for each in report["checks"] if each["result"] == UNDECIDED])
    for source, lines in by_text((line, source) for source, line in undecided).items():
        yield f"{source}: undecided: {_first_of(lines, 'line')}"
    comparison = report["baseline"]
    if comparison and not comparison["points"]:
        yield f"no point of this run can be compared with the baseline {comparison['run_id']}"
    for each in comparison["points"] if comparison else ():
        if each["result"] == baseline.UNDECIDED and (each["ratio"] > 1) == each["metric"].endswith("_ns"):
            yield f"{each['title']}: {baseline.describe_change(each)} may be noise; these drives cannot tell"
