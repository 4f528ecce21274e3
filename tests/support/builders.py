"""Small inputs, plans and records for tests."""

from collections import Counter
from dataclasses import replace

from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.smart import parse_health_log
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import blank_drive, list_disks
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import Histogram, bin_of
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.plan import PLAN_FORMAT
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.record import RECORD_FORMAT
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.collection import collect
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import launch
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.inputs import UNSET, Inputs
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.suites import Matrix, read_matrix
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.planning import plan_work
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import Preconditioning

KEEP = 20
SMART = parse_health_log(bytes([0, 55, 1, 100, 10, 3]).ljust(512, b"\0"))  # 38 C, all spare left, 3% used.


def inputs(**variables):
    return Inputs(lambda name: variables.get(name, UNSET))


def matrix(*own, **variables):
    return read_matrix(inputs(**{"fio_matrix_suites": [], "fio_matrix_points": list(own), **variables}))


def points(*own, **variables):
    return matrix(*own, **variables).points


def target(drive, erase=True, erase_signatures=False, state=""):
    consent = {"erase": erase, "erase_signatures": erase_signatures}
    return {"drive": drive, **consent, "in_use": [], "holds": [], "state": state}


def scratch_target(path, size_bytes=8 * 2**20):
    return target({**blank_drive("file", str(path), size_bytes), "model": "scratch file"})


def plan(targets, steps, method="none", repeats=1, **more):
    how = Preconditioning(method) if isinstance(method, str) else method
    return {
        "format": PLAN_FORMAT,
        "run_id": "r1",
        "inputs": {},
        "fio": "fio",
        "paging": None,
        "spdk": None,
        "settle_s": 0,
        "targets": targets,
        "left_out": [],
        **plan_work(targets, how, steps if isinstance(steps, Matrix) else Matrix(steps), repeats),
        "most_drive_writes": 1e6,
        "power_on": "warn",
        "ladder": [],
        "rung": "",
        "settings": [],
        **more,
    }


def histogram(latencies_ns):
    bins = Counter(map(bin_of, latencies_ns))
    result = Histogram.of(bins, min(latencies_ns), 0, max(latencies_ns))
    return replace(result, total_ns=sum(latencies_ns))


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
    step = {"name": point["name"], "kind": "point", "status": "done", "code": "done", "note": ""}
    step["finished"] = "2026-01-02T03:04:05Z"
    return {
        "drive": {**blank_drive("nvme", "/dev/nvme0n1", 2**30), "id": serial, "serial": serial, "model": model},
        "in_use": list(in_use),
        "smart_before": dict(SMART),
        "smart_after": dict(SMART),
        "steps": [{**step, "measurement": measured}],
    }


def record(host, *drives, settings=()):
    return {
        "format": RECORD_FORMAT,
        "host": host,
        "run_id": "r1",
        "system": {},
        "settings": list(settings),
        "left_out": [],
        "drives": list(drives),
    }


def loop_target(loop, **consent):
    return target(next(disk for disk in list_disks(System()) if disk["path"] == loop.path), **consent)


def run(store, the_plan, host="a"):
    launch(System(), store, the_plan, KEEP)
    return collect(store, the_plan["run_id"], host)


def statuses(record, drive=0):
    return {step["name"]: step["status"] for step in record["drives"][drive]["steps"]}
