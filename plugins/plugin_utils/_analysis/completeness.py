"""Check that each expected host, drive, step and setting has a good result. Anything else is a finding.

What is expected comes from the run's manifest, which the controller writes before any host measures.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from ...module_utils._model.record import Status
from ...module_utils._model.setting_state import ACTIVE, FAILED, UNSUPPORTED
from ...module_utils._model.step_codes import DRIVE_FAULTS, SKIP_NOTES
from .._common.text import join_names
from .._config.suites import BUILT_IN
from .._results.run_folder import ABSENT, ExpectedWork, Loss, Manifest, work_by_drive
from .drive_summary import has_finished_point
from .findings import Code, Finding
from .fleet import Fleet, HostSummary
from .record_gaps import DriveStep
from .report_format import DriveSummary, StepEntry
from .wording import CONSENT_HINT, step_problems

NOT_DONE: tuple[Status, ...] = ("failed", "skipped", "unsupported")
NO_RECORD = "the run's folder has no record of this host. If the run stopped early, repeat it with its nvmefleet_run_id"


def missing_hosts(manifest: Manifest, fleet: Fleet, losses: Mapping[str, Loss]) -> dict[str, str]:
    """The hosts without a finished point, each with the reason."""
    return {
        host: losses[host]["reason"] if host in losses else _why_unmeasured(fleet.hosts.get(host))
        for host in manifest["expected"]
        if host not in fleet.hosts or not fleet.hosts[host].measured
    }


def completeness_findings(manifest: Manifest, fleet: Fleet, losses: Mapping[str, Loss]) -> Iterator[Finding]:
    if not any(host.measured for host in fleet.hosts.values()):
        yield Finding(Code.NOTHING_MEASURED, "nothing was measured")
    yield from _hosts(manifest, fleet, losses)
    planned, accepting = work_by_drive(manifest["planned"]), manifest["criteria"]["accepting"]
    for host, summary in sorted(fleet.hosts.items()):
        for drive, step in summary.steps_without_figures:
            yield Finding(Code.FIGURE_MISSING, "ran, but its figures are missing or impossible", host, drive, step)
        yield from _drives(host, summary, planned.get(host, {}), accepting)
        yield from _settings(host, summary)
    for host in sorted(planned.keys() - fleet.hosts.keys()) if accepting else ():
        text = "was planned, and its host did not report"
        yield from (Finding(Code.DRIVE_MISSING, text, host, name) for name in planned[host])
    yield from _not_found(manifest, fleet)
    yield from _counted_twice(fleet)
    for name in fleet.names_in_conflict():
        yield Finding(Code.POINT_CONFLICT, "is not the same workload on every host", point=name)
    yield from (Finding(Code.JOB_ERROR, error) for error in manifest["errors"])


def _why_unmeasured(host: HostSummary | None) -> str:
    if not host:
        return NO_RECORD
    steps = [step for drive in host.drives for step in drive["steps"]]
    problems = (text for status in NOT_DONE for text in step_problems(steps, status))
    return "; ".join(["nothing was measured", *problems])


def _hosts(manifest: Manifest, fleet: Fleet, losses: Mapping[str, Loss]) -> Iterator[Finding]:
    """Yield the hosts that dropped out or are missing. If a drive's failure was the cause, its finding is enough."""
    broken = {host for host, summary in fleet.hosts.items() if summary.has_failed_step}
    for host, loss in sorted(losses.items()):
        if loss["code"] == "unreadable":
            yield Finding(Code.UNREADABLE, "cannot be reported", host, detail=loss["reason"])
        elif loss["code"] not in ABSENT and host not in broken:
            yield Finding(Code.HOST_FAILED, "dropped out", host, detail=loss["reason"])
    broken |= {host for host, loss in losses.items() if loss["code"] not in ABSENT}
    missing = missing_hosts(manifest, fleet, losses)
    absent = {host: reason for host, reason in missing.items() if host not in broken}
    code = Code.HOST_MISSING if len(absent) > manifest["max_missing"] else Code.HOST_ABSENT
    yield from (Finding(code, "missing", host, detail=reason) for host, reason in absent.items())
    for host in sorted(losses.keys() - missing.keys() - broken):
        yield Finding(
            Code.EARLIER_CALL,
            "is reported from the record that was collected earlier",
            host,
            detail=losses[host]["reason"],
        )


def _drives(host: str, summary: HostSummary, planned: Mapping[str, ExpectedWork], accepting: bool) -> Iterator[Finding]:
    for name in sorted(planned.keys() - {drive["id"] for drive in summary.drives}):
        yield Finding(Code.DRIVE_MISSING, "was planned, and is not in the host's record", host, name)
    for each in summary.left_out:
        yield Finding(Code.DRIVE_LEFT_OUT, "left out", host, each["drive"], detail=each["reason"])
    absent = _planned_steps_absent(summary, planned)
    for name, step in [*summary.suite_steps_absent, *absent]:
        yield Finding(Code.STEP_MISSING, "was planned, and the host's record has no result for it", host, name, step)
    with_absent_steps = {name for name, _step in absent}
    for drive in summary.drives:
        found = list(_steps(drive, planned.get(drive["id"]), summary, accepting))
        yield from found
        explained = drive["id"] in with_absent_steps or any(each.code.severity != "warning" for each in found)
        if summary.measured and not has_finished_point(drive) and not explained:
            yield Finding(Code.DRIVE_UNMEASURED, "no point was measured", host, drive["id"])


