"""The suites' answers and SPDK's overhead as text, for both the terminal and the page."""

from __future__ import annotations

from .._analysis.report_format import ReportSummary
from .._stats.figures import microseconds

OVERHEAD_KEY = (
    "Means in microseconds, of the median drive. For the overhead, each drive is compared with itself. "
    "Above depth 1, the overhead includes queueing. Against spdk_nvme_perf, it also includes fio's own cost."
)


def overhead_tables(report: ReportSummary) -> dict[str, list[list[str]]]:
    """Return a table for each model: a header, and a line for each pair of points."""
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


def answer_lines(report: ReportSummary) -> list[str]:
    several = len({suite["model"] for suite in report["suites"]}) > 1
    titles = [f"{suite['name']} on {suite['model']}" if several else suite["name"] for suite in report["suites"]]
    return [
        f"{title}, {answer['text']}"
        for title, suite in zip(titles, report["suites"], strict=True)
        for answer in suite["answers"]
    ]
