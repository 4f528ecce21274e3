"""drives.csv: one line for each drive in each row of the report."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator

from ..analysis.figures import PERCENT, label, whole_interval
from ..analysis.fleet import RowKey
from ..analysis.report import Report
from ..text import printable

FORMULA_STARTS = ("=", "+", "-", "@")


def render(report: Report) -> Iterator[str]:
    groups = report.summary["groups"]
    yield _line(
        [
            *("host", "drive", "point", *RowKey._fields[1:], "in_use", "firmware"),
            *(f"group_{variable}" for variable in groups),
            *("ios", "iops", "bytes_per_s", "exact", "min_ns", "mean_ns", "max_ns", *PERCENT),
            *(
                f"{label(metric)}_{kind}_{end}_ns"
                for kind in ("bound", "interval")
                for metric in PERCENT
                for end in ("low", "high")
            ),
            *("io_share", "tail_share", "outlier"),
        ]
    )
    for row in report.rows:
        outliers = {(each["host"], each["drive"]): each["reason"] for each in row.summary["outliers"]}
        for share, parts in zip(row.pool.shares, row.parts, strict=True):
            figures = share.figures
            bounds = [found and tuple(map(int, found)) for found in map(figures.bounds, PERCENT)]
            intervals = [found and whole_interval(found) for found in map(figures.interval, PERCENT)]
            yield _line(
                [
                    *(share.host, share.drive, *row.pool.key, row.pool.in_use, share.traits.settings.get("firmware")),
                    *(values.get(share.host) for values in groups.values()),
                    *(figures.ios, figures.iops, figures.bytes_per_s, figures.exact),
                    *(figures.min_ns, figures.mean_ns, figures.max_ns),
                    *(each[0] if each and figures.exact else None for each in bounds),
                    *(end for each in bounds for end in (each if each and not figures.exact else (None, None))),
                    *(end for each in intervals for end in each or (None, None)),
                    *parts,
                    outliers.get((share.host, share.drive)),
                ]
            )


def _line(cells: list[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(_cell, cells))
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):  # A spreadsheet would run a name that begins like a formula.
        return "'" * printable(value).lstrip().startswith(FORMULA_STARTS) + printable(value)
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).lower() if isinstance(value, bool) else value
