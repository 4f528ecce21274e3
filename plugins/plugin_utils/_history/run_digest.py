"""Reduce a run to what its history needs: a few figures for each drive, and the facts that may explain a change."""

from __future__ import annotations

import json
import math
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.metrics import Metric
from ...module_utils._model.setting_state import ACTIVE
from .._analysis.drive_facts import facts_of
from .._analysis.fleet import Fleet, HostSummary, Pool
from .._analysis.health import OCP_ERRORS, health_figures
from .._analysis.report_format import DriveSummary
from .._plan.preconditioning import method_in
from .._results.run_folder import Manifest, RunFolder
from .._stats.figures import worsening

# The figures that are followed, each with the least factor that is worth reporting.
FOLLOWED: dict[Metric, float] = {"iops": 1.05, "p50_ns": 1.05, "p99_ns": 1.2, "p99.99_ns": 1.2}
ERROR_COUNTERS = {"media_errors": "media errors", **OCP_ERRORS}
READINGS = ("temperature_c", "used_percent", "bytes_written", *ERROR_COUNTERS)


class Track(NamedTuple):
    """One figure of one point, as measured in one way. Only the values of one track are compared."""

    point: str
    metric: Metric
    model: str
    engine: str
    completion: str
    preconditioning: str
    latency_kind: str
    workload: int  # A checksum, since a point's name may come to stand for other work.


class Sighting(NamedTuple):
    """A drive in one run."""

    host: str
    drive: str
    model: str
    has_serial: bool  # Or a WWID. Without, it cannot be recognised on another host.
    slot: str
    facts: int  # Its place in the run's list of facts.
    stamp: int  # The same wherever this measurement has been copied to.


class Facts(TypedDict):
    settings: dict[str, str]
    tuning: dict[str, str]
    cmdline: str


class About(TypedDict):
    run_id: str
    started: str
    is_gathered: bool
    is_accepting: bool
    damage: list[str]
    facts: list[Facts]  # Most drives share theirs.


class Digest(NamedTuple):
    """A column is a compressed array in the order of `drives`. It has NaN for what a drive lacks.

    A figure is stored as the search for changes takes it: its logarithm, with the sign that makes up worse.
    """

    about: About
    drives: list[Sighting]
    figures: dict[Track, bytes]
    readings: dict[str, bytes]


def packed(values: list[float], kind: str) -> bytes:
    return zlib.compress(array(kind, values).tobytes(), 1)


def unpacked(column: bytes, kind: str) -> list[float]:
    return array(kind, zlib.decompress(column)).tolist()  # type: ignore[return-value]


def digest_of(folder: RunFolder) -> Digest:
    """What cannot be read is named in the digest's damage. A slice is left to the run that merges the slices."""
    about = About(run_id=folder.path.name, started="", is_gathered=False, is_accepting=False, damage=[], facts=[])
    try:
        manifest = folder.manifest()
    except (BenchError, OSError) as error:
        return Digest({**about, "damage": [describe(error)]}, [], {}, {})
    fleet = Fleet()
    losses = fleet.load_all(folder, [] if manifest["is_slice"] else manifest["expected"])
    drives = [drive for drive in fleet.drives() if drive["kind"] != "memory"]
    about.update(
        {
            "run_id": manifest["run_id"],
            "started": _started(manifest, drives),
            "is_gathered": bool(manifest["sources"]),
            "is_accepting": manifest["criteria"]["accepting"],
            "damage": [
                *(f"{host}: {why}" for host, why in fleet.unreadable.items()),
                *_records_lost(folder, manifest, fleet, set(losses)),
            ],
        }
    )
    figures = _figures(fleet, drives)
    facts: dict[str, int] = {}
    sightings = [
        Sighting(
            drive["host"],
            drive["id"],
            drive["model"],
            bool(drive["serial"] or drive["wwid"]) and drive["id"] != drive["path"],
            drive["pci_address"] or drive["path"],
            facts.setdefault(json.dumps(_facts(drive, fleet.hosts[drive["host"]])), len(facts)),
            _checksum(_finished(drive), drive["kind"] == "foreign" and [own[place] for own in figures.values()]),
        )
        for place, drive in enumerate(drives)
    ]
    about["facts"] = list(map(json.loads, facts))
    logs = list(map(health_figures, drives))
    readings = {
        name: [log.get(name, math.nan) for log in logs] for name in READINGS if any(name in log for log in logs)
    }
    return Digest(
        about,
        sightings,
        {track: packed(values, "f") for track, values in figures.items()},
        {name: packed(values, "d") for name, values in readings.items()},
    )


def _records_lost(folder: RunFolder, manifest: Manifest, fleet: Fleet, dropped_out: set[str]) -> Iterator[str]:
    """A run that is still going on may well lack records. It is marked as routine only by its report."""
    if manifest["is_routine"] and not manifest["is_slice"]:
        for host in (host for host in manifest["expected"] if host not in fleet.hosts and host not in dropped_out):
            yield f"{folder.path} has no record of {host}"


def _started(manifest: Manifest, drives: list[DriveSummary]) -> str:
    """A gathered folder may be much younger than what it holds."""
    finished = filter(None, map(_finished, drives if manifest["sources"] else ()))
    return min([manifest["started"], *finished])


def _finished(drive: DriveSummary) -> str:
    return max((step["finished"] or "" for step in drive["steps"]), default="")


def _checksum(*parts: object) -> int:
    return zlib.crc32(json.dumps(parts, sort_keys=True).encode())


def _facts(drive: DriveSummary, host: HostSummary) -> Facts:
    facts = facts_of(drive, host.system)
    tuning = {each["name"]: each["wanted"] for each in host.settings if each["state"] == ACTIVE}
    return {"settings": facts.settings, "tuning": tuning, "cmdline": facts.cmdline}


def _figures(fleet: Fleet, drives: list[DriveSummary]) -> dict[Track, list[float]]:
    """A ladder changes the settings on purpose, and a drive in use has other work, so their figures are left out."""
    places = {(drive["host"], drive["id"]): place for place, drive in enumerate(drives)}
    methods = [method_in((step["name"] for step in drive["steps"]), drive) for drive in drives]
    figures: dict[Track, list[float]] = defaultdict(lambda: [math.nan] * len(drives))
    for pool in (pool for pool in fleet.pools() if not (pool.in_use or pool.rung or pool.pages)):
        key, work = pool.key, _checksum(pool.workload)
        for result in pool.results:
            place = places[result.host, result.drive]
            how = key.model, key.engine, key.completion, _preconditioning(pool, methods[place]), key.latency_kind, work
            for metric in (each for each in FOLLOWED if pool.whole or each != "iops"):  # A mix has one rate.
                if value := result.figures.dependable(metric):
                    figures[Track(_title(pool), metric, *how)][place] = worsening(metric) * math.log(value)
    return figures


def _title(pool: Pool) -> str:
    """A foreign point's full name depends on which other files were gathered with it."""
    return pool.title.replace(pool.key.name, pool.plain_name or pool.key.name, 1)


def _preconditioning(pool: Pool, method: str) -> str:
    return "unknown" if pool.foreign else method if pool.key.preconditioned else "none"
