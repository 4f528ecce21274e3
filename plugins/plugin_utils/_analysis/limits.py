"""Apply a run's spec and limits, and find the limits that judge nothing and the drives that nothing judges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from .._common.text import join_names
from .._config.criteria import Limit, is_about
from .._results.run_folder import Manifest
from .checks import applies_to, checks_of, finding_of
from .findings import Code, Finding
from .fleet import Fleet
from .report_format import PASS, CheckEntry, DriveSummary
from .rows import Row


def judge_against_limits(
    manifest: Manifest, fleet: Fleet, rows: Sequence[Row]
) -> tuple[list[CheckEntry], list[Finding]]:
    """Return every check, and the findings. A slice leaves the limits on the whole fleet to the merged report."""
    every_limit, drives = manifest["criteria"]["lines"], fleet.drives()
    limits = [limit for limit in every_limit if limit["scope"] == "drive" or not manifest["is_slice"]]
    checks: list[CheckEntry] = []
    findings: list[Finding] = []
    for limit in limits:
        own = list(checks_of(limit, rows, drives, _fleet_times_larger(limit, manifest, fleet)))
        checks += own
        findings += [finding_of(check) for check in own if check["result"] != PASS]
        if not (own or limit["of_spec"]):
            findings += _unmatched(limit, manifest, rows, fleet)
    if limits and rows and not (checks or manifest["is_slice"]):
        findings.append(Finding(Code.NO_LIMIT_APPLIES, "neither the spec nor any limit applies to these drives"))
    return checks, [*findings, *_unjudged(every_limit, rows, drives)]


def _unmatched(limit: Limit, manifest: Manifest, rows: Sequence[Row], fleet: Fleet) -> Iterator[Finding]:
    """Report a limit that judges nothing, unless its drives may be in a part of the fleet that is not here."""
    hosts = [fleet.hosts[host] for host in limit["hosts"] if host in fleet.hosts and fleet.hosts[host].measured]
    models = {drive["model"] for host in hosts for drive in host.drives}
    if any(is_about(limit, model) for model in models):
        text = f"{limit['point']!r} matches nothing. The points are {join_names(row.pool.title for row in rows)}"
        yield Finding(Code.LIMIT_UNMATCHED, f"{limit['source']}: {text}")
    elif len(hosts) == len(limit["hosts"]) and not manifest["is_partial"]:
        text = f"no drive has the model {limit['model']!r}. The models are {join_names(models)}"
        yield Finding(Code.LIMIT_UNMATCHED, f"{limit['source']}: {text}")


def _fleet_times_larger(limit: Limit, manifest: Manifest, fleet: Fleet) -> float:
    """Return the ratio of all the hosts that the limit is about to those of them that were measured."""
    measured = sum(host in fleet.hosts and fleet.hosts[host].measured for host in limit["hosts"])
    return (len(limit["hosts"]) + len(manifest["excluded"]) * manifest["is_partial"]) / max(measured, 1)


def _unjudged(limits: Sequence[Limit], rows: Sequence[Row], drives: Sequence[DriveSummary]) -> Iterator[Finding]:
    """Name the drives that no limit is about, and those that ran none of the points of a limit that is."""
    about: set[tuple[str, str]] = set()
    for limit in limits:
        hosts = set(limit["hosts"])
        judged = {(result.host, result.drive) for row in rows if applies_to(limit, row) for result in row.pool.results}
        for drive in (drive for drive in drives if drive["host"] in hosts and is_about(limit, drive["model"])):
            key = drive["host"], drive["id"]
            about.add(key)
            planned = key in judged or any(fnmatchcase(step["name"], limit["point"]) for step in drive["steps"])
            if not (planned or limit["of_spec"] or drive["kind"] == "memory"):
                text = f"not judged by {limit['source']}: the drive ran no point that matches {limit['point']}"
                yield Finding(Code.DRIVE_NOT_JUDGED, text, *key)
    for drive in drives if limits else ():
        if (drive["host"], drive["id"]) not in about:
            text = f"not judged: no spec or limit applies to {drive['model']} on this host"
            yield Finding(Code.DRIVE_NOT_JUDGED, text, drive["host"], drive["id"])
