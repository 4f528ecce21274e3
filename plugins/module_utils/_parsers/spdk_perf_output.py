"""Parse spdk_nvme_perf's output. Its Total row is not used: old versions average the minima and maxima there."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .binned import Bin

PERF = "spdk_nvme_perf"
TITLE = "Device Information"
NUMBER = r"(\d{1,15}\.\d{1,6})"
ROW = re.compile(rf"(.{{1,200}}?) +from core +(\d{{1,5}}):{f' +{NUMBER}' * 5}")
SECTION = re.compile(r"(Summary latency data|Latency histogram) for (.{1,200}?) +from core (\d{1,5}):")
PERCENTILE = re.compile(rf"{NUMBER}% : *{NUMBER}us")
BUCKET = re.compile(rf"{NUMBER} - *{NUMBER}: *{NUMBER}% +\( *(\d{{1,15}})\)")
COMMAND = re.compile(r"^(?!.*EAL parameters).*perf(?: .*)? (?:-w|--io-pattern)")
ERRORS = ("errors occurred", "completed with error")  # On standard error, which may overtake the table.
LONGEST_LINE = 400


@dataclass
class Worker:
    """One core on one namespace."""

    device: str
    core: int
    iops: float
    bytes_per_s: int
    mean_ns: float
    min_ns: int
    max_ns: int
    percentiles: dict[float, int] = field(default_factory=dict)  # Each the upper edge of a bucket.
    bins: list[Bin] = field(default_factory=list)
    bins_are_whole: bool = False


@dataclass
class Table:
    command: str  # If it was saved with the output.
    workers: list[Worker] = field(default_factory=list)
    damage: str = "its table is cut short"
    failed: bool = False

    @property
    def error(self) -> str:
        return "perf reported errors" if self.failed else self.damage


def read_perf(text: str) -> list[Table]:
    tables: list[Table] = []
    command, failed, worker = "", False, None
    for raw in text.splitlines():
        line = raw[:LONGEST_LINE].strip()
        table = tables[-1] if tables else None
        if line.startswith(TITLE) and "IOPS" in line:
            tables.append(Table(command, failed=failed))
            command, failed, worker = "", False, None
        elif table and (row := ROW.fullmatch(line)):
            iops, mib_per_s, mean_us, min_us, max_us = map(float, row.groups()[2:])
            figures = iops, round(mib_per_s * 2**20), 1000 * mean_us, round(1000 * min_us), round(1000 * max_us)
            table.workers.append(Worker(row[1], int(row[2]), *figures))
        elif table and line.startswith("Total ") and table.workers and not worker:
            table.damage = "" if _adds_up(table, line) else "its rows do not add up to its total"
        elif table and (section := SECTION.fullmatch(line)):
            # The heading cuts the name short, so several may fit. They come in the table's order.
            fitting = (
                each for each in table.workers if each.core == int(section[3]) and each.device.startswith(section[2])
            )
            is_summary = section[1].startswith("Summary")
            worker = next((each for each in fitting if not (each.percentiles if is_summary else each.bins)), None)
        elif worker and (found := PERCENTILE.fullmatch(line)):
            worker.percentiles[float(found[1])] = round(1000 * float(found[2]))
        elif worker and (found := BUCKET.fullmatch(line)):
            worker.bins.append((round(1000 * float(found[1])), round(1000 * float(found[2])), int(found[4])))
            worker.bins_are_whole = worker.bins[-1][1] >= worker.max_ns - 10  # The maximum is rounded to 10 ns.
        elif COMMAND.match(line):
            command, failed = line, False
        elif any(words in line for words in ERRORS):
            failed = True
            if table and not command and ERRORS[0] in line:  # Without commands, it may be of either run.
                table.failed = True
    return tables


def _adds_up(table: Table, line: str) -> bool:
    total = re.search(NUMBER, line)
    return total is not None and abs(float(total[1]) - sum(each.iops for each in table.workers)) < 1
