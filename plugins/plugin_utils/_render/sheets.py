"""A printable sheet for each drive of an acceptance test. It stands alone, and names no other drive."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from ...module_utils._common import units
from ...module_utils._fio.pass_layouts import CHECKSUM
from ...module_utils._model.step_kinds import VERIFY, is_point, kind_of
from ...module_utils._model.workload import fio_options, is_mixed
from .._analysis.acceptance import link_text
from .._analysis.checks import describe_check, measured, size_of_miss
from .._analysis.drive_result import DriveResult
from .._analysis.findings import Finding
from .._analysis.fleet import Pool
from .._analysis.health import FIELD_NAMES, SmartReadings
from .._analysis.report import Report
from .._analysis.report_format import CheckEntry, DriveEntry
from .._common.version import collection_version
from .._config.health_rules import FIELDS, HealthRules
from .._plan.preconditioning import verify_step
from .._stats.figures import LatencyName
from .acceptance_text import OUTCOMES, outcomes_of
from .row_text import has_few_samples, latency_cell
from .templates import style, template

LATENCIES: tuple[LatencyName, ...] = ("mean", "p50", "p99", "p99.9", "p99.999", "max")
OF_THE_HOST = {"cpu_model": "CPU", "bios": "BIOS", "kernel": "Kernel", "fio": "Tool", "poll_queues": "NVMe poll queues"}
OF_THE_HOST |= {"turbo": "Turbo", "smt": "Hyper-threading", "idle_states": "Idle states", "irqbalance": "irqbalance"}
BOUNDS = {"min": "at least {:,}", "max": "at most {:,}", "rise": "rises by at most {:,}"}
BUILT_IN_RULES = {"critical_warning": "0", "media_errors": "does not rise"}
PLAIN_NAMES = {  # For the names in a finding that mean nothing to a vendor.
    r"fleet_report_limits\[\d+\]": "a limit",
    r"^accept:verify": "Verification",
    r"^(?:precondition|fill\d+|scratch):(\S+)": r"Preparation (\1)",
    r"(?:file )?/proc/self/fd/\d+": "the drive",
}


def sheets_of(report: Report) -> Iterator[tuple[str, str]]:
    """Yield each sheet's file name and text."""
    summary = report.summary
    checks: dict[tuple[str | None, str | None], list[CheckEntry]] = {}
    for check in summary["checks"]:
        checks.setdefault((check["host"], check["drive"]), []).append(check)
    results: dict[tuple[str, str], list[tuple[Pool, DriveResult]]] = {}
    for pool in (row.pool for row in report.rows):
        for result in pool.results:
            results.setdefault((result.host, result.drive), []).append((pool, result))
    for drive, reasons, caveats, warnings, file_name in outcomes_of(report):
        key, own = (drive["host"], drive["id"]), results.get((drive["host"], drive["id"]), [])
        text = template("sheet.html.j2").render(
            report=summary,
            drive=drive,
            outcome=OUTCOMES[drive["verdict"]],
            reasons=list(dict.fromkeys(map(_plain, reasons))),
            caveats=list(map(_plain, caveats)),
            has_health=bool(SmartReadings.of(drive)),
            ended=max((step["finished"] or "" for step in drive["steps"]), default=""),
            version=collection_version(),
            identity=_identity(drive),
            checks=[_check(check) for check in checks.get(key, ())],
            latencies=LATENCIES,
            figures=[_figures(pool, result) for pool, result in own],
            workloads=[_workload(pool, result) for pool, result in own if pool.whole],
            smart=list(_smart(drive, report.health_rules)),
            conditions=_conditions(drive, summary["systems"][drive["host"]]),
            notes=list(map(_plain, warnings)),
            style=style("sheet.css"),
        )
        yield file_name, text


def _plain(finding: Finding) -> str:
    return _in_plain_names(finding.statement)


def _in_plain_names(text: str) -> str:
    for pattern, name in PLAIN_NAMES.items():
        text = re.sub(pattern, name, text)
    return text


def _identity(drive: DriveEntry) -> list[tuple[str, str]]:
    link, best = link_text(drive), link_text(drive, "max_")
    facts = {
        "Model": drive["model"],
        "Serial": drive["serial"],
        "Firmware": drive["firmware"],
        "WWID": drive["wwid"],
        "Capacity": f"{units.size(drive['size_bytes'])}, in sectors of {drive['sector_bytes']} bytes",
        "Host": f"{drive['host']}, {drive['path']}",
        "Slot": drive["pci_address"] + (f", behind a {drive['behind']}" if drive["behind"] else ""),
        "PCIe link": link + (f"; the drive supports {best}" if best not in ("", link) else ""),
    }
    return [(name, value) for name, value in facts.items() if value]


