"""Judge a drive's SMART log, as it was before the run and after it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._common import units
from .findings import Code, Finding

# The bits of the critical warning, in the order of the NVMe base specification.
CRITICAL_BITS = (
    "spare capacity is below its threshold",
    "the temperature is beyond a threshold",
    "reliability is degraded",
    "the media is read-only",
    "the backup of volatile memory has failed",
    "the persistent memory region is read-only",
)
ONLY_RISING = ("media_errors", "bytes_written", "power_on_hours")

Smart = Mapping[str, int]


def health_of(drive: Mapping[str, Any]) -> Iterator[Finding]:
    """`drive` is one of the report's."""
    before, after = drive["smart_before"], drive["smart_after"]
    found = list(problems_in(before, after))
    was_used = drive["kind"] == "nvme" and any(step["status"] == "done" for step in drive["steps"])
    if was_used and "driver" in drive:
        found.append(Finding(Code.SMART_NOT_READ, "SMART is not read on Windows, so health is not judged"))
    elif (was_used or before or after) and (lack := _lack(before, after)):
        found.append(Finding(Code.SMART_MISSING, f"health is not known: {lack}"))
    return (finding._replace(host=drive["host"], drive=drive["id"]) for finding in found)


def _lack(before: Smart | None, after: Smart | None) -> str:
    if not (before and after):
        moments = [moment for moment, log in (("before", before), ("after", after)) if not log]
        return f"SMART could not be read {' or '.join(moments)} the run"
    # A run that 0.1.0 began has no threshold in its first reading.
    if (before.keys() ^ after.keys()) - {"spare_threshold_percent"}:
        return "a SMART reading lacks some of its fields"
    negative = [name for log in (before, after) for name, value in log.items() if value < 0 and name != "temperature_c"]
    fallen = [name for name in ONLY_RISING if after.get(name, 0) < before.get(name, 0)]
    return f"SMART's {(negative + fallen)[0]} cannot be right" if negative or fallen else ""


def problems_in(before: Smart | None, after: Smart | None) -> Iterator[Finding]:
    """By whichever readings there are. The findings name no drive."""
    first, last = before or after, after or before
    if not (first and last):
        return
    if warning := first["critical_warning"] | last["critical_warning"]:
        causes = [text for bit, text in enumerate(CRITICAL_BITS) if warning >> bit & 1]
        detail = f"{warning:#04x}, {'; '.join(causes) or 'of an unknown kind'}"
        yield Finding(Code.CRITICAL_WARNING, "SMART shows a critical warning", detail=detail)
    spare, threshold = last.get("available_spare_percent"), last.get("spare_threshold_percent")
    if spare is not None and threshold is not None and spare < threshold:
        detail = f"{spare}% left, and the threshold is {threshold}%"
        yield Finding(Code.SPARE_BELOW_THRESHOLD, "spare capacity is below its threshold", detail=detail)
    if last["media_errors"] > first["media_errors"]:
        yield new_media_errors(first, last, "during the run")
    elif errors := last["media_errors"]:
        detail = units.counted(errors, "error")
        yield Finding(Code.OLD_MEDIA_ERRORS, "had media errors before this run", detail=detail, weight=errors)
    if (used := last.get("used_percent", 0)) >= 100:
        yield Finding(Code.WORN_OUT, "worn out", detail=f"{used}% of its rated endurance is used", weight=used)
    if any(last[name] > first[name] for name in ("throttled_s", "over_temperature_minutes")):
        yield Finding(Code.OVERHEATED, "throttled, or was too hot, during the run")


def new_media_errors(first: Smart, last: Smart, when: str) -> Finding:
    count = last["media_errors"] - first["media_errors"]
    detail = f"{first['media_errors']:,} -> {last['media_errors']:,}"
    return Finding(Code.NEW_MEDIA_ERRORS, f"new media errors {when}", detail=detail, weight=count)


def health_figures(drive: Mapping[str, Any]) -> dict[str, int]:
    """For the tables: the latest reading, and what the run added to it. Empty without SMART."""
    first, last = drive["smart_before"] or drive["smart_after"], drive["smart_after"] or drive["smart_before"]
    if not last:
        return {}
    figures = {**last, "critical_warning": first["critical_warning"] | last["critical_warning"]}
    if drive["smart_before"] and drive["smart_after"]:
        figures["new_media_errors"] = last["media_errors"] - first["media_errors"]
    return figures
