"""report.html for 1,000 hosts with 50 points: its size, and the time until it can be used."""

from __future__ import annotations

import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._common.cores import in_parallel
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from measuring import Line
from playwright.sync_api import sync_playwright

from support.browsing import NEXT_FRAMES, drawn, launch
from support.fleets import drive, finish, host

HOSTS = 1000
POINTS = 50
VARIANTS = 60  # Of each point. Shaping a histogram for every drive would take minutes.
TURNS = 5
MISSED = [
    {"point": "*", "metric": "iops", "min": "10M"},
    *({"point": "*", "metric": metric, "max": "2us"} for metric in ("mean_ns", "p99_ns", "p99.9_ns")),
]


def make_run(folder: RunFolder, slower: float) -> RunFolder:
    """Each drive has one of the variants at each point, with an IOPS and a mean of its own."""
    noise = random.Random(slower)
    points = {
        f"randread-4k-qd{depth}": (9e4 * depth**0.5, 9 * depth**0.5, 9 * depth**0.5, 20 * depth**0.5, 90 * depth**0.5)
        for depth in range(1, POINTS + 1)
    }

    def variant(seed: int) -> list[dict[str, Any]]:
        own = random.Random(seed * slower)
        how = {"slower": slower * own.lognormvariate(0, 0.05), "tail": own.lognormvariate(0, 0.3), "noise": own}
        return list(drive("", points, runtime_s=60, **how)["steps"])

    variants = list(in_parallel(variant, range(VARIANTS), True))
    folder.begin("", [f"node{number:04}" for number in range(HOSTS)])
    folder.note(measured=True)
    for number in range(HOSTS):
        own = drive(f"PHKS{number:04}", {})
        for place in range(POINTS):
            step = noise.choice(variants)[place]
            side, factor = step["measurement"]["directions"]["read"], noise.lognormvariate(0, 0.01)
            latency = side["latency"] | {"total_ns": round(side["latency"]["total_ns"] / factor)}
            directions = {"read": side | {"iops": side["iops"] * factor, "latency": latency}}
            own["steps"].append(step | {"measurement": step["measurement"] | {"directions": directions}})
        folder.save_record(host(f"node{number:04}", own))
    return folder


def seconds_until_usable(path: Path) -> float:
    """From opening the file until the overview is drawn, and a search has found a drive: the median of some turns."""
    turns = []
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for _turn in range(TURNS):
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            began = time.monotonic()
            page.goto(path.as_uri())
            drawn(page)
            page.evaluate(NEXT_FRAMES)
            page.fill("#search", "PHKS0742")
            page.get_by_role("link", name="PHKS0742").wait_for()
            turns.append(time.monotonic() - began)
            page.close()
    return statistics.median(turns)


def measure(folder: Path) -> Iterator[Line]:
    run, baseline = make_run(RunFolder(folder / "run"), 1.5), make_run(RunFolder(folder / "baseline"), 1)
    cases: dict[str, dict[str, object]] = {
        "1,000 hosts": {},
        "all failing": {"fleet_report_limits": MISSED, "fleet_report_baseline": str(baseline.path)},
    }
    for name, variables in cases.items():
        finish(run, **variables)
        page = run.path / "report.html"
        size_mb, usable_s = page.stat().st_size / 1e6, seconds_until_usable(page)
        yield Line(f"The page, {name}, size", f"{size_mb:.1f} MB", "5 MB", size_mb <= 5)
        yield Line(f"The page, {name}, usable after", f"{usable_s:.1f} s", "2 s", usable_s <= 2)