def _check(check: CheckEntry) -> dict[str, str]:
    remark = "; ".join(filter(None, [size_of_miss(check), check["reason"]]))
    return {"result": check["result"], "required": describe_check(check), "measured": measured(check), "remark": remark}


def _figures(pool: Pool, result: DriveResult) -> list[str]:
    figures = result.figures.as_dict()
    cells = (latency_cell(figures, name) + "*" * has_few_samples(figures, name) for name in LATENCIES)
    return [pool.title, f"{result.figures.iops:,.0f}", f"{result.figures.bytes_per_s / 1e6:,.1f}", *cells]


def _workload(pool: Pool, result: DriveResult) -> tuple[str, str]:
    workload, figures = pool.workload, result.figures
    runtime_s = figures.ios / figures.iops if figures.iops else 0
    parts = [
        f"fio rw={workload['rw']}" + (f" with {workload['read_percent']}% reads" if is_mixed(workload) else ""),
        f"blocks of {workload['bs_bytes']:,} bytes",
        f"{units.counted(len(workload['depths']), 'job')} with {sum(workload['depths'])} in flight in all",
        *(f"{name}={value}" for name, value in fio_options(workload).items()),
        f"{pool.key.engine} ({pool.key.completion})",
        f"{figures.ios:,} I/Os in {runtime_s:,.3g} s"
        if runtime_s < 999
        else f"{figures.ios:,} I/Os in {runtime_s:,.0f} s",
        "ended early, once its limits were decided" * (result.runtime_share < 1),
        "not preconditioned" * (not pool.key.preconditioned),
        "the host had too few free cores" * result.cpu_limited,
    ]
    return pool.key.name, ", ".join(filter(None, parts))


def _smart(drive: DriveEntry, rules: HealthRules) -> Iterator[list[str]]:
    logs = [log or {} for log in (drive["smart_before"], drive["smart_after"])]
    for field in (field for field in FIELDS if any(field in log for log in logs)):
        bounds = [BOUNDS[key].format(value) for key, value in rules.get(field, {}).items()]
        rule = ", ".join(filter(None, [BUILT_IN_RULES.get(field), *bounds]))
        yield [FIELD_NAMES[field], *(f"{log[field]:,}" if field in log else "not read" for log in logs), rule]


def _conditions(drive: DriveEntry, system: Mapping[str, object]) -> list[tuple[str, str]]:
    steady = drive["steady"]
    facts = {
        "Verification": _verification(drive),
        "Before the points": _preparation(drive),
        "Steady state": steady
        and f"{'' if steady['reached'] else 'not '}reached after {steady['drive_writes']:.1f} random drive writes",
        "Written in the test": units.size(drive["written_bytes"]) if drive["written_bytes"] else None,
        **{name: system.get(key) for key, name in OF_THE_HOST.items()},
        "CPU governor": " and ".join(filter(None, drive["governors"])),
    }
    return [(name, str(value)) for name, value in facts.items() if value not in (None, "")]


def _verification(drive: DriveEntry) -> str:
    step = next((step for step in drive["steps"] if kind_of(step) is VERIFY), None)
    if not step or step["status"] not in ("done", "failed"):
        return "not run"
    method = (
        f"One sequential pass with fio over {drive['size_bytes']:,} bytes: written in blocks of "
        f"{verify_step()['workload']['bs_bytes']:,} bytes with {CHECKSUM} checksums, and then read back."
    )
    return f"{method} " + ("Passed." if step["status"] == "done" else f"Failed: {_in_plain_names(step['note'])}")


def _preparation(drive: DriveEntry) -> str:
    """The other kinds of step that were done, in their order."""
    words = {
        "format": "formatted",
        "discard": "discarded",
        "fill": "preconditioned by writing",
        "layout": "written once",
        "round": "rounds of 4k random writes",
    }
    done: Sequence[str] = [step["kind"] for step in drive["steps"] if step["status"] == "done" and not is_point(step)]
    return "; ".join(words[kind] for kind in dict.fromkeys(done) if kind != VERIFY.name)
