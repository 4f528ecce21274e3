"""What the records mean for the fleet: the report and its verdict. docs/report.schema.json describes it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..module_utils import units
from ..module_utils.drives.scratch import MEMORY_MODEL
from ..module_utils.files import write_json
from ..module_utils.shapes import DEADLINE, DISTURBED, NO_CONSENT, STOPPED
from ..module_utils.tuning.outcome import ACTIVE, FAILED, PENDING_REBOOT
from .fleet import Fleet
from .preview import CONSENT_HINT, grouped_settings
from .run_folder import Loss, Manifest, RunFolder
from .text import by_text, some

REPORT_FORMAT = 1


def build_report(folder: RunFolder, fleet: Fleet) -> dict[str, Any]:
    """`fleet` may hold some of the folder's records already."""
    manifest = folder.manifest()
    for host in manifest["expected"]:
        fleet.load(folder, host)
    losses = {host: loss for host in manifest["expected"] if (loss := folder.loss(host))}
    losses.update({host: {"reason": f"unreadable: {why}", "absent": False} for host, why in fleet.unreadable.items()})
    missing = [
        {"host": host, "reason": _why_missing(fleet, host, losses.get(host))}
        for host in manifest["expected"]
        if host not in fleet.hosts or not fleet.hosts[host].measured
    ]
    report: dict[str, Any] = {
        "format": REPORT_FORMAT,
        "run_id": manifest["run_id"],
        "started": manifest["started"],
        "finished": units.now(),
        "verdict": None,
        "reasons": [],
        "warnings": [],
        "hosts": {
            "expected": len(manifest["expected"]),
            "reported": len(manifest["expected"]) - len(missing),
            "missing": missing,
        },
        "settings": grouped_settings({host: summary.settings for host, summary in fleet.hosts.items()}),
        "drives": [drive for host in sorted(fleet.hosts) for drive in fleet.hosts[host].drives],
        "left_out": [{"host": host, **each} for host in sorted(fleet.hosts) for each in fleet.hosts[host].left_out],
        "checks": [],
        "points": fleet.rows(),
        "unpooled": fleet.unpooled_rows(),
    }
    failures, gaps = list(_failures(report, losses)), list(_gaps(report))
    failures += [f"the point {name} is not the same workload on every host" for name in fleet.names_in_conflict()]
    if manifest["not_found"]:
        gaps.append(f"drives_select names drives that none of these hosts has: {some(manifest['not_found'])}")
    if missing:
        text = f"{units.counted(len(missing), 'host')} {'is' if len(missing) == 1 else 'are'} missing"
        (failures if len(missing) > manifest["max_missing"] else gaps).insert(0, text)
    report["verdict"] = "fail" if failures else "incomplete" if gaps else "pass"
    report["reasons"] = failures + gaps
    report["warnings"] = list(_warnings(report, manifest, losses))
    return report


def write_report(folder: RunFolder, report: dict[str, Any]) -> None:
    write_json(folder.report_file, report)


def step_problems(steps: Iterable[Mapping[str, Any]], status: str) -> list[str]:
    groups = by_text((step["name"], step["note"]) for step in steps if step["status"] == status)
    return [
        f"{names[0] if len(names) == 1 else units.counted(len(names), 'step')} {status}: {note}"
        for note, names in groups.items()
    ]


def _why_missing(fleet: Fleet, host: str, loss: Loss | None) -> str:
    if loss:
        return loss["reason"]
    if host not in fleet.hosts:
        return "no record arrived: the run stopped before this host was measured or collected"
    steps = [step for drive in fleet.hosts[host].drives for step in drive["steps"]]
    return "; ".join(["nothing was measured", *step_problems(steps, "failed"), *step_problems(steps, "skipped")])


def _name(drive: Mapping[str, Any]) -> str:
    return f"{drive['host']} {drive['id']}"


def _failures(report: dict[str, Any], losses: dict[str, Loss]) -> Iterator[str]:
    if not (report["points"] or report["unpooled"]):
        yield "nothing was measured"
    missing = {each["host"] for each in report["hosts"]["missing"]}
    problems = [(drive, text) for drive in report["drives"] for text in step_problems(drive["steps"], "failed")]
    # A missing host's reason is given with it.
    for text, names in by_text(
        (_name(drive), text) for drive, text in problems if drive["host"] not in missing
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


def _gaps(report: dict[str, Any]) -> Iterator[str]:
    unconsented = [drive for drive in report["drives"] if any(step["note"] == NO_CONSENT for step in drive["steps"])]
    reasons = ((drive["id"], "in use" if drive["in_use"] else f"no consent. {CONSENT_HINT}") for drive in unconsented)
    for reason, names in by_text(reasons).items():
        yield f"steps that write were skipped on {some(names)}: {reason}"
    ended = (
        (_name(drive), step["note"])
        for drive in report["drives"]
        for step in drive["steps"]
        if step["note"] in (DEADLINE, DISTURBED, STOPPED)
    )
    for note, drives in by_text(ended).items():
        yield f"{units.counted(len(drives), 'step')} skipped on {some(drives)}: {note}. The same run id goes on."
    for each in report["left_out"]:
        yield f"{each['host']} {each['drive']} was left out: {each['reason']}"
    waiting = {host for group in report["settings"] if group["state"] == PENDING_REBOOT for host in group["hosts"]}
    if waiting:
        yield f"boot settings wait for a reboot on {some(waiting)}. Reboot, or set kernel_tuning_reboot to true."


def _warnings(report: dict[str, Any], manifest: Manifest, losses: dict[str, Loss]) -> Iterator[str]:
    drives, rows = report["drives"], report["points"] + report["unpooled"]
    if rows and not manifest["measured"]:
        latest = max(step["finished"] for drive in drives for step in drive["steps"] if step["status"] == "done")
        yield f"Nothing was measured this time. The hosts had finished this run by {latest}."
    missing = {each["host"] for each in report["hosts"]["missing"]}
    for host in sorted(losses.keys() - missing):
        if losses[host]["absent"]:
            yield f"{host} is reported from an earlier call; this time: {losses[host]['reason']}"
    notes = by_text(
        (_name(drive), step["note"]) for drive in drives for step in drive["steps"] if step["status"] == "done"
    )
    for note, names in notes.items():
        if note:
            yield f"On {units.counted(len(set(names)), 'drive')}, {note}."
    limited = {row["name"] for row in rows if row["cpu_limited_drives"]}
    if limited:
        yield f"Too few free cores near the drive, so the host may be the limit: {some(limited)}."
    if any(drive["kind"] == "file" for drive in drives):
        what = "memory" if any(drive["model"] == MEMORY_MODEL for drive in drives) else "a filesystem"
        yield f"Figures from scratch files measure {what}, not a drive."
    if any(not row["preconditioned"] and not row["model"].startswith("scratch") for row in rows):
        yield "Some drives were not preconditioned. Flash that was never written reads unrealistically fast."
    wanted = {
        host: group["wanted"]
        for group in report["settings"]
        if (group["name"], group["state"]) == ("governor", ACTIVE)
        for host in group["hosts"]
    }
    drifted = {
        drive["host"] for drive in drives if len({*drive["governors"], *filter(None, [wanted.get(drive["host"])])}) > 1
    }
    if drifted:
        yield f"The governor changed during the run on {some(drifted)}."
