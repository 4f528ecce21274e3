"""The parts of a report in words, as both the terminal and the page show them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils._model.drive import FOREIGN_MODEL
from ...module_utils._model.workload import DISKSPD
from .._analysis.baseline import SAME, describe_change
from .._analysis.checks import FAIL, PASS, UNDECIDED, by_line, furthest, measured
from .._analysis.wording import name_of
from .._common.text import by_text, join_names
from .._stats.figures import microseconds

NOT_GIVEN = "-"


def heading(row: Mapping[str, Any], in_use: bool) -> str:
    """What the rows under one heading share."""
    unstated = row["model"] == FOREIGN_MODEL or row["latency_kind"] == "access"
    state = "" if unstated else f", {'' if row['preconditioned'] else 'not '}preconditioned"
    kind = {"total": "", "none": ", no latency", "access": ", page accesses"}.get(
        row["latency_kind"], f", {row['latency_kind']} latency"
    )
    alone = ", IN USE (each drive alone)" if in_use else ""
    return f"{row['model']}{state}{kind}{alone}"


def headed_rows(report: Mapping[str, Any]) -> list[tuple[str, str, dict[str, Any]]]:
    """Each row with its heading and its mode, which names the engine where the completion mode says too little."""
    headed = [(heading(row, name == "unpooled"), row) for name in ("points", "unpooled") for row in report[name]]
    kinds = [(title, row["title"], row["completion"]) for title, row in headed]
    engines = Counter(kind for kind, _engine in set(zip(kinds, (row["engine"] for _title, row in headed), strict=True)))

    def mode(row: Mapping[str, Any], engine_count: int) -> str:
        if row["model"] == FOREIGN_MODEL or row["latency_kind"] == "access" or row["engine"] == DISKSPD:
            return str(row["engine"])
        return f"{row['completion']} {row['engine']}" if engine_count > 1 else str(row["completion"])

    return [(title, mode(row, engines[kind]), row) for (title, row), kind in zip(headed, kinds, strict=True)]


def latency_cell(figures: Mapping[str, Any], name: str) -> str:
    """In microseconds: the figure, or its bounds."""
    value = figures["latency_ns"][name]
    ends = figures["bounds_ns"].get(name, []) if value is None else [value]
    return "..".join(dict.fromkeys(map(microseconds, ends))) or NOT_GIVEN


def few_samples(figures: Mapping[str, Any], name: str) -> bool:
    return name in figures["few_samples"] and latency_cell(figures, name) != NOT_GIVEN


def worst_cell(row: Mapping[str, Any]) -> str:
    worst = row["worst"]
    drive = worst["drive"].rpartition("/")[2][:24]
    return f"{worst['host']} {drive}".strip() + worst_p99(row)


def worst_p99(row: Mapping[str, Any]) -> str:
    return f" ({latency_cell(row['worst'], 'p99')})" if row["worst"]["p99_ns"] else ""


def check_lines(checks: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    lines = []
    for (source, line), members in by_line(checks).items():
        counts, worst = Counter(check["result"] for check in members), furthest(members)
        reasons = dict.fromkeys(check["reason"] for check in members if check["result"] == UNDECIDED)
        lines.append(
            {
                "source": source,
                "line": line,
                "result": worst["result"],
                "counts": ", ".join(f"{counts[each]:,} {each}" for each in (PASS, FAIL, UNDECIDED) if counts[each]),
                "worst": f"{measured(worst)} on {name_of(worst)}" if worst["bounds"] else "",
                "why": f"undecided: {'; '.join(reasons)}" if reasons else worst["reason"],
            }
        )
    return lines


def baseline_lines(comparison: Mapping[str, Any]) -> list[str]:
    changed = [each for each in comparison["points"] if each["result"] != SAME]
    texts = by_text((describe_change(each), f"{each['title']}: {each['result']}") for each in changed)
    same = {each["title"] for each in comparison["points"]} - {each["title"] for each in changed}
    lines = [f"{title}: {', '.join(changes)}" for title, changes in texts.items()]
    if same:
        lines.append(f"No change in the median drive beyond noise and tolerance: {join_names(same)}")
    if not all(each["paired"] for each in comparison["points"]):
        lines.append("Drives that were not in the baseline are compared with its median drive.")
    return lines + host_change_lines(comparison)


def host_change_lines(comparison: Mapping[str, Any]) -> list[str]:
    groups = by_text((each["host"], change) for each in comparison["host_changes"] for change in each["changes"])
    ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
    return [f"Changed on {join_names(hosts, 4)}: {change}" for change, hosts in ordered]
