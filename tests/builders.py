"""Small inputs, plans and records for tests."""

from collections import Counter

from ansible_collections.nvmefleet.bench.plugins.module_utils.drives.sysfs import blank_drive
from ansible_collections.nvmefleet.bench.plugins.module_utils.histogram import Histogram, bin_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.inputs import UNSET, Inputs
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.planning import plan_steps
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.points import read_points


def inputs(**variables):
    return Inputs(lambda name: variables.get(name, UNSET))


def points(*own, **variables):
    return read_points(inputs(**{"fio_matrix_suites": [], "fio_matrix_points": list(own), **variables}))


def target(drive, erase=True, erase_signatures=False):
    return {"drive": drive, "erase": erase, "erase_signatures": erase_signatures, "in_use": [], "holds": []}


def scratch_target(path, size_bytes=8 * 2**20):
    return target({**blank_drive("file", str(path), size_bytes), "model": "scratch file"})


def plan(targets, steps, method="none", **more):
    return {
        "format": 1,
        "run_id": "r1",
        "inputs": {},
        "fio": "fio",
        "settle_s": 0,
        "targets": targets,
        "left_out": [],
        "steps": plan_steps(targets, method, steps),
        "settings": [],
        **more,
    }


def histogram(latencies_ns):
    result = Histogram(count=len(latencies_ns), min_ns=min(latencies_ns), max_ns=max(latencies_ns))
    result.total_ns = sum(latencies_ns)
    for latency_ns, count in Counter(latencies_ns).items():
        result.bins[bin_of(latency_ns)] += count
    return result


def drive_record(serial, latencies_ns, model="P4800X", in_use=(), **measurement):
    (point,) = points({"rw": "randread"})
    side = {
        "iops": len(latencies_ns) / 3,
        "bytes_per_s": 4096,
        "latency": histogram(latencies_ns).packed(),
        "series": {},
    }
    measured = {
        "workload": point["workload"],
        "engine": "io_uring",
        "completion": "polled",
        "latency_kind": "total",
        "preconditioned": True,
        "runtime_s": 3,
        "cpus": [1],
        "cpu_limited": False,
        "cpu_percent": 50,
        "interrupts_per_io": 0.0,
        "governor": ["performance", "performance"],
        "directions": {"read": side},
        **measurement,
    }
    step = {"name": point["name"], "kind": "point", "status": "done", "note": "", "finished": "2026-01-02T03:04:05Z"}
    return {
        "drive": {**blank_drive("nvme", "/dev/nvme0n1", 2**30), "id": serial, "serial": serial, "model": model},
        "in_use": list(in_use),
        "smart_before": None,
        "smart_after": None,
        "steps": [{**step, "measurement": measured}],
    }


def record(host, *drives, settings=()):
    return {
        "format": 1,
        "host": host,
        "run_id": "r1",
        "system": {},
        "settings": list(settings),
        "left_out": [],
        "drives": list(drives),
    }
