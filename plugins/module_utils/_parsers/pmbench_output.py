"""Parse the report that pmbench prints."""

from __future__ import annotations

import calendar
import re
import time
from dataclasses import dataclass, field

from .binned import Bin, BinnedDirection, binned_summary

SIGNATURE = "- Benchmark signature -"
PAGE_BYTES = 4096
TIME = r"(-?\d{1,12}\.\d{1,9}) us"
THREAD = re.compile(
    rf"^Net average page latency[^:\n]*: {TIME}.*\n.*\n.*\(inc\. gen\): {TIME}.*\n *Total samples count: (\d{{1,15}})$",
    re.MULTILINE,
)
BLOCK = re.compile(r"^(Read|Write):\n((?:2\^.*\n){1,40})Total samples: (\d{1,15})$", re.MULTILINE)
ROW = re.compile(r"2\^\((\d\d),([0-3]\d)\) ns: (\d{1,15})(?: +\[([\d, ]{1,300})\])? *")


@dataclass
class PmbenchReport:
    parameters: dict[str, str]
    printed_at: float | None  # By the host's own clock and zone.
    runtime_s: float = 0
    directions: dict[str, BinnedDirection] = field(default_factory=dict)
    error: str = ""


def read_pmbench(text: str) -> list[PmbenchReport]:
    """Parse the report of each process in the text."""
    reports = []
    for padded in text.split(SIGNATURE)[1:]:
        part = "\n".join(map(str.rstrip, padded.split("\n")))
        parameters = dict(re.findall(r"^  (\w+) *= (\S+)$", part, re.MULTILINE))
        reports.append(report := PmbenchReport(parameters, _printed_at(part)))
        try:
            _fill(report, part)
        except (ValueError, ArithmeticError) as error:
            report.error, report.directions = str(error), {}
    return reports


def _printed_at(text: str) -> float | None:
    try:
        return calendar.timegm(time.strptime(re.findall(r"^Reported on *: (.{24})", text, re.MULTILINE)[0]))
    except (IndexError, ValueError):
        return None


def _fill(report: PmbenchReport, text: str) -> None:
    if "User interruption" in text:
        raise ValueError("it was interrupted")
    threads = [(1000 * float(net), 1000 * float(gross), int(count)) for net, gross, count in THREAD.findall(text)]
    blocks = {name.lower(): _bins(rows, int(total)) for name, rows, total in BLOCK.findall(text)}
    counts = {name: sum(each[2] for each in bins) for name, bins in blocks.items()}
    total = sum(count for _net_ns, _gross_ns, count in threads)
    if "touch_report" in text:
        raise ValueError("it has no histogram. Use -a histo")
    if not total or total != sum(counts.values()):
        raise ValueError("its report is cut short or damaged")
    rate = sum(1e9 / gross_ns for _net_ns, gross_ns, _count in threads)
    mean_ns = sum(net_ns * count for net_ns, _gross_ns, count in threads) / total
    if min(rate, mean_ns) <= 0:
        raise ValueError("its times are impossible")
    report.runtime_s = total / rate
    # It prints one mean for both directions. Their bins say how to share it out.
    binned_ns = {name: sum((low + high) / 2 * count for low, high, count in bins) for name, bins in blocks.items()}
    for name in filter(counts.get, blocks):
        own_ns = mean_ns * total * binned_ns[name] / sum(binned_ns.values()) / counts[name]
        iops = rate * counts[name] / total
        report.directions[name] = BinnedDirection(iops, round(iops * PAGE_BYTES), binned_summary(blocks[name], own_ns))


def _bins(rows: str, total: int) -> list[Bin]:
    bins = []
    for line in rows.splitlines():
        row = ROW.fullmatch(line)
        if not row or int(row[1]) >= int(row[2]):
            raise ValueError(f"{line[:40]!r} is not a row of its histogram")
        low, high = 2 ** int(row[1]) * (row[1] != "00"), 2 ** int(row[2])
        counts = [int(each) for each in (row[4] or row[3]).split(",")]
        width = (high - low) // len(counts)
        bins += [(low + place * width, low + (place + 1) * width - 1, count) for place, count in enumerate(counts)]
    if sum(each[2] for each in bins) != total:
        raise ValueError("its histogram does not add up")
    return bins
