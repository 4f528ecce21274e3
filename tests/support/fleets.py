"""Made-up fleets, and reports on them and on files."""

import bisect
import functools
import json
import math
import random
from statistics import NormalDist

import jsonschema
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.packing import pack
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import blank_drive
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.histogram import (
    BINS,
    Histogram,
    bin_of,
    midpoint_ns,
)
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.report import build_report
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import read_criteria
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._readers.layout import Layout
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._readers.source_files import expand
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._readers.sources import read_sources
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.report_files import write_report

from support.builders import drive_record, inputs, points, record
from support.paths import REPOSITORY, STORED

READ_1, WRITE_1, READ_16, WRITE_16, MIX_16 = NAMES = (
    "randread-4k-qd1",
    "randwrite-4k-qd1",
    "randread-4k-qd16",
    "randwrite-4k-qd16",
    "randrw70-4k-qd16",
)
WORKLOADS = {step["name"]: step["workload"] for step in points(fio_matrix_suites=["spec"])}
# IOPS, and in microseconds the mean, p50, p99 and p99.999, as AnandTech's review of the P4800X measured them.
P4800X = {
    READ_1: (108_300, 8.9, 9, 10, 37),
    WRITE_1: (94_500, 8.9, 9, 10, 64),
    READ_16: (584_800, 25.5, 25, 41, 81),
    WRITE_16: (556_400, 27.0, 23, 65, 147),
    MIX_16: (505_900, 29.7, 28, 65, 107),
}
P3700 = {
    READ_1: (12_800, 77.9, 76, 96, 2768),
    WRITE_1: (91_900, 9.2, 9, 18, 81),
    READ_16: (167_200, 93.9, 91, 163, 2320),
    WRITE_16: (117_000, 134.8, 43, 1336, 9536),
    MIX_16: (136_300, 115.5, 79, 1672, 5536),
}
SYSTEM = {"kernel": "6.1.0-28-amd64", "cpu_model": "Xeon Gold 6248", "poll_queues": 4, "cmdline": "ro quiet"}
LINK = {"speed_gt_per_s": 8.0, "width": 4.0, "max_speed_gt_per_s": 8.0, "max_width": 4.0}
CORES = [{"cpu": cpu, "node": 0} for cpu in range(8)]
OPTANE = {**blank_drive("nvme", "/dev/nvme0n1", 375 * 10**9), "id": "A", "pci_id": "8086:2701", "link": LINK}
ONE_POINT = {READ_1: P4800X[READ_1]}
TWO_POINTS = {name: P4800X[name] for name in (READ_1, READ_16)}
FLASH_DRIVE = {
    **OPTANE,
    "id": "B",
    "pci_id": "144d:a80a",
    "size_bytes": 960 * 10**9,
    "link": {**LINK, "speed_gt_per_s": 16},
}
NORMAL = NormalDist()


def shaped(count, mean_us, p50_us, p99_us, p99_999_us):
    """A histogram through these percentiles, log-normal between them."""
    knots = [(-6, 0.8 * p50_us), (0, p50_us), (2.326, p99_us), (4.265, p99_999_us), (6.5, 1.6 * p99_999_us)]
    scores, logs = [score for score, _us in knots], sorted(math.log(1000 * us) for _score, us in knots)
    bins, so_far = [0] * BINS, 0
    first, last = (bin_of(int(math.exp(end))) for end in (logs[0], logs[-1]))
    for index in range(first, last + 1):
        edge = math.log((midpoint_ns(index) + midpoint_ns(index + 1)) / 2)
        at = min(max(bisect.bisect(logs, edge), 1), 4)
        score = scores[at - 1] + (scores[at] - scores[at - 1]) * (edge - logs[at - 1]) / (logs[at] - logs[at - 1] or 1)
        upto = count if index == last else max(round(count * NORMAL.cdf(score)), so_far)
        bins[index], so_far = upto - so_far, upto
    used = [index for index, each in enumerate(bins) if each]
    return Histogram.of(dict(enumerate(bins)), midpoint_ns(used[0]), 1000 * mean_us, midpoint_ns(used[-1]))


def drive(serial, figures=P4800X, *, slower=1, tail=1, stalls=0, runtime_s=300, noise=None, **measurement):
    """`stalls` is the share of its I/Os that take 5 ms. With `noise`, it has series too."""
    result = drive_record(serial, [1], model="INTEL SSDPED1K375GA")
    result["drive"].update(firmware="E2010475", link=dict(LINK), numa_node=0, pci_address="0000:3b:00.0")
    (template,) = result["steps"]
    result["steps"] = []
    for name, (iops, mean_us, p50_us, p99_us, top_us) in figures.items():
        workload, directions = WORKLOADS.get(name, WORKLOADS[READ_16]), {}
        for direction, percent in (("read", workload["read_percent"]), ("write", 100 - workload["read_percent"])):
            if not (rate := iops * percent / 100 / slower):
                continue
            body = [slower * each for each in (mean_us, p50_us, p99_us)]
            latencies = shaped(round(rate * runtime_s), *body, top_us * slower * tail)
            if stalls:
                latencies += shaped(round(rate * runtime_s * stalls), 5000, 5000, 5010, 5020)
            seconds = [noise.gauss(1, 0.01) for _second in range(runtime_s)] if noise else []
            series = {
                "iops": pack([round(rate * each) for each in seconds]),
                "mean_ns": pack([round(1000 * body[0] / each) for each in seconds]),
            }
            directions[direction] = {
                "iops": rate,
                "bytes_per_s": round(4096 * rate),
                "latency": latencies.packed(),
                "series": series if noise else {},
            }
        completion = "polled" if workload["depths"] == [1] else "interrupt"
        own = {"workload": workload, "directions": directions, "runtime_s": runtime_s, "completion": completion}
        result["steps"].append({**template, "name": name, "measurement": template["measurement"] | own | measurement})
    return result


