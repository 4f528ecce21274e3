"""Where a history's runs are: in folders on the controller, or on the archive host."""

from __future__ import annotations

import glob
import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...module_utils._backends.run_archive import replace_files, unzip_folders, zip_folders
from ...module_utils._backends.run_listing import INDEX, fingerprint, run_folders
from ...module_utils._common.errors import BenchError
from .._common.cores import PROGRESS_EVERY_S, Show, in_parallel
from .._history.run_digest import Digest, digest_of
from .._results.run_folder import RunFolder
from .archive_host import ArchiveHost

MANY_RUNS = 20


class LocalRuns:
    def __init__(self, sources: Iterable[str], variable: str, output: Path) -> None:
        self.kept_at = str(output)
        folders: dict[str, Path] = {}
        for source in sources:
            path = os.path.abspath(os.path.expanduser(source))
            matches = [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))
            found = [folder for match in matches if os.path.isdir(match) for folder in run_folders(Path(match))]
            if not found:
                raise BenchError(
                    f"{variable}: there is no run folder in {path}. "
                    "report.yml makes one of other tools' files; run it once for each night's files."
                )
            folders |= {os.path.realpath(folder): folder for folder in found}
        paths = list(folders.values())
        self.fingerprints = dict(
            zip(map(str, paths), in_parallel(fingerprint, paths, len(paths) > MANY_RUNS), strict=True)
        )

    def digest(self, folder: str) -> Digest:
        return digest_of(RunFolder(folder))

    def keep(self) -> None:
        """The history's files are where they belong already."""


class ArchivedRuns:
    """The index is kept on the archive host too, because a job of AWX begins with no files."""

    def __init__(self, archive: ArchiveHost, output: Path) -> None:
        self._archive, self._output = archive, output
        with tempfile.TemporaryDirectory() as scratch:
            runs = archive.fetch(Path(scratch, "index.zip"), do="list")["runs"]
            if not runs:
                raise BenchError(f"There is no run folder in {archive.place('')}.")
            replace_files(Path(scratch, "index.zip"), output)
        self._names = {archive.place(name): name for name in runs}
        self.fingerprints = {archive.place(name): state for name, state in runs.items()}
        self.kept_at = archive.place(output.name)

    def digest(self, folder: str) -> Digest:
        with tempfile.TemporaryDirectory() as scratch:
            self._archive.fetch(Path(scratch, "run.zip"), do="fetch", folders=[self._names[folder]])
            unzip_folders(Path(scratch, "run.zip"), Path(scratch, "runs"))
            copy = Path(scratch, "runs", Path(self._names[folder]).name)
            digest = digest_of(RunFolder(copy))
        digest.about["damage"] = [text.replace(str(copy), folder) for text in digest.about["damage"]]
        return digest

    def keep(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            zip_folders([self._output], ("history.*", INDEX), Path(scratch, "history.zip"))
            self._archive.send(Path(scratch, "history.zip"), do="store_history")


def read_runs(runs: LocalRuns | ArchivedRuns, show: Show, folders: list[str]) -> Iterator[tuple[str, Digest]]:
    shown_at = time.monotonic()
    for number, folder in enumerate(folders):
        if time.monotonic() - shown_at >= PROGRESS_EVERY_S:
            shown_at = time.monotonic()
            show(f"Read {number:,} of the {len(folders):,} runs that were not yet in the index")
        yield folder, runs.digest(folder)
