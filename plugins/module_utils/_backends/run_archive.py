"""Run folders on the archive host, and the zip files in which they travel."""

from __future__ import annotations

import tempfile
import zipfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Iterable

from .._common.errors import BenchError
from .._common.files import copy, read_json

RECORDS = ("run.json", "hosts/*.json", "lost/*.json")
EVERYTHING = ("*.*", "hosts/*.json", "lost/*.json", "drives/*.html")


def zip_folders(folders: list[Path], patterns: tuple[str, ...], into: Path) -> None:
    with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED) as bundle:
        for folder in folders:
            for path in (path for pattern in patterns for path in folder.glob(pattern) if path.is_file()):
                bundle.write(path, str(path.relative_to(folder.parent)))


def unzip_folders(source: Path, into: Path, in_workflow: bool = False) -> list[Path]:
    """Unpack run folders, each whole or not at all.

    One that is there already is set aside, unless the new one has all of it.
    """
    into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into, prefix=".nvmefleet-") as scratch:
        new, replaced = Path(scratch, "new"), Path(scratch, "replaced")
        replaced.mkdir()
        try:
            with zipfile.ZipFile(source) as bundle:
                bundle.extractall(new)
        except zipfile.BadZipFile as error:
            raise BenchError(f"the copy arrived damaged: {error}") from error
        folders = sorted(new.glob("*"))
        for folder in folders:
            place = into / folder.name
            if in_workflow and _hosts(place) and _hosts(place).isdisjoint(_hosts(folder)):
                _keep_beside(folder, place)
            if place.exists():
                same = _manifest(place) and _manifest(place) == _manifest(folder) and _names(place) <= _names(folder)
                aside = (into / f"{folder.name}.earlier-{number}" for number in count(1))
                place.rename(replaced / folder.name if same else next(path for path in aside if not path.exists()))
            folder.rename(place)
    return [into / folder.name for folder in folders]


def replace_files(source: Path, into: Path) -> None:
    """Unpack one folder's files into another. Each replaces the file of its name, whole or not at all."""
    with tempfile.TemporaryDirectory() as scratch:
        for path in (path for folder in unzip_folders(source, Path(scratch)) for path in folder.iterdir()):
            copy(path, into / path.name, 0o644)


def _keep_beside(folder: Path, place: Path) -> None:
    """Store a folder under another name, and raise.

    The jobs of a workflow share a run id, so with different hosts each has judged only a part of the fleet.
    """
    names = (place.with_name(f"{place.name}.part-{number}") for number in count(2))
    beside = next(path for path in names if not path.exists())
    folder.rename(beside)
    raise BenchError(
        f"Another job of this workflow has already archived other hosts as {place}, "
        f"so no job has judged the whole fleet. This job's hosts are in {beside.name}. "
        "If the job is sliced, run awx_setup.yml with awx_setup_slices, or set fleet_report_slices. "
        "Otherwise give each job an archive folder of its own."
    )


def previous_run(
    archive: Path, run_id: str, started: str, hosts: int, names: Iterable[str] = (), is_retry: bool = False
) -> Path | None:
    """Find the latest earlier run that is like this one.

    Slices, and copies set aside, are not named after their run, and so are never taken.
    Two kinds are taken only if there is no other. A run that found some of `names` worse would let a retry on those
    hosts pass. A run whose limit left some of them out, as such a retry does, knows too little.
    """
    asked_for = set(names)

    def fitness(manifest: dict[str, Any]) -> tuple[bool, bool, str]:
        hides_a_fault = is_retry and not asked_for.isdisjoint(manifest.get("worse_hosts", ()))
        return not hides_a_fault, asked_for.isdisjoint(manifest.get("excluded", ())), str(manifest.get("started"))

    runs = [
        (fitness(manifest), folder)
        for folder in archive.glob("*")
        for manifest in [_manifest(folder)]
        if manifest.get("run_id") == folder.name != run_id
        and manifest.get("is_routine")
        and str(manifest.get("started")) <= started
        and 2 * len(list(folder.glob("hosts/*.json"))) >= hosts
    ]
    return max(runs)[1] if runs else None


def _hosts(folder: Path) -> set[str]:
    return set(_manifest(folder).get("expected", ()))


def _names(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*")}


def _manifest(folder: Path) -> dict[str, Any]:
    with suppress(BenchError, OSError, TypeError, ValueError):
        return dict(read_json(folder / "run.json"))
    return {}
