"""Judge a drive's SMART log and OCP log, as they were before the run and after it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...module_utils._common import units
from ...module_utils._drives.ocp import OCP_FIELDS
from .._config.health_rules import ALWAYS, HealthRules
from .findings import Code, Finding
from .report_format import DriveSummary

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

HEAT_COUNTERS = {
    "throttled_s": "throttled for {} s during the run",
    "over_temperature_minutes": "too hot for {} min during the run",
    "throttling_events": "throttling events during the run: {}",
}
OCP_ERRORS = {  # Each error counter of the OCP log, with its name.
    "bad_user_blocks": "bad user blocks",
    "bad_system_blocks": "bad system blocks",
    "uncorrectable_reads": "uncorrectable reads",
    "end_to_end_errors": "end-to-end errors",
    "pcie_correctable_errors": "PCIe correctable errors",
}
FIELD_NAMES = {
    "critical_warning": "critical warning",
    "temperature_c": "temperature (C)",
    "available_spare_percent": "available spare (%)",
    "spare_threshold_percent": "available spare threshold (%)",
    "used_percent": "endurance used (%)",
    "bytes_read": "bytes read",
    "bytes_written": "bytes written",
    "power_on_hours": "power-on hours",
    "unsafe_shutdowns": "unsafe shutdowns",
    "media_errors": "media errors",
    "over_temperature_minutes": "time over temperature (minutes)",
    "throttled_s": "time throttled (seconds)",
    "media_bytes_written": "bytes written to the media",
    "throttling_events": "throttling events",
    **OCP_ERRORS,
}

Smart = Mapping[str, int]


class SmartReadings(NamedTuple):
    """A drive's SMART log at two times. If there is only one reading, it stands for both."""

    first: Smart
    last: Smart

    @classmethod
    def of(cls, drive: DriveSummary) -> SmartReadings | None:
        before, after = drive["smart_before"], drive["smart_after"]
        first, last = before or after, after or before
        return cls(first, last) if first and last else None

    @property
    def critical_warning(self) -> int:
        """The bits that were set at either time. A first reading that lacks the field has a finding of its own."""
        return self.first.get("critical_warning", 0) | self.last["critical_warning"]

    def increase(self, counter: str) -> int:
        """0 for a counter of the OCP log that either reading lacks."""
        if counter in OCP_FIELDS and not (counter in self.first and counter in self.last):
            return 0
        return self.last[counter] - self.first[counter]

    def events(self) -> list[str]:
        """Describe what went wrong between the readings, as possible causes of bad figures."""
        counters = {**HEAT_COUNTERS, "media_errors": "new media errors: {}"}
        counters |= {counter: f"new {name}: {{}}" for counter, name in OCP_ERRORS.items()}
        found = [text.format(rise) for counter, text in counters.items() if (rise := self.increase(counter)) > 0]
        warning = self.last["critical_warning"]
        return [*found, f"SMART critical warning {warning:#04x}"] if warning else found


def health_of(drive: DriveSummary, rules: HealthRules = ALWAYS) -> Iterator[Finding]:
    """Yield the findings on a drive's health, and on readings that it lacks."""
    before, after = drive["smart_before"], drive["smart_after"]
    found = [*_problems(readings), *_by_rules(readings, rules)] if (readings := SmartReadings.of(drive)) else []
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
    # A run that 0.1.0 began has no threshold and no OCP log in its first reading.
    if (before.keys() ^ after.keys()) - {"spare_threshold_percent", *OCP_FIELDS}:
        return "a SMART reading lacks some of its fields"
    if before.keys() & OCP_FIELDS and not after.keys() & OCP_FIELDS:
        return "the OCP log could not be read after the run"
    negative = [name for log in (before, after) for name, value in log.items() if value < 0 and name != "temperature_c"]
    fallen = [name for name in ONLY_RISING if after.get(name, 0) < before.get(name, 0)]
    return f"SMART's {(negative + fallen)[0]} has an impossible value" if negative or fallen else ""


def _problems(readings: SmartReadings) -> Iterator[Finding]:
    """Yield what is wrong with the drive. The findings do not name it yet."""
    last = readings.last
    if warning := readings.critical_warning:
        causes = [text for bit, text in enumerate(CRITICAL_BITS) if warning >> bit & 1]
        detail = f"{warning:#04x}, {'; '.join(causes) or 'of an unknown kind'}"
        yield Finding(Code.CRITICAL_WARNING, "SMART shows a critical warning", detail=detail)
    spare, threshold = last.get("available_spare_percent"), last.get("spare_threshold_percent")
    if spare is not None and threshold is not None and spare < threshold:
        detail = f"{spare}% left, and the threshold is {threshold}%"
        yield Finding(Code.SPARE_BELOW_THRESHOLD, "spare capacity is below its threshold", detail=detail)
    if readings.increase("media_errors") > 0:
        yield new_media_errors(readings, "during the run")
    elif errors := last["media_errors"]:
        detail = units.counted(errors, "error")
        yield Finding(Code.OLD_MEDIA_ERRORS, "had media errors before this run", detail=detail, weight=errors)
    if (used := last.get("used_percent", 0)) >= 100:
        yield Finding(Code.WORN_OUT, "worn out", detail=f"{used}% of its rated endurance is used", weight=used)
    if any(readings.increase(counter) > 0 for counter in HEAT_COUNTERS):
        yield Finding(Code.OVERHEATED, "throttled, or was too hot, during the run")


def _by_rules(readings: SmartReadings, rules: HealthRules) -> Iterator[Finding]:
    """A rule on a field that the drive does not have says nothing."""
    for field, rule in rules.items():
        values, name = [log[field] for log in readings if field in log], FIELD_NAMES.get(field, field)
        if values and min(values) < rule.get("min", -math.inf):
            yield Finding(
                Code.HEALTH_RULE, "breaks a health rule", detail=f"{name} {min(values):,}, under {rule['min']:,}"
            )
        if values and max(values) > rule.get("max", math.inf):
            yield Finding(
                Code.HEALTH_RULE, "breaks a health rule", detail=f"{name} {max(values):,}, over {rule['max']:,}"
            )
        rise = values[1] - values[0] if len(values) == 2 else 0
        detail = f"{name} {values[0]:,} -> {values[1]:,}" if rise > 0 else ""
        if rise > rule.get("rise", math.inf):
            detail += f", and {rule['rise']} more are allowed" if rule["rise"] else ""
            code = Code.TOO_MANY_ERRORS if field in OCP_ERRORS else Code.HEALTH_RULE
            text = "too many errors during the run" if field in OCP_ERRORS else "breaks a health rule"
            yield Finding(code, text, detail=detail, weight=rise)
        elif rise > 0 and field in OCP_ERRORS:
            yield Finding(Code.ERRORS_ROSE, "a few errors during the run", detail=detail, weight=rise)


def new_media_errors(readings: SmartReadings, when: str) -> Finding:
    detail = f"{readings.first['media_errors']:,} -> {readings.last['media_errors']:,}"
    count = readings.increase("media_errors")
    return Finding(Code.NEW_MEDIA_ERRORS, f"new media errors {when}", detail=detail, weight=count)


def health_figures(drive: DriveSummary) -> dict[str, int]:
    """Return the latest SMART reading, and the media errors that the run added. It is empty without SMART."""
    readings = SmartReadings.of(drive)
    if not readings:
        return {}
    figures = {**readings.last, "critical_warning": readings.critical_warning}
    if drive["smart_before"] and drive["smart_after"]:
        figures["new_media_errors"] = readings.increase("media_errors")
    return figures
