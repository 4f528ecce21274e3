"""Write a report's files into its run's folder."""

from __future__ import annotations

from ...module_utils.files import replacing, write_json
from ..analysis.report import Report
from ..run_folder import RunFolder
from . import drives_csv, junit, page, prometheus

RENDERERS = {
    "drives.csv": drives_csv.render,
    "junit.xml": junit.render,
    "report.prom": prometheus.render,
    "report.html": page.render,
}


def write_report(folder: RunFolder, report: Report) -> None:
    write_json(folder.report_file, report.summary)
    for name, render in RENDERERS.items():
        with replacing(folder.path / name, 0o644) as stream:
            stream.writelines(text.encode(errors="replace") for text in render(report))
