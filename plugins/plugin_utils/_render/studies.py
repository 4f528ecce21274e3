"""The suites' answers, the ladder, the repeats and the wear in words, for both the terminal and the page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...module_utils._common import units
from .._analysis.ladder import NO_EFFECT
from .._analysis.wording import name_of
from .._common.text import by_text, join_names
from .._stats.figures import label, microseconds, shown

LADDER_KEY = "Each rung is set against the one before, and the last against stock. ~ is no measurable effect."
OVERHEAD_KEY = (
    "Means in microseconds, of the median drive. The overhead is each drive against itself. "
    "Beyond depth 1 it includes waiting behind other I/Os; beside spdk_nvme_perf, fio's own cost too."
)


def overhead_tables(report: Mapping[str, Any]) -> dict[str, list[list[str]]]:
    """For each model, a header and a line for each pair of points."""
    header = [
        "kernel's point",
        "its engine",
        "drives",
        "SPDK IOPS",
        "kernel IOPS",
        "SPDK mean",
        "kernel mean",
        "overhead",
    ]
    tables: dict[str, list[list[str]]] = {}
    for each in report["overheads"]:
        spdk, kernel = each["spdk"], each["kernel"]
        tables.setdefault(f"SPDK beside the kernel: {each['model']}, {spdk['engine']}", [header]).append(
            [
                kernel["name"],
                f"{kernel['engine']}, {kernel['completion']}",
                f"{each['drives']:,}",
                *(f"{side['iops']:,.0f}" for side in (spdk, kernel)),
                *(microseconds(side["mean_ns"]) for side in (spdk, kernel)),
                ("-" if each["overhead_ns"] < 0 else "+") + microseconds(abs(each["overhead_ns"])),
            ]
        )
    return tables


def answer_lines(report: Mapping[str, Any]) -> list[str]:
    several = len({suite["model"] for suite in report["suites"]}) > 1
    titles = [f"{suite['name']} on {suite['model']}" if several else suite["name"] for suite in report["suites"]]
    return [
        f"{title}, {answer['text']}"
        for title, suite in zip(titles, report["suites"], strict=True)
        for answer in suite["answers"]
    ]


def ladder_tables(ladder: Mapping[str, Any]) -> dict[str, list[list[str]]]:
    """For each point, a header and a line for each rung."""
    effects = {(each["point"], each["rung"], each["metric"]): each for each in ladder["effects"]}
    figures = {(each["point"], each["rung"], each["metric"]): each for each in ladder["figures"]}
    tables = {}
    for point in dict.fromkeys(point for point, _rung, _metric in figures):
        metrics = list(dict.fromkeys(metric for own, _rung, metric in figures if own == point))
        lines = [["rung", "completion", *(cell for metric in metrics for cell in (label(metric), ""))]]
        for rung in (each["name"] for each in ladder["rungs"]):
            known = [figures.get((point, rung, metric)) for metric in metrics]
            line = [rung, next((each["completion"] for each in known if each), "not measured")]
            for metric, figure in zip(metrics, known, strict=True):
                line += [shown(metric, figure["value"]) if figure else "", _effect(effects.get((point, rung, metric)))]
            lines.append(line)
        tables[point] = lines
    return tables


def ladder_remarks(ladder: Mapping[str, Any]) -> list[str]:
    remarks = [f"{rung['name']}: {remark}" for rung in ladder["rungs"] for remark in rung["remarks"]]
    return [*remarks, *_partial_effects(ladder["effects"])]


def _partial_effects(effects: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Their percentages do not follow from the figures beside them."""
    most = {each["point"]: each["drives"] for each in sorted(effects, key=lambda each: each["drives"])}
    partial = by_text(
        (f"{each['point']} {label(each['metric'])}", f"{each['rung']}: {each['drives']:,} of {drives:,} drives")
        for each in effects
        if each["drives"] < (drives := most[each["point"]])
    )
    for text, figures in partial.items():
        yield f"{text} could be compared, for {join_names(figures)}"


def _effect(effect: Mapping[str, Any] | None) -> str:
    if not effect:
        return ""
    return f"{effect['ratio'] - 1:+.1%} {'~' if effect['result'] == NO_EFFECT else effect['result']}"


def variation_text(row: Mapping[str, Any]) -> str:
    varying = row["repeats"]["variation"].items()
    return f"{row['repeats']['runs']} runs vary by " + (
        ", ".join(f"{label(metric)} {spread:.1%}" for metric, spread in varying) or "an unknown amount"
    )


def variation_lines(report: Mapping[str, Any]) -> list[str]:
    rows = [] if report["ladder"] else report["points"]
    return [f"{row['title']}: {variation_text(row)}" for row in rows if row["repeats"]]


def state_lines(report: Mapping[str, Any]) -> Iterator[str]:
    for row in (row for row in report["points"] if row["swap_ins"]):
        yield f"{row['title']} with {row['model']}: {row['swap_ins']:,} swap-ins for {row['ios']:,} accesses"
    steadied = [drive for drive in report["drives"] if drive["steady"]]
    rounds = [len(drive["steady"]["rounds_iops"]) for drive in steadied if drive["steady"]["reached"]]
    if rounds:
        yield f"Steady state: reached by {units.counted(len(rounds), 'drive')}, in at most {max(rounds)} rounds"
    if unsteady := [name_of(drive) for drive in steadied if not drive["steady"]["reached"]]:
        yield f"Steady state: not reached by {join_names(unsteady)}"
    worn = [
        drive
        for drive in report["drives"]
        if drive["written_bytes"] and drive["kind"] != "file" and drive["size_bytes"]
    ]
    if worn:
        most = max(worn, key=lambda drive: drive["written_bytes"] / drive["size_bytes"])
        total, times = sum(drive["written_bytes"] for drive in worn), most["written_bytes"] / most["size_bytes"]
        yield f"Written: {units.size(total)} in all; at most {times:,.1f} times a whole drive ({name_of(most)})"
