"""Read DiskSpd's text report, from version 2.0.17 on."""

from __future__ import annotations

import re

from ...module_utils._common.errors import BenchError
from ...module_utils._model.workload import DISKSPD
from .._config.inputs import as_bytes
from .diskspd import INTERRUPTED, ROUNDED, DiskspdTarget, DiskspdTotals, job_of, parse_count, start_of
from .jobs import Job, Reading, ToolRun

PERCENTILE = re.compile(r"^ *(min|max|\d\dth|\d-nines) \|([^|\n]{1,20})\|([^|\n]{1,20})\|", re.MULTILINE)
CPU = re.compile(r"^[ \d|]{1,40}\| *(\d{1,3}\.\d\d)%\|", re.MULTILINE)


def read_diskspd_text(text: str) -> Reading:
    reading = Reading()
    for part in text.split("Input parameters:")[1:]:
        head, *spans = re.split(r"Results for timespan \d+:", part)
        profiles = re.split(r"timespan: +\d+", head)[1:]
        try:
            if not spans or len(spans) != len(profiles):
                raise ValueError("a time span has no results")
            reading.runs += [
                ToolRun([_job(*pair)], began_at=start_of(part)) for pair in zip(profiles, spans, strict=True)
            ]
        except (ValueError, BenchError) as error:
            reading.damage.append(f"DiskSpd's report is cut short or damaged ({str(error)[:200]})")
    if "%-ile" in text:
        reading.notes.append(ROUNDED)
    return reading


def _after(label: str, text: str, default: str | None = None) -> str:
    found = re.search(rf"{label}:\s{{1,20}}(\d[\d.]{{0,20}}(?:[KMGT]iB)?)", text)
    if not found and default is None:
        raise ValueError(f"it has no {label}")
    return found[1] if found else str(default)


def _job(profile: str, span: str) -> Job:
    if "The test was interrupted" in span:
        return Job(DISKSPD, 0, error=INTERRUPTED)
    shared, *targets = profile.split("path: ")
    directions = {name.lower(): _totals(span, name) for name in ("Read", "Write")}
    # Each target has a table of its own, before the table for all targets.
    rows = PERCENTILE.findall(span.rpartition("%-ile")[2])
    if "measuring latency" in shared and not any(row[0] == "max" for row in rows):
        raise ValueError("its percentiles are missing")
    for label, *cells in rows:
        for stats, cell in zip(directions.values(), cells, strict=True):
            if cell.strip() != "N/A":
                stats.percentiles_ms[_percent(label)] = float(cell)
    times_s = float(_after("duration", shared)), float(_after("actual test time", span))
    return job_of(
        [_target(each, shared, span) for each in targets], *times_s, sum(map(float, CPU.findall(span))), directions
    )


def _percent(label: str) -> float:
    if label.endswith("nines"):
        return float("99." + "9" * (int(label[0]) - 2))
    return float({"min": "0", "max": "100"}.get(label, label[:2]))


def _target(text: str, shared: str, span: str) -> DiskspdTarget:
    mix = re.search(r"read/write ratio: \d{1,3}/(\d{1,3})", text)
    partly_random = re.search(r"\((\d\d?)% random\)", text)
    depth = _after("outstanding I/O operations(?: per thread)?", text, "") or _after("operations per thread", shared)
    return DiskspdTarget(
        path=text.partition("\n")[0].strip(" '"),
        bs_bytes=as_bytes(_after("block size", text), "block size"),
        write_percent=int(mix[1]) if mix else 100 * ("performing write test" in text),
        random_percent=int(partly_random[1]) if partly_random else 100 * ("using random I/O" in text),
        depth=parse_count(depth),
        threads=parse_count(_after("threads per file", text, "") or _after("thread count", span)),  # -F has no other.
        interlocked="interlocked" in text,
        strided=_after("thread stride size", text, "0") != "0",
        uncached=bool(re.search(r"^\s{0,40}software (and hardware write )?cache disabled", text, re.MULTILINE)),
        write_through="writethrough on" in text,
        paced="rate-limited" in text or _after("think time", text, "0") != "0",
    )


def _totals(span: str, name: str) -> DiskspdTotals:
    table = "".join(re.split(rf"\n{name} IO[ \t]*\n", span, maxsplit=1)[1:])
    header, total = table.partition("\n")[0], table.partition("\ntotal:")[2].partition("\n")
    cells = dict(zip((each.strip() for each in header.split("|")[1:]), total[0].split("|"), strict=False))
    if not total[1] or "I/Os" not in cells:
        raise ValueError(f"it has no total of {name.lower()}s")
    return DiskspdTotals(
        parse_count(cells["I/Os"].strip()),
        parse_count(cells.get("bytes", "").strip()),
        float(cells["AvgLat"]) if "AvgLat" in cells else None,
    )
