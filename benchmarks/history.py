"""history.yml adds one night to a year of them.

Only that night's folder has records of its own. The other folders link to them, and the index has seeded figures for
those, because reading a year of real folders once takes a quarter of an hour.
"""

from __future__ import annotations

import json
import os
import random
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ansible_collections.nvmefleet.bench.plugins.module_utils._backends.run_listing import HISTORY, INDEX, fingerprint
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._history import index
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._history.run_digest import digest_of, packed, unpacked
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from measuring import PLAYBOOK, REPOSITORY, Cost, Line, cost_of

from support.fleets import fleet
from support.histories import save_night, started

NIGHTS, DRIVES, WORSE = 365, 1000, 10


def make_year(results: Path) -> RunFolder:
    """Ten drives get 20% slower along the way, and 2% of the hosts are missing in each run."""
    latest: RunFolder = save_night(results, NIGHTS - 1, fleet(DRIVES, series=True))
    digest, chance = digest_of(latest), random.Random(1)
    (results / HISTORY).mkdir()
    with closing(sqlite3.connect(results / HISTORY / INDEX)) as kept:
        kept.executescript(index.TABLES)
        for night in range(NIGHTS - 1):
            folder = shutil.copytree(latest.path, results / f"n{night}", copy_function=os.link)
            present = [drive for drive in range(DRIVES) if chance.random() > 0.02]
            figures = {}
            for track, column in digest.figures.items():
                noise, logs = 0.2 if "p99" in track.metric else 0.02, unpacked(column, "f")
                better = [0.2 * (drive < WORSE and night < 30 * (drive + 2)) for drive in range(DRIVES)]
                figures[track] = packed([chance.gauss(logs[drive] - better[drive], noise) for drive in present], "f")
            columns = {name: unpacked(column, "d") for name, column in digest.readings.items()}
            own = digest._replace(
                about={**digest.about, "run_id": folder.name, "started": started(night)},
                drives=[digest.drives[drive] for drive in present],
                figures=figures,
                readings={name: packed([values[d] for d in present], "d") for name, values in columns.items()},
            )
            index.store(kept, str(folder), fingerprint(folder), own)
        kept.commit()
    return latest


def measure(folder: Path) -> Iterator[Line]:
    def run(playbook: str, variables: str) -> Cost:
        return cost_of(
            PLAYBOOK, "-i", "localhost,", REPOSITORY / "playbooks" / playbook, "-e", variables, folder=folder
        )

    night, output, pairs = make_year(folder / "results").path.name, folder / "results" / HISTORY, []
    for _turn in range(3):  # Each report writes its manifest anew, so the index lacks that night again.
        pairs.append(
            (run("report.yml", f"nvmefleet_run_id={night}"), run("history.yml", f"fleet_history_since={night}"))
        )
    report, history = sorted(pairs, key=lambda pair: pair[1].wall_s / pair[0].wall_s)[1]
    ratio, page_mb = history.wall_s / report.wall_s, (output / "history.html").stat().st_size / 1e6
    changed = {each["drive"] for each in json.loads((output / "history.json").read_text())["changes"]}
    what = "History of 365 runs, 1,000 drives and 5 points"
    yield Line(
        f"{what}, one more night", f"{history.wall_s:.1f} s, {ratio:.1f} times its report", "3 times", ratio <= 3
    )
    yield Line("The same, memory", f"{history.peak_mb:.0f} MB", "1,000 MB", history.peak_mb <= 1000)
    yield Line("The same, page", f"{page_mb:.1f} MB", "10 MB", page_mb <= 10)
    yield Line("The same, drives that changed", str(len(changed)), str(WORSE), len(changed) == WORSE)
