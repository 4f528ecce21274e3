"""Read fio's JSON and json+, from version 2 on, also from client and server, and with any text around it."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._model.histogram import BINS, Histogram, bin_of, midpoint_ns
from .._common.file_content import TOO_DEEP, check_depth, check_json_fits, is_plainly_shallow
from .._stats.distribution import summary_of
from .jobs import DirectionStats, Job, Latency, Reading, ToolRun, sync_stats

START = re.compile(r'\{\s*"')
OF_FIO = re.compile(r'"(?:fio version|jobs|client_stats|jobname)"')
GLOBAL_OPTIONS = re.compile(r'"global options"\s*:\s*')
BIN_OF_KEY = {str(midpoint_ns(index)): index for index in range(BINS)}
INTERRUPTED = "terminating on signal"
MOST_FALSE_STARTS = 200
DIRECTIONS = ("read", "write", "trim")
AMBIGUOUS = "?"
REPEATED = "\0repeated"
UNKNOWN_ETA = 2**31 - 1  # And above: what fio gives in its first three seconds.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def read_fio_json(text: str) -> Reading:
    reading = Reading()
    around, last = [], None
    if START.search(text):
        check_json_fits(text)
    for before, document in _documents(text, reading):
        around.append(before)
        if document is None:
            continue
        try:
            run = _run(document, reading)
        except MALFORMED as error:
            reading.damage.append(f"a JSON document is not in fio's format ({_cause(error)})")
            continue
        run.interrupted |= INTERRUPTED in before
        if last and _continues(last, run, document):
            run.interrupted |= last.interrupted and INTERRUPTED in "".join(around)
            reading.runs.pop()
        reading.runs.append(last := run)
    if last and INTERRUPTED in around[-1]:  # Standard error, appended.
        last.interrupted = True
    lines = list(dict.fromkeys(line.strip() for line in "\n".join(around).splitlines() if line.strip(" \t[],")))
    if lines and last:
        more = f" (and {len(lines) - 3:,} more lines)" if len(lines) > 3 else ""
        reading.notes.append(f"text outside the JSON: {' | '.join(line[:120] for line in lines[:3])}{more}")
    return reading


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        found[REPEATED] = [key for key, value in pairs if value != found[key]]
    return found


NOTING_REPEATS = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def _documents(text: str, reading: Reading) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """Yield each of fio's documents with the text before it, and at the end the text that is left."""
    decoder = json.JSONDecoder(strict=False)
    position = used = false_starts = 0
    while start := START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except RecursionError as error:
            raise BenchError(TOO_DEEP) from error
        except ValueError as error:
            if (false_starts := false_starts + 1) > MOST_FALSE_STARTS:
                raise BenchError(f"it has over {MOST_FALSE_STARTS} pieces of broken JSON") from error
            stop = getattr(error, "pos", len(text))
            # A document that was cut short may have swallowed the start of the next one.
            following = re.compile(r'\{\s*"fio version"').search(text, start.end())
            position = following.start() if following else len(text)
            if OF_FIO.search(text, start.start(), max(stop, start.end() + 20)):
                line = text.count("\n", 0, min(stop, position)) + 1
                reading.damage.append(f"its JSON is cut short or damaged at line {line}")
                yield text[used : start.start()], None
                used = position
            else:
                position = min(position, max(stop, start.end()))
            continue
        if not is_plainly_shallow(text[start.start() : position]):
            check_depth(value)
        if "global options" in value and (shared := GLOBAL_OPTIONS.search(text, start.start(), position)):
            value["global options"] = NOTING_REPEATS.raw_decode(text, shared.end())[0]
        if value.keys() & {"jobs", "client_stats"}:
            yield text[used : start.start()], value
            used = position
    yield text[used:], None


