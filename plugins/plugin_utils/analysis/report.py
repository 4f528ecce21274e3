"""What the records mean for the fleet. docs/report.schema.json describes its summary, which is report.json."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...module_utils import units
from ...module_utils.errors import BenchError, describe
from ..criteria import PREVIOUS, Criteria
from ..run_folder import Loss, RunFolder
from ..setting_states import grouped_settings
from ..text import some
from .attention import drives_to_look_at
from .baseline import compare
from .checks import checks_of
from .fleet import Fleet
from .intervals import ASSUMPTIONS
from .ladder import ladder_of
from .overhead import overheads_of
from .rows import Row, build_row
from .suites import suites_of
from .verdict import verdict_of
from .warnings import warnings_of
from .wording import step_problems

REPORT_FORMAT = 1


@dataclass
class Report:
    summary: dict[str, Any]
    rows: list[Row]  # With every drive's figures, which are too many for the summary.


def build_report(folder: RunFolder, fleet: Fleet) -> Report:
    """`fleet` may hold some of the folder's records already."""
    manifest = folder.manifest()
    criteria = manifest["criteria"]
    if manifest["is_slice"]:  # The rest needs the whole fleet.
        criteria = {
            **criteria,
            "baseline": None,
            "lines": [line for line in criteria["lines"] if line["scope"] == "drive"],
        }
    losses = _load(folder, manifest["expected"], fleet)
    missing = [
        {"host": host, "reason": _why_missing(fleet, host, losses.get(host))}
        for host in manifest["expected"]
        if host not in fleet.hosts or not fleet.hosts[host].measured
    ]
    hosts = dict(sorted(fleet.hosts.items()))
    rows = [build_row(pool, criteria["groups"]) for pool in fleet.pools()]
    summary: dict[str, Any] = {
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
        "attention": [],
        "points": [row.summary for row in rows if not row.pool.in_use],
        "unpooled": [row.summary for row in rows if row.pool.in_use],
        "intervals_assume": ASSUMPTIONS,
        "suites": suites_of(fleet),
        "overheads": overheads_of(fleet),
        "ladder": ladder_of(fleet),
        "checks": [],
        "baseline": None,
        "groups": criteria["groups"],
        "settings": grouped_settings({host: each.settings for host, each in hosts.items()}),
        "systems": {host: each.system for host, each in hosts.items()},
        "drives": [drive for each in hosts.values() for drive in each.drives],
        "left_out": [{**drive, "host": host} for host, each in hosts.items() for drive in each.left_out],
    }
    errors = [*manifest["errors"], *_apply(criteria, summary, rows, fleet)]
    errors += [f"the point {name} is not the same workload on every host" for name in fleet.names_in_conflict()]
    summary["verdict"], summary["reasons"] = verdict_of(summary, manifest, losses, errors)
    summary["warnings"] = warnings_of(summary, rows, manifest, criteria, losses)
    summary["attention"] = drives_to_look_at(summary)
    return Report(summary, rows)


def _load(folder: RunFolder, hosts: list[str], fleet: Fleet) -> dict[str, Loss]:
    """Add the folder's records to the fleet, and say which hosts dropped out."""
    losses: dict[str, Loss] = {}
    for host in hosts:
        fleet.load(folder, host)
        try:
            if loss := folder.loss(host):
                losses[host] = loss
        except (BenchError, OSError) as error:
            losses[host] = {"reason": f"unreadable: {describe(error)}", "absent": False}
    losses.update({host: {"reason": f"unreadable: {why}", "absent": False} for host, why in fleet.unreadable.items()})
    return losses


def _apply(criteria: Criteria, summary: dict[str, Any], rows: list[Row], fleet: Fleet) -> list[str]:
    """Fill in the checks and the baseline, and say what could not be applied."""
    errors = []
    for line in criteria["lines"]:
        checks = list(checks_of(line, rows, summary["drives"]))
        summary["checks"] += checks
        if not checks and any(fleet.hosts[host].measured for host in line["hosts"] if host in fleet.hosts):
            points = some(row.pool.title for row in rows)
            errors.append(f"{line['source']}: {line['point']!r} matches nothing. The points are {points}")
    if criteria["baseline"] and criteria["baseline"] != PREVIOUS:  # Which is left only if there is none.
        folder, earlier = RunFolder(criteria["baseline"]), Fleet()
        try:
            manifest = folder.manifest()
        except (BenchError, OSError) as error:
            return [*errors, f"the baseline is unreadable: {describe(error)}"]
        _load(folder, manifest["expected"], earlier)
        errors += [f"the baseline is unreadable for {host}: {why}" for host, why in earlier.unreadable.items()]
        about = {"folder": criteria["baseline"], "run_id": manifest["run_id"], "started": manifest["started"]}
        summary["baseline"] = {**about, **compare(earlier, fleet)}
    return errors


def _why_missing(fleet: Fleet, host: str, loss: Loss | None) -> str:
    if loss:
        return loss["reason"]
    if host not in fleet.hosts:
        return "no record arrived: the run stopped before this host was measured or collected. The same run id goes on"
    steps = [step for drive in fleet.hosts[host].drives for step in drive["steps"]]
    return "; ".join(
        [
            "nothing was measured",
            *(text for status in ("failed", "skipped", "unsupported") for text in step_problems(steps, status)),
        ]
    )
