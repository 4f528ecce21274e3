"""A history's changes in words, for the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ...module_utils._common import units
from .._analysis.wording import name_of
from .._common.text import by_text, fitted, join_names, printable, section
from .._history.history_format import ChangeEntry, ErrorsEntry, HistorySummary, Status
from .._history.run_digest import ERROR_COUNTERS
from .._stats.change_points import FEWEST_BESIDE
from .._stats.figures import label, shown

NOT_JUDGED = f"No drive was judged. That takes at least {FEWEST_BESIDE + 2} runs that measured it in the same way."
PAST: dict[Status, str] = {
    "accepted": "that you accepted",
    "recovered": "that did not last",
    "gone": "of drives or points that are no longer measured",
    "noted": "for the better",
}
SOON_DAYS = 365


def change_text(change: ChangeEntry) -> str:
    metric, ratio = change["metric"], change["ratio"]
    size = f"to {ratio:.1f} times" if ratio >= 2 else f"by {abs(ratio - 1):.0%}"
    when = f"{'in one step on' if change['kind'] == 'step' else 'gradually since'} {change['since_time'][:10]}"
    figures = f"from {shown(metric, change['before'])} to {shown(metric, change['after'])}"
    return f"{label(metric)} {'rose' if ratio > 1 else 'fell'} {size} {when}, {figures}"


def errors_text(errors: ErrorsEntry) -> str:
    counter = ERROR_COUNTERS[errors["counter"]]
    return f"{counter} grew from {errors['before']:,} to {errors['after']:,} since {errors['since_time'][:10]}"


def _with_others(changes: Sequence[ChangeEntry]) -> str:
    """The first change in full, with the number of the others."""
    first, beside = changes[0], list(dict.fromkeys(text for change in changes for text in change["beside"]))
    text = f"{first['point']} {change_text(first)}"
    text += f" (one of {len(changes):,} changes)" if changes[1:] else ""
    return text + (f". Changed then: {'; '.join(beside)}" if beside else "")


def worse_drives(history: HistorySummary) -> dict[int, str]:
    """For each drive that fails the job, why. The worst come first."""
    changes: dict[int, list[ChangeEntry]] = {}
    for change in history["changes"]:
        if change["status"] == "open" and change["number"] is not None:
            changes.setdefault(change["number"], []).append(change)
    texts = [(each["number"], errors_text(each)) for each in history["errors"] if each["status"] == "open"]
    texts += [(number, _with_others(own)) for number, own in changes.items()]
    return {number: "; ".join(own) for number, own in _grouped(texts).items()}


def _grouped(pairs: Sequence[tuple[int, str]]) -> dict[int, list[str]]:
    groups: dict[int, list[str]] = {}
    for number, text in pairs:
        groups.setdefault(number, []).append(text)
    return groups


def fleet_lines(history: HistorySummary) -> Iterator[str]:
    """One line for all the figures of a model that changed together."""
    events: dict[tuple[str, ...], list[ChangeEntry]] = {}
    for change in (each for each in history["changes"] if each["number"] is None and each["status"] == "open"):
        when = change["since"] if change["kind"] == "step" else ""
        events.setdefault((change["model"], when), []).append(change)
    for own in events.values():
        yield f"{own[0]['model']}, {units.counted(own[0]['shared_by'] or 0, 'drive')}: {_with_others(own)}"


def notes(history: HistorySummary) -> Iterator[str]:
    here = [(name_of(drive["host"], drive["drive"]), drive) for drive in history["drives"] if not drive["is_gone"]]
    if suspects := [name for name, drive in here if drive["suspect_points"]]:
        yield f"Clearly worse in the latest run, which later runs must confirm: {join_names(suspects)}"
    if silent := [name for name, drive in here if not drive["has_figures"]]:
        yield f"Not judged, because their last two runs gave no figures: {join_names(silent)}"
    unjudged = [name for name, drive in here if drive["has_figures"] and not drive["is_judged"]]
    if unjudged and len(unjudged) < len(here):
        yield f"Not judged yet, because too few runs measured them as the latest did: {join_names(unjudged)}"
    if restarted := [name for name, drive in here if drive["restarted_points"]]:
        yield (
            "Not compared with their earlier runs, because a point's options, engine, completion mode or "
            f"preconditioning changed: {join_names(restarted)}"
        )
    gone = (each for own in (history["changes"], history["errors"]) for each in own if each["status"] == "gone")
    if names := [name_of(each["host"], each["drive"]) for each in gone if each["host"] is not None]:
        yield f"Worse when last measured, and no longer measured: {join_names(names)}"
    soon = units.time_text(units.timestamp_of(history["runs"][-1]["started"]) + SOON_DAYS * 86400) if here else ""
    ends = sorted((day, name) for name, drive in here if drive["wear"] and (day := drive["wear"]["worn_out_on"]))
    if ending := [(day, name) for day, name in ends if day < soon]:
        count, (day, name) = units.counted(len(ending), "drive"), ending[0]
        yield f"At the rated endurance within a year: {count}, of which the first is {name} on {day}"
    growing = ((name_of(each["host"], each["drive"]), each) for each in history["errors"] if each["status"] == "noted")
    for counter, names in by_text((name, ERROR_COUNTERS[each["counter"]]) for name, each in growing).items():
        yield f"The count of {counter} grew on {join_names(names)}"


def span_text(history: HistorySummary) -> str:
    runs, here = history["runs"], sum(not drive["is_gone"] for drive in history["drives"])
    span = f" from {runs[0]['started'][:10]} to {runs[-1]['started'][:10]}" if runs else ""
    return f"{units.counted(len(runs), 'run')}{span}, and {units.counted(here, 'drive')} in the fleet today"


def verdict_text(history: HistorySummary) -> str:
    if history["verdict"] == "fail":
        return f"To accept things as they now are, set fleet_history_since={history['runs'][-1]['run_id']}"
    accepted = any(each["status"] == "accepted" for own in (history["changes"], history["errors"]) for each in own)
    beyond = f", beyond what was accepted up to {history['accepted_until']}" if accepted else ""
    return f"No drive is worse than it was{beyond}." if history["verdict"] == "pass" else NOT_JUDGED


def render(history: HistorySummary, kept_at: str) -> str:
    drives = history["drives"]
    worse = [f"{name_of(drives[n]['host'], drives[n]['drive'])}: {text}" for n, text in worse_drives(history).items()]
    past = Counter(each["status"] for each in history["changes"])
    counts = [f"{units.counted(past[status], 'change')} {words}" for status, words in PAST.items() if past[status]]
    others = [f"The page also shows {', '.join(counts)}."] if counts else []
    return "\n".join(
        [
            f"History: {span_text(history)}",
            *section("Drives that got worse and still are", worse, most=10),
            *section("The whole fleet got worse", list(fleet_lines(history)), most=10),
            *section("Skipped", [each["reason"] for each in history["skipped"]], most=10),
            *section("Notes", [*notes(history), *others]),
            "",
            f"Verdict: {history['verdict']}",
            *fitted([printable(verdict_text(history))], "  "),
            "",
            f"History: {printable(kept_at)}/history.html, and history.json beside it",
        ]
    )