def _continues(earlier: ToolRun, run: ToolRun, document: dict[str, Any]) -> bool:
    """Tell whether `run` is a later report of the same run as `earlier`, as --status-interval prints them."""
    if [(job.name, job.host, job.options) for job in earlier.jobs] != [(j.name, j.host, j.options) for j in run.jobs]:
        return False
    if not any(stats.latencies for job in earlier.jobs for stats in job.directions.values()) and earlier.interrupted:
        return True  # It was still in its ramp.
    directions = [
        (stats, job.directions.get(direction))
        for old, job in zip(earlier.jobs, run.jobs, strict=True)
        for direction, stats in old.directions.items()
        if stats.latencies
    ]
    if not all(
        now and (now.ios == was.ios or (now.ios > was.ios and now.runtime_s >= was.runtime_s))
        for was, now in directions
    ):
        return False
    if earlier.printed_at is None or run.printed_at is None:  # Without times, only a longer run is a later state.
        return any(now and now.runtime_s > 1.05 * was.runtime_s for was, now in directions)
    elapsed = [entry.get("elapsed") for entry in _entries(document)]
    length_s = max([job.runtime_s for job in run.jobs] + [each - 1 for each in elapsed if isinstance(each, int)])
    return 0 <= run.printed_at - earlier.printed_at < length_s or not directions


def _entries(document: dict[str, Any]) -> list[dict[str, Any]]:
    clients = [entry for entry in document.get("client_stats", []) if entry["jobname"] != "All clients"]
    return [*document.get("jobs", []), *clients]


def _run(document: dict[str, Any], reading: Reading) -> ToolRun:
    entries = _entries(document)
    if not entries:
        raise ValueError("it has no job")
    ports = Counter(host for host, _port in {(entry.get("hostname"), entry.get("port")) for entry in entries})
    jobs = []
    for entry in entries:
        host = entry.get("hostname")
        job = Job(str(entry["jobname"]), int(_number(entry.get("groupid", 0))))
        job.host = "" if not host else f"{host}:{entry.get('port')}" if ports[host] > 1 else str(host)
        try:
            _fill(job, entry, document, reading)
        except MALFORMED as error:
            job.error, job.directions = f"its figures are damaged ({_cause(error)})", {}
        jobs.append(job)
    printed_at = document.get("timestamp_ms", 1000 * _number(document.get("timestamp", 0)))
    return ToolRun(
        jobs,
        str(document.get("fio version", "")),
        _number(printed_at) / 1000 or None,
        interrupted=any(0 < _number(entry.get("eta", 0)) < UNKNOWN_ETA for entry in entries),
    )


def _fill(job: Job, entry: dict[str, Any], document: dict[str, Any], reading: Reading) -> None:
    # Through a server, only the first job gets its options printed. The global ones would pass for all of the others'.
    job.all_options = "job options" in entry or "hostname" not in entry
    job.options = _options(entry, document) if job.all_options else None
    job.is_steady = "steadystate" in entry
    job.cpu_percent = _number(entry.get("usr_cpu", 0)) + _number(entry.get("sys_cpu", 0))
    if entry.get("error"):
        job.error = f"fio reported error {entry['error']}"
    blocks = {name: block for name, block in entry.items() if isinstance(block, dict) and "iops" in block}
    if blocks.keys() & set(DIRECTIONS):
        blocks.pop("mixed", None)  # It repeats them.
    all_known = True
    for name, block in blocks.items():
        if not (block["iops"] or block.get("io_bytes") or block.get("total_ios")):
            continue
        if name in (*DIRECTIONS, "mixed"):
            job.directions["all" if name == "mixed" else name] = _direction_stats(block, job.options or {}, reading)
            if block.get("prios") or "clat_high_prio" in block or "lat_high_prio" in block:
                reading.notes.append("all I/O priorities are counted together, without separate figures")
        else:
            reading.notes.append(f"the unknown direction {name!r} was left out")
            all_known = False
    block = entry.get("sync", {}).get("lat_ns", {})
    if job.directions and block.get("max") and (syncs := _latency(block, _syncs_in(entry), 1)):
        job.syncs = sync_stats(syncs, job.runtime_s)
    if all_known and job.runtime_s >= 0.1 and "job_runtime" in entry:  # The sum over the jobs in this row.
        job.elapsed_s = _number(entry["job_runtime"]) / 1000
        job.members = int(job.elapsed_s / job.runtime_s + 0.1)


def _syncs_in(entry: dict[str, Any]) -> int:
    """For versions that print no N. They count only fsync(), but every sync shows as a depth."""
    ios = sum(_number(entry.get(name, {}).get("total_ios", 0)) for name in DIRECTIONS)
    depths_percent = sum(map(_number, entry.get("iodepth_level", {}).values()))
    return round(_number(entry["sync"].get("total_ios", 0)) or max(ios * (depths_percent / 100 - 1), 1))


