"""drives.csv: one line for each drive in each row of the report."""

from __future__ import annotations

import csv
import functools
import io
from collections.abc import Iterator
from itertools import zip_longest
from math import ceil

from ...module_utils._drives.ocp import OCP_FIELDS
from .._analysis.fleet import RowKey
from .._analysis.health import health_figures
from .._analysis.report import Report
from .._analysis.report_format import DriveEntry
from .._analysis.rows import group_of
from .._common.text import printable
from .._stats.figures import PERCENT, UNBOUNDED, Figures, label

FORMULA_STARTS = ("=", "+", "-", "@")
HEALTH = (
    *("critical_warning", "media_errors", "new_media_errors", "available_spare_percent", "spare_threshold_percent"),
    *("used_percent", "bytes_written", "power_on_hours", "unsafe_shutdowns", "temperature_c"),
    *OCP_FIELDS,
)


def render(report: Report) -> Iterator[str]:
    groups = report.summary["groups"]
    ends = [
        f"{label(metric)}_{kind}_{end}_ns"
        for kind in ("bound", "interval")
        for metric in PERCENT
        for end in ("low", "high")
    ]
    header = [
        *("host", "drive", "point", *RowKey._fields[1:], "in_use", "firmware"),
        *(f"group_{variable}" for variable in groups),
        *("ios", "iops", "bytes_per_s", "exact", "min_ns", "mean_ns", "max_ns", *PERCENT, *ends),
        *("io_share", "tail_share", "outlier", "verdict", *HEALTH, "write_amplification", "runtime_share"),
    ]
    health = {(drive["host"], drive["id"]): _health(drive) for drive in report.summary["drives"]}
    yield _cells(*header) + "\r\n"
    for row in report.rows:
        outliers = {(each["host"], each["drive"]): _cells(each["reason"]) for each in row.summary["outliers"]}
        point, ios = _cells(*row.pool.key, row.pool.in_use), row.figures.ios
        for result, tail_share, io_share in zip_longest(row.pool.results, row.tail_shares, row.io_shares):
            about = _cells(
                result.facts.settings.get("firmware", ""), *[group_of(result, variable, groups) for variable in groups]
            )
            fractions = f"{io_share:.10g}," if ios else ","
            fractions += "" if tail_share is None else f"{tail_share:.10g}"
            amplification = f"{result.write_amplification:.4g}" if result.write_amplification else ""
            yield (
                f"{_cells(result.host, result.drive)},{point},{about},{_numbers(result.figures)},{fractions}"
                f",{outliers.get((result.host, result.drive), '')},{health[result.host, result.drive]}"
                f",{amplification},{result.runtime_share:.4g}\r\n"
            )


def _health(drive: DriveEntry) -> str:
    figures = health_figures(drive)
    return ",".join([drive["verdict"], *(str(figures.get(name, "")) for name in HEALTH)])


def _numbers(figures: Figures) -> str:
    """Format the figures as cells. The csv module is too slow for a large report, and numbers need no quoting."""
    rates = f"{figures.ios},{figures.iops:.10g},{figures.bytes_per_s},{'true' if figures.exact else 'false'}"
    extent = f"{figures.min_ns},{figures.mean_ns:.10g},{figures.max_ns}" if figures.ios else ",,"
    flat = figures.percentiles
    if not flat:
        return f"{rates},{extent}" + "," * (5 * len(PERCENT))
    if figures.exact:
        known = ",".join(map(str, map(int, flat[::4]))) + "," * (2 * len(PERCENT))
    else:
        known = "," * len(PERCENT) + ",".join(
            [f"{int(low)},{int(high)}" for low, high in zip(flat[::4], flat[1::4], strict=True)]
        )
    intervals = [
        f"{int(low)},{ceil(high) if high < UNBOUNDED else ''}" for low, high in zip(flat[2::4], flat[3::4], strict=True)
    ]
    return f"{rates},{extent},{known},{','.join(intervals)}"


@functools.lru_cache(maxsize=2**16)
def _cells(*values: str | bool) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow([*map(_cell, values), ""])  # A lone empty cell would be quoted.
    return text.getvalue()[:-1]


def _cell(value: str | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # A spreadsheet would run a name that begins like a formula.
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
