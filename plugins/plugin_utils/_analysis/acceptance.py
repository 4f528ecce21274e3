"""What an acceptance test asks of each drive beyond an ordinary run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ...module_utils._model.drive import is_flash
from ...module_utils._model.step_kinds import VERIFY, kind_of
from ...module_utils._model.workload import has_writers
from .._common.text import by_text, join_names
from .._config.criteria import Criteria, Limit, is_about
from .._config.health_rules import OwnRules
from .checks import applies_to, describe_check
from .findings import Code, Finding
from .health import FIELD_NAMES
from .report_format import FAIL, PASS, CheckEntry, DriveSummary
from .rows import Row


def acceptance_findings(
    criteria: Criteria, drives: Sequence[DriveSummary], rows: Sequence[Row], checks: Sequence[CheckEntry]
) -> Iterator[Finding]:
    judged = {(check["host"], check["drive"]) for check in checks}
    unmet = [check for check in checks if check["scope"] == "fleet" and check["result"] != PASS]
    hosts_of = by_text(dict.fromkeys((drive["host"], drive["serial"]) for drive in drives if drive["serial"]))
    rows_of: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        for result in row.pool.results:
            rows_of.setdefault((result.host, result.drive), []).append(row)
    for drive in drives:
        key = drive["host"], drive["id"]
        limits = [each for each in criteria["lines"] if key[0] in each["hosts"] and is_about(each, drive["model"])]
        own_rows = rows_of.get(key, [])
        is_fresh = bool(own_rows) and not any(row.pool.key.preconditioned for row in own_rows)
        verified = [step["status"] for step in drive["steps"] if kind_of(step) is VERIFY]
        lacks = {
            "it was not fully written and read back": "done" not in verified and "failed" not in verified,
            "no limit applies to it. Set fleet_report_spec or fleet_report_limits": key not in judged,
            "it did not reach its steady state": bool(drive["steady"] and not drive["steady"]["reached"]),
            "it was not preconditioned, and fresh flash meets a limit on writes too easily": is_fresh
            and _has_limit_on_flash_writes(drive, own_rows, limits),
        }
        for text in (
            *(text for text, applies in lacks.items() if applies),
            *_unmet_together(drive, limits, unmet),
            *_rules_without_readings(drive, criteria["health"]),
        ):
            yield Finding(Code.NOT_ACCEPTABLE, f"cannot be accepted, because {text}", *key)
        for remark in _remarks(drive, is_fresh, hosts_of.get(drive["serial"], [])):
            yield remark._replace(host=drive["host"], drive=drive["id"])


def as_when_accepting(finding: Finding) -> Finding:
    """A limit that did not judge a drive is only a warning in an ordinary run."""
    return finding._replace(code=Code.NOT_ACCEPTABLE) if finding.code is Code.DRIVE_NOT_JUDGED else finding


def _has_limit_on_flash_writes(drive: DriveSummary, rows: Sequence[Row], limits: Sequence[Limit]) -> bool:
    writing = (row for row in rows if row.pool.workload["read_percent"] < 100 or has_writers(row.pool.workload))
    return (
        drive["kind"] == "nvme" and is_flash(drive) and any(applies_to(each, row) for row in writing for each in limits)
    )


def _unmet_together(drive: DriveSummary, limits: Sequence[Limit], unmet: Sequence[CheckEntry]) -> Iterator[str]:
    """Describe the drive's limits on the fleet that did not pass. A check without a model was not run."""
    own = {(each["source"], each["metric"], each["min"], each["max"]) for each in limits if each["scope"] == "fleet"}
    for check in (check for check in unmet if (check["source"], check["metric"], check["min"], check["max"]) in own):
        if check["model"] == drive["model"]:
            outcome = "missed" if check["result"] == FAIL else "did not clearly meet"
            yield f"the drives of its model together {outcome} a fleet limit: {describe_check(check)}"
        elif check["model"] is None and not any(
            step["status"] == "done" and fnmatchcase(step["name"], check["point"]) for step in drive["steps"]
        ):
            yield f"it did not run the point that this limit needs: {describe_check(check)}"


def _rules_without_readings(drive: DriveSummary, own: OwnRules) -> Iterator[str]:
    for field, rule in own.items():
        is_read = all(log and field in log for log in (drive["smart_before"], drive["smart_after"]))
        if not is_read and any(bound is not None for bound in rule.values()):
            yield f"the health rule on {FIELD_NAMES.get(field, field)} could not be judged: that field was not read"


def _remarks(drive: DriveSummary, is_fresh: bool, hosts_with_its_serial: Sequence[str]) -> Iterator[Finding]:
    if drive["kind"] != "nvme" and not (drive["smart_before"] or drive["smart_after"]):
        yield Finding(Code.SMART_NOT_READ, "health was not judged, because it has no SMART log")
    if is_fresh:
        yield Finding(Code.NOT_PRECONDITIONED, "it was not preconditioned")
    if len(hosts_with_its_serial) > 1:
        detail = join_names(hosts_with_its_serial)
        yield Finding(Code.ACCEPTANCE_NOTE, "the same serial is on several hosts", detail=detail)
    link, best = link_text(drive), link_text(drive, "max_")
    if link and best and link != best:
        yield Finding(
            Code.ACCEPTANCE_NOTE, "its PCIe link is slower than the drive supports", detail=f"{link}, not {best}"
        )


def link_text(drive: DriveSummary, prefix: str = "") -> str:
    """The drive's PCIe link or, with the prefix max_, the best that it can do. Empty if that is not known."""
    speed, width = (drive["link"].get(prefix + name) for name in ("speed_gt_per_s", "width"))
    return f"{speed:g} GT/s x{width:g}" if speed and width else ""
