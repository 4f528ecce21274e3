"""report.yml on many files and many records, made from real ones by changing every count."""

from __future__ import annotations

import json
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from ansible_collections.nvmefleet.bench.plugins.module_utils._common.packing import pack
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from measuring import PLAYBOOK, REPOSITORY, Cost, Line, cost_of

POINTS = 50
SERIES_S = 60
LOADS = "import json, pathlib\nfor path in pathlib.Path('files').iterdir(): json.loads(path.read_bytes())"


def make_files(folder: Path, count: int) -> None:
    jobs = [
        word for depth in range(1, POINTS + 1) for word in (f"--name=d{depth}", f"--iodepth={depth}", "--stonewall")
    ]
    common = ["--size=64M", "--direct=1", "--ioengine=libaio", "--rw=randread", "--time_based=1", "--runtime=500ms"]
    command = ["fio", "--output-format=json+", f"--filename={folder}/scratch", *common, *jobs]
    document, noise = json.loads(subprocess.run(command, check=True, capture_output=True).stdout), random.Random(1)
    real = [dict(job["read"]["clat_ns"]["bins"]) for job in document["jobs"]]
    (folder / "files").mkdir()
    for number in range(count):
        document["timestamp_ms"] += 1
        for job, bins in zip(document["jobs"], real, strict=True):
            latency = job["read"]["clat_ns"]
            latency["bins"] = {key: int(each * 100 * (0.9 + 0.2 * noise.random())) for key, each in bins.items()}
            latency["N"] = job["read"]["total_ios"] = sum(latency["bins"].values())
        # About as much white space as fio writes, without Python's slow encoder.
        (folder / f"files/host{number}.json").write_text(json.dumps(document, separators=(",\n" + " " * 12, " : ")))


def make_records(gathered: RunFolder, folder: RunFolder, count: int) -> None:
    noise, hosts = random.Random(1), gathered.manifest()["expected"]
    series = [pack([round(noise.gauss(10**5, 1000)) for _second in range(SERIES_S)]) for _each in range(100)]
    folder.begin("", [f"node{number}" for number in range(count)])
    for first, host in enumerate(hosts[:count]):
        record = gathered.record(host)
        assert record
        for step in record["drives"][0]["steps"]:
            assert step["measurement"]
            step["measurement"]["directions"]["read"]["series"] = {
                "iops": noise.choice(series),
                "mean_ns": noise.choice(series),
            }
        for number in range(first, count, len(hosts)):
            folder.save_record({**record, "host": f"node{number}"})


def report_on(folder: Path, source: str, run_id: str) -> Cost:
    variables = f"fleet_report_sources={source} nvmefleet_run_id={run_id}"
    return cost_of(PLAYBOOK, "-i", "localhost,", REPOSITORY / "playbooks/report.yml", "-e", variables, folder=folder)


def measure(folder: Path) -> Iterator[Line]:
    make_files(folder, 1000)
    pairs = [
        (report_on(folder, "files", "files"), cost_of(sys.executable, "-c", LOADS, folder=folder)) for _turn in range(3)
    ]
    ours, loads = sorted(pairs, key=lambda pair: pair[0].wall_s / pair[1].wall_s)[1]
    ratio = ours.wall_s / loads.wall_s
    found = f"{ours.wall_s:.1f} s, {ratio:.2f} times json.loads, on {os.cpu_count()} cores"
    yield Line("1,000 json+ files, time", found, "3.5 times", ratio <= 3.5)
    yield Line("1,000 json+ files, memory", f"{ours.peak_mb:.0f} MB", "400 MB", ours.peak_mb <= 400)
    shutil.rmtree(folder / "files")
    few, many = folder / "few", folder / "many"
    for own, count in ((few, 1000), (many, 10_000)):
        make_records(RunFolder(folder / "results/files"), RunFolder(own / "run"), count)
    # At the same time, because a shared machine's speed drifts by more than the target allows.
    with ThreadPoolExecutor() as pool:
        large, small_s = pool.submit(report_on, many, "run", "records"), list[float]()
        while not (small_s and large.done()):
            small_s.append(report_on(few, "run", f"records{len(small_s)}").cpu_s)
    cost = large.result()
    ratio = cost.cpu_s / mean(small_s)
    yield Line("10,000 records, CPU", f"{cost.cpu_s:.0f} s, {ratio:.1f} times 1,000", "11 times", ratio <= 11)
    yield Line("10,000 records, memory", f"{cost.peak_mb:.0f} MB", "1,000 MB", cost.peak_mb <= 1000)
