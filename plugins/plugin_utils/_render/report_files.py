"""Write a report's files into its run's folder."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ...module_utils._common.files import replacing, write_bytes
from .._analysis.report import Report
from .._analysis.rows import MANY_RESULTS
from .._common.cores import in_parallel
from .._results.run_folder import RunFolder
from . import drives_csv, junit, page, prometheus, table
from .sheets import sheets_of


def json_lines(content: Mapping[str, object]) -> Iterator[str]:
    """Yield JSON with a line for each field or list item. More indenting would need Python's slow encoder."""
    encode = json.JSONEncoder(allow_nan=False).encode
    for index, (name, value) in enumerate(content.items()):
        yield f'{"," if index else "{"}\n "{name}": '
        if isinstance(value, list) and value:
            yield from (f"{',' if place else '['}\n  {encode(item)}" for place, item in enumerate(value))
            yield "\n ]"
        else:
            yield encode(value)
    yield "\n}\n"


RENDERERS: dict[str, Callable[[Report], Iterator[str]]] = {
    "report.json": lambda report: json_lines(report.summary),
    "drives.csv": drives_csv.render,
    "junit.xml": junit.render,
    "report.prom": prometheus.render,
    "report.html": page.render,
}


def _write_sheets(folder: Path, report: Report) -> None:
    """An earlier report's sheet must not outlast its drive's name, because it may say that the drive is accepted."""
    stale = set(folder.glob("*.html"))
    for name, text in sheets_of(report):
        write_bytes(folder / name, text.encode(errors="replace"))
        stale.discard(folder / name)
    for path in stale:
        path.unlink()


def write_report(folder: RunFolder, report: Report, kept_at: str | None) -> str:
    """Write every file, and return the text for the terminal. That text names `kept_at` as the files' place."""

    def write(name: str) -> None:
        with replacing(folder.path / name, 0o644) as stream:
            stream.writelines(text.encode(errors="replace") for text in RENDERERS[name](report))

    list(in_parallel(write, list(RENDERERS), sum(len(row.pool.results) for row in report.rows) >= MANY_RESULTS))
    if report.summary["accepting"]:
        _write_sheets(folder.path / "drives", report)
    text = table.render(report, kept_at)
    write_bytes(folder.table_file, f"{text}\n".encode(errors="replace"))
    return text
