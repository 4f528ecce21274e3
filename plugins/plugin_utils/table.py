"""The report as the table that ends a run."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

from ..module_utils.histogram import BINS, midpoint_ns
from .fleet import FEWEST_BEYOND
from .preview import setting_lines
from .text import by_text, columns, printable, section, some

SHOWN = ("p50", "p99", "p99.9", "p99.999")
HEADER = ["point", "completion", "drives", "IOPS", "mean ", *(f"{name} " for name in SHOWN), "worst drive (its p99)"]


def microseconds(latency_ns: float) -> str:
    if latency_ns >= midpoint_ns(BINS - 1):
        return ">=17 s"  # fio's last bin has no upper end.
    return f"{latency_ns / 1000:.{2 if latency_ns < 9995 else 1 if latency_ns < 999_950 else 0}f}"


def render(report: dict[str, Any], report_file: Path) -> str:
    hosts = report["hosts"]
    missing = by_text((each["host"], each["reason"]) for each in hosts["missing"])
    return "\n".join(
        [
            f"Run {report['run_id']}: {hosts['reported']:,} of {hosts['expected']:,} hosts reported",
            *_table(report),
            *section("Settings", setting_lines(report["settings"])),
            *section("Missing hosts", [f"{some(names, 12)}: {reason}" for reason, names in missing.items()]),
            *section("Notes", report["warnings"]),
            *(section(f"Verdict: {report['verdict']}", report["reasons"]) or ["", f"Verdict: {report['verdict']}"]),
            "",
            f"Report: {printable(str(report_file))}",
        ]
    )


def _table(report: dict[str, Any]) -> list[str]:
    titled = [(_title(row, ""), row) for row in report["points"]]
    titled += [(_title(row, ", IN USE (each drive alone)"), row) for row in report["unpooled"]]
    if not titled:
        return []
    mixed = {row["name"] for _title, row in titled if row["direction"] == "all"}
    engines = Counter(kind[:-1] for kind in {(*_kind(title, row), row["engine"]) for title, row in titled})
    cells = [_cells(row, row["name"] in mixed, engines[_kind(title, row)] > 1) for title, row in titled]
    header, *rows = columns([HEADER, *cells], "<<>>>>>>><")
    lines = []
    for title, group in by_text(zip(rows, (title for title, _row in titled), strict=True)).items():
        lines += ["", printable(title), header, *group]
    legend = "Latency in microseconds: an exact merge of the histograms, within 0.8%. IOPS is the sum over drives."
    marked = any(name in row["few_samples"] for _title, row in titled for name in SHOWN)
    return [
        *lines,
        "",
        legend,
        *([f"* Fewer than {FEWEST_BEYOND} samples lie beyond this percentile."] if marked else []),
    ]


def _title(row: dict[str, Any], remark: str) -> str:
    return f"{row['model']}, {'' if row['preconditioned'] else 'not '}preconditioned{remark}"


def _kind(title: str, row: dict[str, Any]) -> tuple[str, ...]:
    return title, row["name"], row["direction"], row["completion"]


def _cells(row: dict[str, Any], mixed: bool, name_engine: bool) -> list[str]:
    latency, worst = row["latency_ns"], row["worst"]
    return [
        row["name"] + (f" {row['direction']}" if mixed else ""),
        row["completion"] + (f" {row['engine']}" if name_engine else ""),
        f"{row['drives']:,}",
        f"{row['iops']:,.0f}",
        f"{microseconds(latency['mean'])} ",
        *(microseconds(latency[name]) + ("*" if name in row["few_samples"] else " ") for name in SHOWN),
        f"{worst['host']} {worst['drive'].rpartition('/')[2]} ({microseconds(worst['p99_ns'])})",
    ]
