"""Run folders of many nights, and their history."""

import functools
import json
import random
from datetime import UTC, datetime, timedelta

import jsonschema
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.history_sources import LocalRuns, read_runs
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._history import index
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._history.history import build_history
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.history_files import write_history
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import ONE_POINT, drive, host
from support.paths import REPOSITORY, STORED

FIRST_NIGHT = datetime(2026, 1, 1, 2, tzinfo=UTC)
SCHEMAS = [REPOSITORY / "docs/history.schema.json", *STORED.glob("history-schema-*")]  # Today's, and each release's.


def started(night):
    return (FIRST_NIGHT + timedelta(days=night)).strftime("%Y-%m-%dT%H:%M:%SZ")


def save_night(results, night, records, name=None, **manifest):
    """Without the product's own writing, which waits for the disk after each file."""
    folder = RunFolder(results / (name or f"n{night}"))
    (folder.path / "hosts").mkdir(parents=True)
    own = {"started": started(night), "expected": [each["host"] for each in records], "is_routine": True}
    (folder.path / "run.json").write_text(json.dumps(folder._new_manifest() | own | manifest))
    for each in records:
        (folder.path / folder.file_name("hosts", each["host"])).write_text(json.dumps(each))
    return folder


def save_nights(results, count, hosts=4, slower=lambda _night, _number: 1, edit=None, figures=ONE_POINT):
    """Hosts h0, h1 and so on, with drives S0, S1 and so on. `edit` may change a night's records, or remove some."""
    noise = random.Random(1)
    for night in range(count):
        records = [
            host(f"h{number}", drive(f"S{number}", figures, slower=slower(night, number) * noise.gauss(1, 0.01)))
            for number in range(hosts)
        ]
        for step in (step for each in records for step in each["drives"][0]["steps"]):
            step["finished"] = started(night + 0.1)
        if edit:
            edit(night, records)
        save_night(results, night, records)
    return results


def history_of(results, since=None, show=print):
    output = results / "history"
    output.mkdir(exist_ok=True)
    runs = LocalRuns([str(results)], "sources", output)
    digests = index.digests(output / "index.sqlite", runs.fingerprints, functools.partial(read_runs, runs, show), show)
    write_history(output, build_history(digests, since))
    return read_history(results)


def read_history(results):
    history = json.loads((results / "history/history.json").read_text())
    for path in SCHEMAS:
        jsonschema.Draft202012Validator(json.loads(path.read_text())).validate(history)
    return history


def of_iops(history, *fields):
    return [tuple(each[field] for field in fields) for each in history["changes"] if each["metric"] == "iops"]


def from_night(first, factor, drives=(1,)):
    return lambda night, number: factor if night >= first and number in drives else 1
