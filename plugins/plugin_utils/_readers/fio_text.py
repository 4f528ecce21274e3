"""Read fio's text report, from version 2 on. Its figures are rounded, and it shows few of a job's options."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from ...module_utils._common.errors import BenchError
from .._stats.distribution import summary_of
from .fio_json import INTERRUPTED
from .jobs import DirectionStats, Job, Latency, Reading, ToolRun, sync_stats, time_of

LONGEST_LINE = 1000
NUMBER = r"\d{1,20}(?:\.\d{1,20})?[kKMGT]?"
SERVER = re.compile(r"<([^<> ]+)>(?: |$)")
PROGRESS = re.compile(r"^Jobs: \d+ \(f=\d+\)(?::.*\])?")
HEADER = re.compile(r"(.+): \(g=(\d{1,9})\): rw=(\w+), bs\S*?=(.*), ioengine=(\S+), iodepth=(\d+)")
RESULT = re.compile(r"(.+): \(groupid=(\d{1,9}), jobs=(\d{1,9})\): err= ?(\d+)(.*): pid=(\d{1,9})(?:: (.*))?")
STARTING = re.compile(r"Starting (\d{1,9}) (?:thread|process)(?:s? and (\d{1,9}) process)?")
DIRECTION_LINE = re.compile(r"(read|write|trim|mixed) ?: .*\b(?:IOPS|iops)= *" + f"({NUMBER})")
BANDWIDTH = re.compile(rf"(?:BW|bw)= *({NUMBER})(i?)")
RUNTIME = re.compile(r"(\d{1,15})msec")
EXTENT = re.compile(rf"(c?lat|sync) \(([num])sec\): min= *({NUMBER}) *, max= *({NUMBER}) *, avg= *({NUMBER}),")
PERCENTILES = re.compile(r"(\w+) percentiles \(([num])sec\):")
PERCENTILE = re.compile(r"(\d{1,3}\.\d{1,12})th=\[ *(\d{1,15})\]")
ISSUED = re.compile(r"issued.*?: total=(?:r=)?(\d{1,15})[,/](?:w=)?(\d{1,15})[,/](?:d=)?(\d{1,15})")
SYNCS_ISSUED = re.compile(r"issued rwts: total=\d+,\d+,\d+,(\d{1,15})")
CPU = re.compile(rf"cpu +: usr=({NUMBER})%, sys=({NUMBER})%")
UNIT_NS = {"n": 1, "u": 1000, "m": 1_000_000}
KINDS = {"clat": "completion", "lat": "total", "sync": "total"}

Headers = dict[tuple[str, int], dict[str, str]]


@dataclass
class TextRun:
    """One run's part of the file."""

    headers: Headers = field(default_factory=dict)
    reports: list[list[list[str]]] = field(default_factory=list)  # Each report's jobs' lines.
    senders: list[set[str]] = field(default_factory=list)  # The servers that printed a line before each report.
    servers: int = 0
    started: int = 0  # How many jobs fio said that it starts.
    has_ended: bool = False  # Whether the summary of the groups follows the last job.
    version: str = ""
    interrupted: bool = False


def read_fio_text(text: str) -> Reading:
    reading = Reading()
    for printed in _runs(text):
        run = _run(printed) if printed.reports else None
        reading.runs += [run] if run else []
        reported = {job.group for job in run.jobs} if run else set()
        if lacking := [name for name, group in printed.headers if group not in reported]:
            reading.damage.append(f"fio began the job {lacking[0]}, and the file has no result for it")
        elif run and not (printed.has_ended or printed.servers):
            begun, found = max(printed.started, len(printed.headers)), sum(job.members or 1 for job in run.jobs)
            if found < begun:
                reading.damage.append(f"fio began {begun} jobs, and the report is cut short after {found}")
    return reading


