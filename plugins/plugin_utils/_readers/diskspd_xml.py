"""Read the XML that DiskSpd prints with -Rxml."""

from __future__ import annotations

from xml.etree.ElementTree import Element, ParseError, fromstring

from ...module_utils._model.workload import DISKSPD
from .diskspd import INTERRUPTED, ROUNDED, DiskspdTarget, DiskspdTotals, job_of, parse_count, start_of
from .jobs import Job, Reading, ToolRun

START, END = "<Results>", "</Results>"


def read_diskspd_xml(text: str) -> Reading:
    reading = Reading()
    for part in text.split(START)[1:]:  # Splitting also drops a DOCTYPE, so no entity is expanded.
        body, end, _after = part.partition(END)
        try:
            root = fromstring(START + body + end)
            profiles, spans = root.findall("Profile/TimeSpans/TimeSpan"), root.findall("TimeSpan")
            if not spans:
                raise ValueError("it has no results")
            reading.runs += [
                ToolRun([_job(*pair)], began_at=start_of(body)) for pair in zip(profiles, spans, strict=True)
            ]
        except (ParseError, ValueError) as error:
            reading.damage.append(f"DiskSpd's XML is cut short or damaged ({str(error)[:200]})")
    if "<Percentile>" in text:
        reading.notes.append(ROUNDED)
    return reading


def _job(profile: Element, span: Element) -> Job:
    if span.find("Error") is not None:
        return Job(DISKSPD, 0, error=INTERRUPTED)
    targets = [_target(target, profile) for target in profile.findall("Targets/Target")]
    cpu_percent = sum(float(each.text or 0) for each in span.findall("CpuUtilization/CPU/UsagePercent"))
    times_s = parse_count(profile.findtext("Duration")), float(span.findtext("TestTimeSeconds", 0))
    return job_of(targets, *times_s, cpu_percent, {name.lower(): _totals(span, name) for name in ("Read", "Write")})


def _target(target: Element, profile: Element) -> DiskspdTarget:
    def number(name: str) -> int:
        return parse_count(target.findtext(name, "0"))

    return DiskspdTarget(
        path=target.findtext("Path", ""),
        bs_bytes=parse_count(target.findtext("BlockSize")),
        write_percent=number("WriteRatio"),
        random_percent=number("RandomRatio") or 100 * (target.find("Random") is not None),
        depth=parse_count(profile.findtext("RequestCount", "0")) or number("RequestCount"),
        threads=parse_count(profile.findtext("ThreadCount", "0")) or number("ThreadsPerFile"),
        interlocked=target.findtext("InterlockedSequential") == "true",
        strided=bool(number("ThreadStride")),
        uncached=target.findtext("DisableOSCache") == "true",
        write_through=target.findtext("WriteThrough") == "true",
        paced=bool(number("Throughput") or number("ThinkTime")),
    )


def _totals(span: Element, name: str) -> DiskspdTotals:
    totals = (
        sum(parse_count(each.text) for each in span.findall(f"Thread/Target/{name}{what}"))
        for what in ("Count", "Bytes")
    )
    mean = span.findtext(f"Latency/Average{name}Milliseconds")
    rows = (
        (each.findtext("Percentile"), each.findtext(f"{name}Milliseconds")) for each in span.findall("Latency/Bucket")
    )
    percentiles = {float(percent): float(ms) for percent, ms in rows if percent and ms}
    return DiskspdTotals(next(totals), next(totals), float(mean) if mean else None, percentiles)