def _planned_steps_absent(summary: HostSummary, planned: Mapping[str, ExpectedWork]) -> list[DriveStep]:
    """List the steps that have fewer results than the manifest expects."""
    results = Counter((drive["id"], step["name"]) for drive in summary.drives for step in drive["steps"])
    return [
        (drive["id"], step)
        for drive in summary.drives
        if drive["id"] in planned
        for step, count in planned[drive["id"]]["steps"].items()
        if results[drive["id"], step] < count
    ]


def _steps(drive: DriveSummary, plan: ExpectedWork | None, host: HostSummary, accepting: bool) -> Iterator[Finding]:
    """Yield a finding for each step that did not end well. A failed step also explains those skipped after it."""
    has_failed = any(step["status"] == "failed" for step in drive["steps"])
    for step in drive["steps"]:
        if step["status"] != "done" and not (has_failed and step["code"] == "after_failure"):
            is_optional = step["status"] == "unsupported" and _is_optional(step["name"], plan, host)
            yield _undone(drive, step, is_optional, accepting)
        if step["code"] == "fell_short":
            text = f"lacks a result: {step['note'].splitlines()[0]}"
            yield Finding(Code.FIGURE_MISSING, text, drive["host"], drive["id"], step["name"])
        if step["code"] == "controller_reset":
            text = "was interrupted by a controller reset: see dmesg"
            yield Finding(Code.CONTROLLER_RESET, text, drive["host"], drive["id"], step["name"])


def _is_optional(name: str, plan: ExpectedWork | None, host: HostSummary) -> bool:
    """Tell whether an unsupported point may be left out: a built-in suite's may, and the user's own may not."""
    if plan:
        return host.point_of_unsupported[name] not in plan["own_points"]
    return any(
        name in curve["points"] for suite in host.suites if suite["name"] in BUILT_IN for curve in suite["curves"]
    )


def _undone(drive: DriveSummary, step: StepEntry, is_optional: bool, accepting: bool) -> Finding:
    where, note = (drive["host"], drive["id"], step["name"]), step["note"]
    if step["status"] == "failed" and accepting and step["code"] not in DRIVE_FAULTS.values():
        return Finding(Code.NOT_ACCEPTABLE, f"failed, which may be a fault of the host: {note}", *where)
    if step["status"] == "failed":
        return Finding(Code.WRONG_DATA if step["code"] == "wrong_data" else Code.STEP_FAILED, f"failed: {note}", *where)
    if is_optional:
        return Finding(Code.MODE_UNSUPPORTED, f"left out of the suite, because {note}", *where)
    if step["status"] == "unsupported":
        return Finding(Code.POINT_UNSUPPORTED, f"cannot run here, because {note}", *where)
    if step["code"] == "no_consent":
        why = "the drive is in use" if drive["in_use"] else f"no consent to write. {CONSENT_HINT}"
        return Finding(Code.NO_CONSENT, f"skipped: {why}", *where)
    advice = ". To continue, repeat the run with its nvmefleet_run_id." if step["code"] in SKIP_NOTES else ""
    return Finding(Code.STEP_SKIPPED, f"skipped: {note}{advice}", *where)


def _settings(host: str, summary: HostSummary) -> Iterator[Finding]:
    for each in summary.settings:
        if each["state"] == FAILED:
            yield Finding(Code.SETTING_FAILED, f"the setting {each['name']} failed", host, detail=each["detail"])
        elif each["state"] not in (ACTIVE, UNSUPPORTED):
            text = "boot settings wait for a reboot. Reboot the host, or on Linux set kernel_tuning_reboot: true."
            yield Finding(Code.SETTING_PENDING, text, host)


def _not_found(manifest: Manifest, fleet: Fleet) -> Iterator[Finding]:
    """Yield the drives that the inventory names and no host has.

    Every host that names the drive must have reported. A slice says nothing, since another slice may have the drive.
    An acceptance test accounts for every drive, so there it is enough that those hosts were part of the run.
    """
    seen = {name for drive in fleet.drives() for name in (drive["serial"], drive["wwid"])}
    seen |= {*manifest["unselected"], *(each["drive"] for host in fleet.hosts.values() for each in host.left_out)}
    asked = set(manifest["expected"] if manifest["criteria"]["accepting"] else fleet.hosts)
    for name, hosts in manifest["not_found"].items():
        if name not in seen and asked >= set(hosts) and not manifest["is_slice"]:
            text = "named in drives_select or drives_erase, but not found. It is dead, removed or misspelt"
            text += "." if fleet.hosts.keys() >= set(hosts) else ", or on a host that did not report."
            yield Finding(Code.DRIVE_NOT_FOUND, text, hosts[0] if len(hosts) == 1 else None, name)


def _counted_twice(fleet: Fleet) -> Iterator[Finding]:
    """Yield the drives that were measured under two names of one machine.

    One run refuses this before it starts, but slices and merged runs cannot see each other.
    """
    names: dict[tuple[str, str], set[str]] = {}
    for host, summary in fleet.hosts.items():
        for drive in summary.drives if summary.machine else ():
            names.setdefault((summary.machine, drive["id"]), set()).add(host)
    for (_machine, name), hosts in names.items():
        text = f"counted more than once, because {join_names(hosts)} are one machine. Keep one name in the inventory."
        yield from (Finding(Code.COUNTED_TWICE, text, host, name) for host in sorted(hosts) if len(hosts) > 1)