def host(name, *drives, **system):
    return {**record(name, *drives), "system": SYSTEM | system}


def fleet(count, seed=1, figures=P4800X, body=0.01, tails=0.05, slower=1, series=False):
    """Healthy hosts with a drive each, log-normal between them."""
    noise = random.Random(seed)
    return [
        host(
            f"node{number:04}",
            drive(
                f"PHKS{number:04}",
                figures,
                slower=slower * noise.lognormvariate(0, body),
                tail=noise.lognormvariate(0, tails),
                noise=noise if series else None,
            ),
        )
        for number in range(count)
    ]


@functools.cache
def _validators():
    """For today's schema, and that of each release. Checking a schema itself takes longer than most tests."""
    texts = {path.read_text() for path in (REPOSITORY / "docs/report.schema.json", *STORED.glob("schema-*"))}
    texts = {text.replace('"trim", "all"]', '"trim", "sync", "all"]') for text in texts}  # A new value is no break.
    kinds = [(jsonschema.validators.validator_for(schema), schema) for schema in map(json.loads, texts)]
    for kind, schema in kinds:
        kind.check_schema(schema)
    return [kind(schema) for kind, schema in kinds]


def check_schema(report):
    for validator in _validators():
        validator.validate(report)
    return report


def finish(folder, host_variables=None, merged=None, **variables):
    """Judge the folder, write every output, and give report.json."""
    hosts = {
        name: inputs(**variables, **(host_variables or {}).get(name, {})) for name in folder.manifest()["expected"]
    }
    folder.note(criteria=read_criteria(inputs(**variables), hosts, {}))
    write_report(folder, build_report(folder, merged or Fleet()), str(folder.path))
    return json.loads(folder.report_file.read_text())


def store(folder, *records, lost=None, max_missing=0):
    folder.begin("call", [*(each["host"] for each in records), *(lost or {})])
    folder.note(measured=True, max_missing=max_missing)
    for each in records:
        folder.save_record(each)
    for name, loss in (lost or {}).items():
        folder.save_loss(name, loss)
    return folder


def report_of(folder, *records, lost=None, max_missing=0, **variables):
    return check_schema(finish(store(folder, *records, lost=lost, max_missing=max_missing), **variables))


def report_on(folder, *sources, layout=None, **variables):
    given = list(map(str, sources))
    merged = read_sources(*expand(given, folder.path), layout and Layout(layout)).store_in(folder, given)
    return check_schema(finish(folder, merged=merged, **variables))


def troubled_fleet(count, figures=P4800X):
    """With a narrow link, a drive that stalls, and one that throttles."""
    records, noise = fleet(count, figures=figures, body=0.008, tails=0.1, series=True), random.Random(2)
    narrow = drive(f"PHKS{count // 3:04}", figures, slower=1.7, noise=noise)
    narrow["drive"]["link"]["width"] = 2.0
    stalling = drive(f"PHKS{count // 2:04}", figures, stalls=1 / 2000, noise=noise)
    stalling["drive"]["firmware"] = "E2010324"
    hot = drive(f"PHKS{count - 1:04}", figures, slower=1.35, tail=2, noise=noise)
    hot["smart_after"].update(temperature_c=71, throttled_s=140)
    for index, each in ((count // 3, narrow), (count // 2, stalling), (count - 1, hot)):
        records[index]["drives"] = [each]
    return records


def as_plain_fio(path, figures):
    """The published figures and nothing else, as fio's JSON without a histogram."""
    jobs = []
    for group, (name, (iops, mean_us, *percentiles_us)) in enumerate(figures.items()):
        rw, depth = name.split("-")[0].removesuffix("70"), "4" if name.endswith("qd16") else "1"
        options = {"rw": rw, "iodepth": depth, "numjobs": depth, "ioengine": "libaio", "rwmixread": "70"}
        listed = dict(zip(("50.000000", "99.000000", "99.999000"), (1000 * us for us in percentiles_us), strict=True))
        latency = {"min": 5000, "max": 20_000_000, "mean": 1000 * mean_us, "percentile": listed}
        side = {"iops": iops, "bw": 4 * iops, "runtime": 180_000, "total_ios": 180 * iops, "lat_ns": latency}
        direction = {"randread": "read", "randwrite": "write", "randrw": "mixed"}[rw]
        jobs.append({"jobname": name, "groupid": group, "error": 0, "job options": options, direction: side})
    path.write_text(json.dumps({"fio version": "fio-3.33", "jobs": jobs}))
    return path


def varied(count, seed, slower=lambda _n: 1, tail=lambda _n: 1, serial="S"):
    noise = random.Random(seed)
    return [
        host(
            f"h{n}",
            drive(
                f"{serial}{n}",
                TWO_POINTS,
                slower=slower(n) * noise.lognormvariate(0, 0.005),
                tail=tail(n) * noise.lognormvariate(0, 0.03),
            ),
        )
        for n in range(count)
    ]