def _options(entry: dict[str, Any], document: dict[str, Any]) -> dict[str, str] | None:
    shared = document.get("global options", {})
    if isinstance(shared, list):  # One for each server.
        server = [(name, entry.get(name)) for name in ("hostname", "port")]
        shared = next((each for each in shared if all(each.get(name) == value for name, value in server)), {})
    # Several [global] sections are printed as one, which does not say which jobs each value was for.
    merged = {**shared, **dict.fromkeys(shared.get(REPEATED, ()), AMBIGUOUS), **entry.get("job options", {})}
    return {name: str(value) for name, value in merged.items() if name != REPEATED} or None


def _direction_stats(block: dict[str, Any], options: dict[str, str], reading: Reading) -> DirectionStats:
    suffix, unit_ns = ("_ns", 1) if block.keys() & {"clat_ns", "lat_ns"} else ("", 1000)
    iops, runtime_s = _number(block["iops"]), _number(block.get("runtime", 0)) / 1000
    ios = round(_number(block.get("total_ios", iops * runtime_s)))
    completion, total = dict(block.get(f"clat{suffix}", {})), dict(block.get(f"lat{suffix}", {}))
    if options.get("lat_percentiles", "0") != "0" and "percentile" not in total:
        # Early versions print the total latency's percentiles under the completion latency.
        total = {**{name: completion.pop(name) for name in ("percentile", "bins") if name in completion}, **total}
    if unit_ns > 1 and completion.get("bins"):
        reading.notes.append("fio 2 counts in whole microseconds, so its percentiles are within 1 us or 1.6%")
    kinds = {"completion": _latency(completion, ios, unit_ns), "total": _latency(total, ios, unit_ns)}
    bytes_per_s = block["bw_bytes"] if "bw_bytes" in block else 1024 * _number(block.get("bw", 0))
    return DirectionStats(
        iops, int(_number(bytes_per_s)), ios, runtime_s, {kind: each for kind, each in kinds.items() if each}
    )


def _latency(block: dict[str, Any], ios: int, unit_ns: int) -> Latency | None:
    if not block.get("max") and not block.get("mean"):
        return None
    min_ns, mean_ns, max_ns = (unit_ns * _number(block[name]) for name in ("min", "mean", "max"))
    if min_ns > max_ns:
        raise ValueError("a minimum is above its maximum")
    if block.get("bins"):
        histogram = Histogram.of(_bins(block["bins"], unit_ns), int(min_ns), mean_ns, int(max_ns))
        if histogram.count and histogram.count == block.get("N", histogram.count):  # Else bins were lost.
            return Latency(mean_ns, histogram, None)
    listed = {float(key): _number(value) for key, value in (block.get("percentile") or {}).items()}
    # 0.00 fills the list up, and 100.000000 may be 99.9999999. Zeros stand for percentiles that were not taken.
    figures = {percent: (unit_ns * value,) * 2 for percent, value in listed.items() if 0 < percent < 100 and value}
    count = int(_number(block.get("N", ios)))
    return Latency(mean_ns, None, summary_of(count, int(min_ns), mean_ns, int(max_ns), figures)) if count else None


def _bins(given: dict[str, Any], unit_ns: int) -> dict[int, int]:
    if unit_ns == 1 and given.keys() <= BIN_OF_KEY.keys():  # The usual case, without a loop in Python.
        return dict(zip(map(BIN_OF_KEY.__getitem__, given), given.values(), strict=True))
    by_index = "FIO_IO_U_PLAT_BITS" in given  # Up to fio 2.19.
    if by_index and given["FIO_IO_U_PLAT_BITS"] != 6:
        raise ValueError("its histogram does not have fio's standard bins")
    bins = Counter[int]()
    for key, count in given.items():
        if count and not key.startswith("FIO_"):
            if not isinstance(count, int) or not 0 < count < 2**48 or not key.isdigit():
                raise ValueError(f"{key[:20]!r} is not a histogram bin with a count")
            bins[bin_of(unit_ns * (midpoint_ns(min(int(key), BINS - 1)) if by_index else int(key)))] += count
    return bins


def _number(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 2**64:
        raise ValueError(f"{str(value)[:40]!r} is not a number that fio gives")
    return float(value)


def _cause(error: Exception) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
