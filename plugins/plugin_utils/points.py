"""Points: from fio's words, through an allow-list, to steps with their names."""

from __future__ import annotations

import re
from typing import Any

from ..module_utils.errors import BenchError
from ..module_utils.run.trial import POLLING_ENGINES, SYNCHRONOUS_ENGINES
from ..module_utils.shapes import Step, Workload
from .inputs import Inputs, as_bool, as_bytes, as_int, as_seconds, suggestion
from .suites import SUITES, Suite

OPTIONS = (
    *("name", "rw", "bs", "iodepth", "numjobs", "rwmixread"),
    *("ioengine", "hipri", "rate", "rate_iops", "runtime", "ramp_time"),
)
ENGINES = ("libaio", "io_uring", *SYNCHRONOUS_ENGINES)
READ_PERCENT = {"read": 100, "randread": 100, "write": 0, "randwrite": 0, "rw": 50, "readwrite": 50, "randrw": 50}
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")
OWN_RUNTIME_S = 60
SHORTEST_S = 0.1
LARGEST_BLOCK_BYTES = 64 * 2**20


def read_points(inputs: Inputs) -> list[Step]:
    """The suites' points and then the user's. One that comes twice runs once, for the longer time."""
    sources = {}
    for name in inputs["fio_matrix_suites"]:
        if not isinstance(name, str) or name not in SUITES:
            raise BenchError(f"fio_matrix_suites: {name!r} is unknown. {suggestion(name, SUITES)}")
        sources[name] = SUITES[name]
    sources["fio_matrix_points"] = Suite(inputs["fio_matrix_points"], OWN_RUNTIME_S)
    runtime, ramp = inputs["fio_matrix_runtime"], inputs["fio_matrix_ramp"]
    steps: dict[str, Step] = {}
    for source, suite in sources.items():
        for index, point in enumerate(suite.points):
            step = _step(point, suite, f"{source}[{index}]")
            if runtime is not None:
                step["runtime_s"] = as_seconds(runtime, "fio_matrix_runtime", SHORTEST_S)
            if ramp is not None:
                step["ramp_s"] = as_seconds(ramp, "fio_matrix_ramp")
            first = steps.setdefault(step["name"], step)
            if first["workload"] != step["workload"]:
                raise BenchError(f"{source}[{index}]: another workload is already named {step['name']}.")
            first["runtime_s"] = max(first["runtime_s"], step["runtime_s"])
            first["ramp_s"] = max(first["ramp_s"], step["ramp_s"])
    return list(steps.values())


def _step(point: object, suite: Suite, where: str) -> Step:
    if not isinstance(point, dict):
        raise BenchError(f"{where}: {point!r} is not a point, such as {{rw: randread, bs: 4k, iodepth: 8}}.")
    for key in sorted(point.keys() - set(OPTIONS)):
        raise BenchError(f"{where}: {key} is not an option that a point may have. {suggestion(key, OPTIONS)}")
    workload = _workload(point, where)
    name = str(point.get("name", point_name(workload)))
    if not NAME.fullmatch(name):
        raise BenchError(f"{where}.name: {name!r} must be at most 80 letters, digits, '.', '_' and '-'.")
    return {
        "name": name,
        "kind": "point",
        "drives": [],
        "workload": workload,
        "ramp_s": as_seconds(point.get("ramp_time", suite.ramp_s), f"{where}.ramp_time"),
        "runtime_s": as_seconds(point.get("runtime", suite.runtime_s), f"{where}.runtime", SHORTEST_S),
    }


def _workload(point: dict[str, Any], where: str) -> Workload:
    rw, read_percent = _pattern(point, where)
    bs_bytes = as_bytes(point.get("bs", "4k"), f"{where}.bs")
    if bs_bytes % 512 or bs_bytes > LARGEST_BLOCK_BYTES:
        raise BenchError(f"{where}.bs: {point['bs']!r} must be a multiple of 512 bytes, and at most 64M.")
    depth = as_int(point.get("iodepth", 1), f"{where}.iodepth", 1, 4096)
    depths = [depth] * as_int(point.get("numjobs", 1), f"{where}.numjobs", 1, 256)
    engine = point.get("ioengine")
    if engine is not None and engine not in ENGINES:
        raise BenchError(f"{where}.ioengine: {engine!r} is not allowed. {suggestion(engine, ENGINES)}")
    if engine in SYNCHRONOUS_ENGINES and depth > 1:
        raise BenchError(f"{where}: {engine} does one I/O at a time, so iodepth {depth} would be untrue. Use numjobs.")
    poll = as_bool(point.get("hipri", _polls_by_default(engine, depths)), f"{where}.hipri")
    if poll and engine not in (None, *POLLING_ENGINES):
        raise BenchError(f"{where}: {engine} cannot poll. With hipri, use {' or '.join(POLLING_ENGINES)}.")
    if 0 < read_percent < 100 and point.keys() & {"rate", "rate_iops"}:
        raise BenchError(f"{where}: fio holds reads and writes to a rate separately, so the mix would not be as named.")
    return {
        "rw": rw,
        "bs_bytes": bs_bytes,
        "depths": depths,
        "read_percent": read_percent,
        "engine": engine,
        "poll": poll,
        "rate_bytes_per_s": as_bytes(point["rate"], f"{where}.rate") if "rate" in point else None,
        "rate_iops": as_int(point["rate_iops"], f"{where}.rate_iops", 1, 10**8) if "rate_iops" in point else None,
    }


def _pattern(point: dict[str, Any], where: str) -> tuple[str, int]:
    rw = point.get("rw")
    if not isinstance(rw, str) or rw not in READ_PERCENT:
        problem = f"{rw!r} is unknown" if "rw" in point else "every point needs one"
        raise BenchError(f"{where}.rw: {problem}. {suggestion(rw, READ_PERCENT)}")
    if "rwmixread" in point and READ_PERCENT[rw] != 50:
        raise BenchError(f"{where}: rwmixread has no effect on {rw}. Use rw or randrw.")
    read_percent = as_int(point.get("rwmixread", READ_PERCENT[rw]), f"{where}.rwmixread", 0, 100)
    # A mix that is all reads is a read: it needs no consent, and shares the read's name.
    return "rand" * rw.startswith("rand") + {100: "read", 0: "write"}.get(read_percent, "rw"), read_percent


def _polls_by_default(engine: str | None, depths: list[int]) -> bool:
    return engine is None and depths == [1]


def _short(size_bytes: int) -> str:
    power = max(power for power in range(4) if size_bytes % 1024**power == 0)
    return f"{size_bytes // 1024**power}{' kmg'[power].strip()}"


def point_name(workload: Workload) -> str:
    depth, jobs = sum(workload["depths"]), len(workload["depths"])
    mix = workload["read_percent"] if workload["rw"].endswith("rw") else ""
    own_mode = workload["poll"] != _polls_by_default(workload["engine"], workload["depths"])
    parts = [
        f"{workload['rw']}{mix}-{_short(workload['bs_bytes'])}-qd{depth}",
        jobs != min(depth, 4) and f"j{jobs}",
        workload["engine"],
        own_mode and ("hipri" if workload["poll"] else "nohipri"),
        workload["rate_bytes_per_s"] and f"rate{_short(workload['rate_bytes_per_s'])}",
        workload["rate_iops"] and f"iops{workload['rate_iops']}",
    ]
    return "-".join(str(part) for part in parts if part)
