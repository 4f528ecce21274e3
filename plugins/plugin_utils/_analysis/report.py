"""What the records mean for the fleet. docs/report.schema.json describes its summary, which is report.json."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from ...module_utils._common import units
from ...module_utils._common.errors import BenchError, describe
from .._common.text import join_names
from .._config.criteria import PREVIOUS, Limit, is_about
from .._results.run_folder import Loss, Manifest, RunFolder, unreadable
from .._stats.intervals import ASSUMPTIONS
from .against_baseline import damage_in, findings_against
from .attention import drives_to_look_at
from .baseline import compare
from .checks import PASS, applies_to, checks_of, finding_of
from .completeness import completeness_findings, missing_hosts
from .findings import Code, Finding, failing, judge_drives, summarised, verdict_of, worst_first
from .fleet import Fleet
from .fleet_settings import grouped_settings
from .health import health_of
from .ladder import ladder_of
from .overhead import overheads_of
from .rows import Row, build_row
from .suite_answers import suites_of
from .warnings import warnings_of

REPORT_FORMAT = 1


@dataclass
class Report:
    summary: dict[str, Any]
    rows: list[Row]  # With every drive's figures, which are too many for the summary.
    findings: list[Finding]  # Worst first.

    @property
    def failing(self) -> list[Finding]:
        """Those that fail the job."""
        return failing(self.findings, self.summary["fail_on"])


def build_report(folder: RunFolder, fleet: Fleet) -> Report:
    """`fleet` may hold some of the folder's records already."""
    manifest = folder.manifest()
    losses = _load(folder, manifest["expected"], fleet)
    missing, groups = missing_hosts(manifest, fleet, losses), manifest["criteria"]["groups"]
    hosts = dict(sorted(fleet.hosts.items()))
    rows = [build_row(pool, groups) for pool in fleet.pools()]
    summary: dict[str, Any] = {
        "format": REPORT_FORMAT,
        "run_id": manifest["run_id"],
        "started": manifest["started"],
        "finished": units.now(),
        "verdict": None,
        "fail_on": manifest["fail_on"],
        "failed_hosts": [],
        "reasons": [],
        "warnings": [],
        "findings": [],
        "hosts": {
            "expected": len(manifest["expected"]),
            "reported": len(manifest["expected"]) - len(missing),
            "missing": [{"host": host, "reason": reason} for host, reason in missing.items()],
        },
        "attention": [],
        "points": [row.summary for row in rows if not row.pool.in_use],
        "unpooled": [row.summary for row in rows if row.pool.in_use],
        "intervals_assume": ASSUMPTIONS,
        "suites": suites_of(fleet),
        "overheads": overheads_of(fleet),
        "ladder": ladder_of(fleet),
        "checks": [],
        "baseline": None,
        "groups": groups,
        "settings": grouped_settings({host: each.settings for host, each in hosts.items()}),
        "systems": {host: each.system for host, each in hosts.items()},
        "drives": [drive for each in hosts.values() for drive in each.drives],
        "left_out": [{**drive, "host": host} for host, each in hosts.items() for drive in each.left_out],
    }
    findings = worst_first(
        [
            *completeness_findings(manifest, fleet, losses),
            *(finding for drive in summary["drives"] for finding in health_of(drive)),
            *_apply_criteria(manifest, summary, rows, fleet),
            *warnings_of(summary, rows, manifest),
        ]
    )
    lacks_baseline = bool(manifest["criteria"]["baseline"]) and not (summary["baseline"] or manifest["is_slice"])
    judge_drives(summary["drives"], findings, lacks_baseline)
    summary.update(
        verdict=verdict_of(findings),
        failed_hosts=sorted({each.host for each in failing(findings, manifest["fail_on"]) if each.host}),
        reasons=summarised(failing(findings, "incomplete"), len(summary["drives"])),
        warnings=summarised((each for each in findings if each.code.severity == "warning"), len(summary["drives"])),
        findings=[finding.as_dict() for finding in findings],
        attention=drives_to_look_at(summary, findings),
    )
    return Report(summary, rows, findings)


def _load(folder: RunFolder, hosts: list[str], fleet: Fleet) -> dict[str, Loss]:
    """Add the folder's records to the fleet, and say which hosts dropped out."""
    losses: dict[str, Loss] = {}
    for host in hosts:
        fleet.load(folder, host)
        try:
            if loss := folder.loss(host):
                losses[host] = loss
        except (BenchError, OSError) as error:
            losses[host] = unreadable(describe(error))
    return losses | {host: unreadable(why) for host, why in fleet.unreadable.items()}


