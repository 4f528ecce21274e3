"""Write a report's files into its run's folder."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ...module_utils._common.files import replacing, write_bytes
from .._analysis.report import Report
from .._results.run_folder import RunFolder
from . import drives_csv, junit, page, prometheus, table


def _as_json(report: Report) -> Iterator[str]:
    """A line for each field, or for each item of a list. Indenting more would take Python's slow encoder."""
    encode = json.JSONEncoder(allow_nan=False).encode
    for index, (name, value) in enumerate(report.summary.items()):
        yield f'{"," if index else "{"}\n "{name}": '
        if isinstance(value, list) and value:
            yield from (f"{',' if place else '['}\n  {encode(item)}" for place, item in enumerate(value))
            yield "\n ]"
        else:
            yield encode(value)
    yield "\n}\n"


RENDERERS = {
    "report.json": _as_json,
    "drives.csv": drives_csv.render,
    "junit.xml": junit.render,
    "report.prom": prometheus.render,
    "report.html": page.render,
}


def write_report(folder: RunFolder, report: Report, kept_at: str | None) -> str:
    """Returns the text for the terminal, which names `kept_at` as the place of the files."""
    for name, render in RENDERERS.items():
        with replacing(folder.path / name, 0o644) as stream:
            stream.writelines(text.encode(errors="replace") for text in render(report))
    text = table.render(report, kept_at)
    write_bytes(folder.table_file, f"{text}\n".encode(errors="replace"))
    return text
