"""Build the report: what the records of a run mean for the fleet."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...module_utils._common import units
from .._config.health_rules import HealthRules, rules_in_force
from .._results.run_folder import RunFolder
from .._stats.intervals import ASSUMPTIONS
from .acceptance import acceptance_findings, as_when_accepting
from .against_baseline import judge_against_baseline
from .attention import drives_to_look_at
from .baseline import EarlierFigures
from .comparisons import comparisons_of
from .completeness import completeness_findings, missing_hosts
from .findings import Finding, failing, summarised, verdict_of, with_verdicts, worst_first
from .fleet import Fleet
from .fleet_settings import grouped_settings
from .health import health_of
from .ladder import ladder_of
from .limits import judge_against_limits
from .overhead import overheads_of
from .report_format import REPORT_FORMAT, ReportSummary
from .rows import Row, build_rows
from .suite_answers import suites_of
from .warnings import warnings_of


@dataclass
class Report:
    summary: ReportSummary  # The content of report.json.
    rows: list[Row]  # With every drive's figures, which are too many for the summary.
    findings: list[Finding]  # Worst first.
    health_rules: HealthRules
    earlier: EarlierFigures = field(default_factory=dict)

    @property
    def failing(self) -> list[Finding]:
        """The findings that fail the job."""
        return failing(self.findings, self.summary["fail_on"])


def build_report(folder: RunFolder, fleet: Fleet) -> Report:
    """Merge and judge the run in `folder`. `fleet` may hold some of its records already."""
    manifest = folder.manifest()
    losses = fleet.load_all(folder, manifest["expected"])
    missing, groups = missing_hosts(manifest, fleet, losses), manifest["criteria"]["groups"]
    hosts, drives = dict(sorted(fleet.hosts.items())), fleet.drives()
    hosts_reported = len(manifest["expected"]) - len(missing)
    rows = build_rows(fleet.pools(), groups)
    points = [row.summary for row in rows if not row.pool.in_use]
    ladder = ladder_of(fleet)
    checks, limit_findings = judge_against_limits(manifest, fleet, rows)
    baseline, baseline_findings, earlier = judge_against_baseline(manifest, fleet)
    accepting = manifest["criteria"]["accepting"]
    rules, fail_on = rules_in_force(manifest["criteria"]["health"], accepting), manifest["fail_on"]
    if accepting:
        fail_on = "incomplete"
        limit_findings = [
            *acceptance_findings(manifest["criteria"], drives, rows, checks),
            *map(as_when_accepting, limit_findings),
        ]
    findings = worst_first(
        [
            *completeness_findings(manifest, fleet, losses),
            *(finding for drive in drives for finding in health_of(drive, rules)),
            *limit_findings,
            *baseline_findings,
            *warnings_of(manifest, fleet, rows, ladder, hosts_reported),
        ]
    )
    lacks_baseline = bool(manifest["criteria"]["baseline"]) and not (baseline or manifest["is_slice"])
    summary: ReportSummary = {
        "format": REPORT_FORMAT,
        "run_id": manifest["run_id"],
        "started": manifest["started"],
        "finished": units.now(),
        "verdict": verdict_of(findings),
        "fail_on": fail_on,
        "accepting": accepting,
        "failed_hosts": sorted({each.host for each in failing(findings, fail_on) if each.host}),
        "reasons": summarised(failing(findings, "incomplete"), len(drives)),
        "warnings": summarised((each for each in findings if each.code.severity == "warning"), len(drives)),
        "findings": [finding.as_dict() for finding in findings],
        "hosts": {
            "expected": len(manifest["expected"]),
            "reported": hosts_reported,
            "missing": [{"host": host, "reason": reason} for host, reason in missing.items()],
        },
        "attention": drives_to_look_at(findings, points, baseline),
        "points": points,
        "unpooled": [row.summary for row in rows if row.pool.in_use],
        "intervals_assume": ASSUMPTIONS,
        "suites": suites_of(fleet, manifest["criteria"]["lines"]),
        "comparisons": comparisons_of([row.pool for row in rows], groups),
        "overheads": overheads_of(fleet),
        "ladder": ladder,
        "checks": checks,
        "baseline": baseline,
        "groups": groups,
        "settings": grouped_settings({host: each.settings for host, each in hosts.items()}),
        "systems": {host: each.system for host, each in hosts.items()},
        "drives": with_verdicts(drives, findings, lacks_baseline),
        "left_out": [drive for each in hosts.values() for drive in each.left_out],
    }
    return Report(summary, rows, findings, rules, earlier)
