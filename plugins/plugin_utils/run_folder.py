"""A run's folder on the controller. The report depends on nothing else, apart from its baseline."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TypedDict, cast
from urllib.parse import quote

from ..module_utils import units
from ..module_utils.errors import BenchError
from ..module_utils.files import write_json
from ..module_utils.shapes import RECORD_FORMAT, Record
from .criteria import Criteria, no_criteria
from .inputs import Inputs
from .stored import Time, read_stored

MANIFEST_FORMAT = 1
LONGEST_FILE_NAME = 240
RUN_ID = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9._-]{0,99}")


class Manifest(TypedDict):
    format: int
    run_id: str
    started: Time
    expected: list[str]
    call: str  # Tells the latest ansible-playbook from earlier ones under this run id.
    measured: bool  # Whether that call found anything to do.
    max_missing: int
    not_found: list[str]  # Serials and WWIDs that were selected, and that no host has.
    criteria: Criteria
    sources: list[str]  # What was gathered into this folder. Empty if its run was measured.
    notes: list[str]  # On reading those.
    errors: list[str]  # What of them could not be had.
    is_slice: bool
    is_routine: bool  # Fit to be the next run's baseline: it has points of ours, and is no ladder.


class Loss(TypedDict):
    reason: str
    absent: bool  # Unreachable, or without a drive: what fleet_report_max_missing may forgive.


def choose_run_id(inputs: Inputs, variables: Mapping[str, Any]) -> str:
    job = variables.get("awx_workflow_job_id") or variables.get("awx_job_id")
    default = f"awx-{job}" if job else datetime.now(timezone.utc).strftime("%Y%m%dT%H%M%SZ")
    run_id: str = inputs["nvmefleet_run_id"] or default
    if not RUN_ID.fullmatch(run_id):
        raise BenchError(
            f"nvmefleet_run_id: {run_id!r} must be 1 to 100 letters, digits, '.', '_' and '-', not '.' first."
        )
    return run_id


def folder_of(inputs: Inputs, run_id: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(inputs["nvmefleet_results_dir"])), run_id)


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.report_file = self.path / "report.json"
        self.table_file = self.path / "report.txt"
        self._manifest_file = self.path / "run.json"

    def exists(self) -> bool:
        return os.path.isfile(self._manifest_file)

    def begin(self, call: str, hosts: Iterable[str]) -> None:
        """Hosts that were ever expected stay so. What was lost in an earlier call is tried afresh."""
        earlier = self.manifest() if self.exists() else self._new_manifest()
        if earlier["sources"]:
            raise BenchError(f"{self.path} holds a report on other sources. Choose another nvmefleet_run_id.")
        same_call, expected = earlier["call"] == call, set(hosts)
        for host in () if same_call else expected:
            self.forget_loss(host)
        more = {"expected": sorted(expected.union(earlier["expected"])), "measured": same_call and earlier["measured"]}
        write_json(self._manifest_file, {**earlier, **more, "call": call})

    def check_can_gather(self) -> None:
        if self.exists() and not self.manifest()["sources"]:
            raise BenchError(f"{self.path} holds a measured run, which would be lost. Choose another nvmefleet_run_id.")

    def begin_gathered(self, given: Iterable[str], hosts: list[str], notes: list[str], runs: list[Manifest]) -> None:
        """Replaces what was gathered here before."""
        self.check_can_gather()
        for host in self.manifest()["expected"] if self.exists() else ():
            self._file("hosts", host).unlink(missing_ok=True)
            self.forget_loss(host)
        manifest = self._new_manifest()
        manifest["started"] = min([manifest["started"], *(run["started"] for run in runs)])
        manifest["not_found"] = sorted({name for run in runs for name in run["not_found"]})
        more = {"expected": hosts, "measured": True, "sources": list(given), "notes": notes}
        write_json(self._manifest_file, {**manifest, **more})

    def manifest(self) -> Manifest:
        manifest: Manifest | None = read_stored(self._manifest_file, Manifest, MANIFEST_FORMAT)
        if manifest is None:
            raise BenchError(f"{self.path} is not a run's folder: it has no {self._manifest_file.name}.")
        return manifest

    def note(self, **fields: object) -> None:
        write_json(self._manifest_file, {**self.manifest(), **fields})

    def record(self, host: str) -> Record | None:
        return cast("Record | None", read_stored(self._file("hosts", host), Record, RECORD_FORMAT))

    def has_record(self, host: str) -> bool:
        return self._file("hosts", host).exists()

    def save_record(self, record: Record) -> None:
        write_json(self._file("hosts", record["host"]), record, indent=None)

    def loss(self, host: str) -> Loss | None:
        return cast("Loss | None", read_stored(self._file("lost", host), Loss))

    def save_loss(self, host: str, loss: Loss) -> None:
        write_json(self._file("lost", host), loss)

    def forget_loss(self, host: str) -> None:
        self._file("lost", host).unlink(missing_ok=True)

    @staticmethod
    def file_name(folder: str, host: str) -> str:
        name = quote(host, safe="", errors="replace")
        if len(name) > LONGEST_FILE_NAME:
            name = f"{name[: LONGEST_FILE_NAME - 20]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
        return f"{folder}/{name}.json"

    def _file(self, folder: str, host: str) -> Path:
        return self.path / self.file_name(folder, host)

    def _new_manifest(self) -> Manifest:
        return {
            "format": MANIFEST_FORMAT,
            "run_id": self.path.name,
            "started": Time(units.now()),
            "expected": [],
            "call": "",
            "measured": False,
            "max_missing": 0,
            "not_found": [],
            "criteria": no_criteria(),
            "sources": [],
            "notes": [],
            "errors": [],
            "is_slice": False,
            "is_routine": False,
        }