def _runs(text: str) -> Iterator[TextRun]:
    printed, closed = TextRun(), True
    job: list[str] | None = None
    senders: set[str] = set()
    for raw in text.splitlines():
        line = raw[:LONGEST_LINE].strip()
        if server := SERVER.match(line):
            line = line[server.end() :]
            senders = set() if line.startswith("Starting") or HEADER.match(line) else senders | {server[1]}
        line = PROGRESS.sub("", line).strip()
        header, greeting = HEADER.match(line), line.startswith("hostname=")
        if (header or greeting) and printed.reports and not (server and printed.servers):
            yield printed
            printed, job, closed = TextRun(), None, True
        if header:
            printed.headers[header[1], int(header[2])] = _options(header)
        elif RESULT.match(line):
            job = [line]
            if not line.startswith("All clients"):
                if closed:
                    printed.reports.append([])
                    printed.senders.append(senders)
                printed.reports[-1].append(job)
                closed, senders = False, set()
        elif line.startswith("Run status group"):
            job, closed = None, True
        elif job is not None:
            job.append(line)
        if starting := STARTING.match(line):
            printed.started = int(starting[1]) + int(starting[2] or 0)
        printed.has_ended = closed
        printed.servers += greeting
        printed.interrupted |= INTERRUPTED in line
        if version := re.search(r"(?:^|fio=)(fio-\d[\w.-]*)", line):
            printed.version = version[1]
    yield printed


def _options(header: re.Match[str]) -> dict[str, str]:
    sizes = [size.removesuffix("B") for size in re.findall(r"\d[\d.]*[A-Za-z]*", header[4].replace("iB", ""))]
    used = {"read": sizes[:2], "write": sizes[2:4], "trim": sizes[4:]}.get(header[3].removeprefix("rand"), sizes[:4])
    block = "-".join(dict.fromkeys(re.sub(r"\.0+(?=\D|$)", "", size) for size in used or sizes))
    return {"rw": header[3], "bs": block, "ioengine": header[5], "iodepth": header[6]}


def _run(printed: TextRun) -> ToolRun:
    stamp = RESULT.findall(printed.reports[-1][-1][0])[0][6]
    printed_at = time_of(stamp, "%a %b %d %H:%M:%S %Y")
    if not printed.servers:
        # --status-interval prints the report again and again, with the same process ids.
        latest = {_identity(lines[0]): lines for report in printed.reports for lines in report}
        jobs = [_job(lines, printed.headers) for lines in latest.values()]
        return ToolRun(jobs, printed.version, printed_at, printed.interrupted)
    if len(printed.reports) != printed.servers:
        raise BenchError("the reports of its fio servers cannot be told apart. Use --output-format=json+ with --client")
    names = [next(iter(senders)) for senders in printed.senders if len(senders) == 1]
    if len(set(names)) != printed.servers:
        names = [f"#{number + 1}" for number in range(printed.servers)]
    jobs = []
    for name, report in zip(names, printed.reports, strict=True):
        for lines in report:
            jobs.append(_job(lines, printed.headers))
            jobs[-1].host = name
    return ToolRun(jobs, printed.version, printed_at, printed.interrupted)


def _identity(line: str) -> tuple[str, ...]:
    result = RESULT.findall(line)[0]
    return result[0], result[1], result[5]


def _job(lines: list[str], headers: Headers) -> Job:
    result = ("", *RESULT.findall(lines[0])[0])
    job = Job(result[1], int(result[2]), members=int(result[3]), process=int(result[6]))
    job.is_steady = any(line.startswith("steadystate") for line in lines)
    in_group = [options for (_name, group), options in headers.items() if group == job.group]
    if job.members == 1 or all(options == in_group[0] for options in in_group):
        job.options = headers.get((job.name, job.group))
    if job.options:
        job.options = {**job.options, "numjobs": result[3]}
    if result[4].strip("0"):
        job.error = f"fio reported error {result[4]}{result[5]}"
    issued = next(filter(None, map(ISSUED.match, lines)), None)
    if not issued:  # It follows the figures, so without it any of them may be lost.
        job.error = job.error or "its report is cut short"
        return job
    counts = dict(zip(("read", "write", "trim"), map(int, issued.groups()), strict=True))
    starts = [index for index, line in enumerate(lines) if DIRECTION_LINE.match(line) or line.startswith("fsync/")]
    try:
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            heading = DIRECTION_LINE.match(lines[start])
            if heading and not (heading[1] == "mixed" and job.directions):
                count = counts.get(heading[1], sum(counts.values()))
                job.directions["all" if heading[1] == "mixed" else heading[1]] = _direction_stats(
                    lines[start:end], heading[2], count
                )
            elif not heading:
                job.syncs = _syncs(lines[start:end], sum(counts.values()), job.runtime_s)
    except ValueError as error:
        job.error, job.directions = f"its figures are damaged ({error})", {}
    if cpu := next(filter(None, map(CPU.match, lines)), None):
        job.cpu_percent = _scaled(cpu[1]) + _scaled(cpu[2])
    return job


