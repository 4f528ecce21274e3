"""Made-up runs with much to show on the page."""

from __future__ import annotations

import random
from pathlib import Path

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import MIX_16, P3700, P4800X, READ_1, READ_16, drive, finish, host, store

POINTS = (READ_1, READ_16, MIX_16)
LIMITS = [
    {"point": READ_1, "metric": "mean_ns", "max": "12us", "model": "INTEL SSDPED1K*"},
    {"point": READ_16, "metric": "iops", "min": "560k", "model": "INTEL SSDPED1K*"},
    {"point": READ_1, "metric": "p99.999_ns", "max": "4ms"},
]


def mixed_fleet(is_baseline: bool) -> list[dict[str, object]]:
    """Twelve hosts with two Optane drives and one of flash. Since the baseline, some have become slow or unhealthy."""
    noise, records = random.Random(is_baseline), []
    for number in range(12):
        slower = {} if is_baseline else {(3, "A"): 25, (7, "B"): 1.06, (9, "F"): 1.6}
        drives = []
        for letter, figures in (("A", P4800X), ("B", P4800X), ("F", P3700)):
            own = drive(
                f"PHKS{number:04}{letter}",
                {name: figures[name] for name in POINTS},
                slower=slower.get((number, letter), 1) * noise.lognormvariate(0, 0.005),
                tail=noise.lognormvariate(0, 0.05),
                stalls=1 / 500 if (number, letter, is_baseline) == (5, "B", False) else 0,
                runtime_s=30,
                noise=noise,
            )
            if letter == "F":
                own["drive"].update(model="INTEL SSDPEDMD800G4", firmware="8DV101H0")
            elif number in (5, 10, 11) and letter == "B":
                own["drive"]["firmware"] = "E2010324"
            drives.append(own)
        if number == 3 and not is_baseline:
            drives[0]["drive"]["link"]["width"] = 1.0
        if number == 1 and not is_baseline:
            drives[0]["smart_after"]["media_errors"] = 4
        records.append(host(f"node{number:02}", *drives))
    return records


def mixed_run(root: Path) -> RunFolder:
    """A run of `mixed_fleet` with limits, a baseline, groups by firmware, and two hosts that are missing."""
    store(RunFolder(root / "before"), *mixed_fleet(is_baseline=True))
    lost = {name: {"reason": "unreachable", "absent": True} for name in ("gone+1", "gone2")}
    folder = store(RunFolder(root / "nightly"), *mixed_fleet(is_baseline=False), lost=lost)
    baseline = str(root / "before")
    finish(folder, fleet_report_limits=LIMITS, fleet_report_baseline=baseline, fleet_report_group_by="firmware")
    return folder