def _apply_criteria(manifest: Manifest, summary: dict[str, Any], rows: list[Row], fleet: Fleet) -> Iterator[Finding]:
    """Fills in the summary's checks and baseline."""
    limits, baseline = manifest["criteria"]["lines"], manifest["criteria"]["baseline"]
    if not (limits or baseline):
        text = "Nothing was judged but completeness and drive health: no spec, limit or baseline was given."
        yield Finding(Code.NOTHING_JUDGED, text)
    if manifest["is_slice"]:
        text = "This is one slice. The fleet's limits and the baseline are left to the report that merges them all."
        yield Finding(Code.SLICE, text)
        limits, baseline = [limit for limit in limits if limit["scope"] == "drive"], None
    for limit in limits:
        checks = list(checks_of(limit, rows, summary["drives"], _fleet_times_larger(limit, manifest, fleet)))
        summary["checks"] += checks
        yield from (finding_of(check) for check in checks if check["result"] != PASS)
        yield from () if checks or limit["of_spec"] else _unmatched(limit, manifest, rows, fleet)
    if limits and rows and not (summary["checks"] or manifest["is_slice"]):
        yield Finding(Code.NO_LIMIT_APPLIES, "no line of the spec or the limits applies to these drives")
    yield from _unjudged(manifest["criteria"]["lines"], rows, summary["drives"])
    if baseline == PREVIOUS and not manifest["errors"]:  # It stays unresolved when the archive has no earlier run.
        yield Finding(Code.BASELINE_MISSING, "No earlier run was had from the archive, so nothing was compared.")
    elif baseline and baseline != PREVIOUS:
        yield from _apply_baseline(RunFolder(baseline), manifest, summary, fleet)


def _unmatched(limit: Limit, manifest: Manifest, rows: list[Row], fleet: Fleet) -> Iterator[Finding]:
    """A limit that judges nothing is misspelt, unless its drives are in a part of the fleet that is not here."""
    hosts = [fleet.hosts[host] for host in limit["hosts"] if host in fleet.hosts and fleet.hosts[host].measured]
    models = {drive["model"] for host in hosts for drive in host.drives}
    if any(is_about(limit, model) for model in models):
        text = f"{limit['point']!r} matches nothing. The points are {join_names(row.pool.title for row in rows)}"
        yield Finding(Code.LIMIT_UNMATCHED, f"{limit['source']}: {text}")
    elif len(hosts) == len(limit["hosts"]) and not manifest["is_partial"]:
        text = f"no drive has the model {limit['model']!r}. The models are {join_names(models)}"
        yield Finding(Code.LIMIT_UNMATCHED, f"{limit['source']}: {text}")


def _fleet_times_larger(limit: Limit, manifest: Manifest, fleet: Fleet) -> float:
    """Than the hosts that this report has of it."""
    measured = sum(host in fleet.hosts and fleet.hosts[host].measured for host in limit["hosts"])
    return (len(limit["hosts"]) + len(manifest["excluded"]) * manifest["is_partial"]) / max(measured, 1)


def _unjudged(limits: list[Limit], rows: list[Row], drives: list[dict[str, Any]]) -> Iterator[Finding]:
    """Drives that no line is about, and those that lack every point of a line that is."""
    about: set[tuple[str, str]] = set()
    for limit in limits:
        hosts = set(limit["hosts"])
        judged = {(result.host, result.drive) for row in rows if applies_to(limit, row) for result in row.pool.results}
        for drive in (drive for drive in drives if drive["host"] in hosts and is_about(limit, drive["model"])):
            key = drive["host"], drive["id"]
            about.add(key)
            planned = key in judged or any(fnmatchcase(step["name"], limit["point"]) for step in drive["steps"])
            if not (planned or limit["of_spec"] or drive["kind"] == "memory"):
                yield Finding(
                    Code.DRIVE_NOT_JUDGED, f"not judged by {limit['source']}: it ran no {limit['point']}", *key
                )
    for drive in drives if limits else ():
        if (drive["host"], drive["id"]) not in about:
            text = f"not judged: no spec or limit is about {drive['model']} on this host"
            yield Finding(Code.DRIVE_NOT_JUDGED, text, drive["host"], drive["id"])


def _apply_baseline(folder: RunFolder, manifest: Manifest, summary: dict[str, Any], fleet: Fleet) -> Iterator[Finding]:
    try:
        own = folder.manifest()
    except (BenchError, OSError) as error:
        yield Finding(Code.BASELINE_UNREADABLE, f"the baseline is unreadable: {describe(error)}")
        return
    earlier = Fleet()
    yield from damage_in(own, earlier, _load(folder, own["expected"], earlier), manifest)
    comparison = compare(earlier, fleet)
    about = {"folder": str(folder.path), "run_id": own["run_id"], "started": own["started"]}
    summary["baseline"] = about | comparison.summary
    yield from findings_against(comparison, earlier, fleet, own["expected"], manifest)
