"""The ladder's tables and remarks as text, for both the terminal and the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._analysis.report_format import NO_EFFECT, LadderEntry, RungEffect
from .._common.text import by_text, join_names
from .._stats.figures import label, shown

LADDER_KEY = "Each rung is compared with the one before, and the last with stock. ~ means no measurable effect."


def ladder_tables(ladder: LadderEntry) -> dict[str, list[list[str]]]:
    """Return a table for each point: a header, and a line for each rung."""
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


def ladder_remarks(ladder: LadderEntry) -> list[str]:
    remarks = [f"{rung['name']}: {remark}" for rung in ladder["rungs"] for remark in rung["remarks"]]
    return [*remarks, *_partial_effects(ladder["effects"])]


def _partial_effects(effects: Sequence[RungEffect]) -> Iterator[str]:
    """Name the effects that cover only some drives, since their percentages do not follow from the figures shown."""
    most = {each["point"]: each["drives"] for each in sorted(effects, key=lambda each: each["drives"])}
    partial = by_text(
        (f"{each['point']} {label(each['metric'])}", f"{each['rung']}: {each['drives']:,} of {drives:,} drives")
        for each in effects
        if each["drives"] < (drives := most[each["point"]])
    )
    for text, figures in partial.items():
        yield f"{text} could be compared, for {join_names(figures)}"


def _effect(effect: RungEffect | None) -> str:
    if not effect:
        return ""
    return f"{effect['ratio'] - 1:+.1%} {'~' if effect['result'] == NO_EFFECT else effect['result']}"