def _direction_stats(lines: list[str], iops: str, count: int) -> DirectionStats:
    bandwidth, runtime = BANDWIDTH.search(lines[0]), RUNTIME.search(lines[0])
    if not (bandwidth and runtime and int(runtime[1]) and count):
        raise ValueError(f"{lines[0][:60]!r} is not in fio's format")
    runtime_s = int(runtime[1]) / 1000
    latencies = _latencies(lines, count)
    # The count gives more digits than the printed rate, where it agrees with it.
    rate = count / runtime_s if abs(count / runtime_s - _scaled(iops)) <= _last_digit(iops) else _scaled(iops)
    binary = bool(bandwidth[2]) or "iops=" in lines[0]
    return DirectionStats(rate, round(_scaled(bandwidth[1], 1024 if binary else 1000)), count, runtime_s, latencies)


def _syncs(lines: list[str], ios: int, runtime_s: float) -> DirectionStats:
    """fio's count leaves out fdatasync(), but every sync shows as a depth, so those add up to over 100%."""
    counted = next((int(found[1]) for found in map(SYNCS_ISSUED.match, lines) if found), 0)
    depths = next((line for line in lines if line.startswith("IO depths")), "")
    beyond = sum(map(float, re.findall(r"=(\d{1,9}\.\d)%", depths))) / 100 - 1
    latency = _latencies(lines, counted or max(round(ios * beyond), 1)).get("total")
    if not latency:
        raise ValueError("it has syncs without their latency")
    return sync_stats(latency, runtime_s)


def _latencies(lines: list[str], count: int) -> dict[str, Latency]:
    figures: dict[str, dict[float, tuple[float, float]]] = {}
    kind, unit_ns = "", 1
    for line in lines:
        if title := PERCENTILES.match(line):
            kind, unit_ns = title[1], UNIT_NS[title[2]]
        for percent, value in PERCENTILE.findall(line):
            if 0 < float(percent) < 100 and int(value):  # Rounded up to the unit.
                figures.setdefault(kind, {})[float(percent)] = (int(value) - 1) * unit_ns + 1, int(value) * unit_ns
    latencies = {
        KINDS[extent[1]]: _latency(extent, count, figures.get(extent[1], {}))
        for extent in map(EXTENT.match, lines)
        if extent
    }
    if "completion" not in latencies and "clat" in figures:
        raise ValueError("it has percentiles without a minimum and a maximum")
    return latencies


def _latency(extent: re.Match[str], count: int, figures: dict[float, tuple[float, float]]) -> Latency:
    unit_ns = UNIT_NS[extent[2]]
    min_ns, max_ns, mean_ns = (unit_ns * _scaled(text) for text in extent.groups()[2:])
    if min_ns > max_ns:
        raise ValueError("a minimum is above its maximum")
    min_ns -= unit_ns * _rounded_up_by(extent[3])
    max_ns = max(max_ns - unit_ns * _rounded_up_by(extent[4]), min_ns)
    rounding_ns = round(unit_ns * (_rounded_up_by(extent[4]) + _last_digit(extent[4])))
    return Latency(mean_ns, None, summary_of(count, round(min_ns), mean_ns, round(max_ns), figures, rounding_ns))


def _rounded_up_by(text: str) -> float:
    """Return the most that fio may have added. It truncates a latency, but rounds a shortened one such as 8282.5k."""
    return min(_last_digit(text), _scaled(text)) if text[-1].isalpha() else 0


def _scaled(text: str, thousand: int = 1000) -> float:
    digits = text.rstrip("kKMGT")
    return float(Decimal(digits) * thousand ** " KMGT".index(text[len(digits) :].upper() or " "))


def _last_digit(text: str) -> float:
    """Return the value of 1 in the number's last digit."""
    return _scaled(re.sub(r"0(?=\D*$)", "1", re.sub(r"\d", "0", text)))
