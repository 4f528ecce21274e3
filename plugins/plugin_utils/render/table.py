"""The report as the text that ends a run."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..analysis.wording import name_of
from ..setting_states import setting_lines
from ..text import by_text, columns, fitted, item, printable, section, some
from . import studies
from .digest import baseline_lines, check_lines
from .latency_table import latency_table


def render(report: dict[str, Any], folder: Path) -> str:
    hosts, comparison = report["hosts"], report["baseline"]
    missing = by_text((each["host"], each["reason"]) for each in hosts["missing"])
    return "\n".join(
        [
            printable(f"Run {report['run_id']}: {hosts['reported']:,} of {hosts['expected']:,} hosts reported"),
            *(_ladder(report["ladder"]) if report["ladder"] and report["points"] else latency_table(report)),
            *_overheads(report),
            *section("Answers", studies.answer_lines(report)),
            *section("From run to run (standard deviation)", studies.variation_lines(report)),
            *section("State and wear", list(studies.state_lines(report))),
            *section("Drives to look at", [_attention(each) for each in report["attention"]], most=8),
            *section("Spec and limits", [_check(each) for each in _urgent_first(check_lines(report["checks"]))]),
            *(section(printable(f"Against {comparison['run_id']}"), baseline_lines(comparison)) if comparison else ()),
            *section("Settings", setting_lines(report["settings"])),
            *section("Missing hosts", [f"{some(names, 12)}: {reason}" for reason, names in missing.items()]),
            *section("Notes", report["warnings"]),
            *(section(f"Verdict: {report['verdict']}", report["reasons"]) or ["", f"Verdict: {report['verdict']}"]),
            "",
            f"Report: {printable(str(folder / 'report.html'))}, and report.json beside it",
        ]
    )


def _ladder(ladder: dict[str, Any]) -> list[str]:
    lines = []
    for point, rows in studies.ladder_tables(ladder).items():
        lines += ["", printable(point), *fitted(columns(rows, "<<" + "><" * (len(rows[0]) // 2 - 1)))]
    return [*lines, "", studies.LADDER_KEY, *map(item, studies.ladder_remarks(ladder))]


def _overheads(report: dict[str, Any]) -> list[str]:
    lines = []
    for title, rows in studies.overhead_tables(report).items():
        lines += ["", printable(title), *fitted(columns(rows, "<<>>>>>>"))]
    return [*lines, item(studies.OVERHEAD_KEY)] if lines else []


def _attention(entry: dict[str, Any]) -> str:
    first, *others = entry["findings"]
    text = f"{name_of(entry)}: {first['kind']}: {first['text']}" + (f", and {len(others)} more" if others else "")
    for title, texts in (("Leads", entry["leads"]), ("Changed", entry["changes"])):
        if texts:
            text += f". {title}: {'; '.join(texts)}"
    return text


def _urgent_first(lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(lines, key=lambda line: ("fail", "undecided", "pass").index(line["result"]))


def _check(line: dict[str, Any]) -> str:
    worst = f"; worst {line['worst']}" if line["worst"] else ""
    return f"{line['line']}: {line['counts']}{worst}" + (f"; {line['why']}" if line["why"] else "")
