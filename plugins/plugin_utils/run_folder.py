"""A run's folder on the controller. The report depends on nothing else."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TypedDict, cast
from urllib.parse import quote

from ..module_utils import units
from ..module_utils.errors import BenchError
from ..module_utils.files import read_json, write_json
from ..module_utils.shapes import RECORD_FORMAT, Record
from .inputs import Inputs

MANIFEST_FORMAT = 1
RUN_ID = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9._-]{0,99}")


class Manifest(TypedDict):
    format: int
    run_id: str
    started: str
    expected: list[str]
    call: str  # Tells the latest ansible-playbook from earlier ones under this run id.
    measured: bool  # Whether that call found anything to do.
    max_missing: int
    not_found: list[str]  # Serials and WWIDs that were selected, and that no host has.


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
        self._manifest_file = self.path / "run.json"

    def begin(self, call: str, hosts: Iterable[str], max_missing: int) -> None:
        """Hosts that were ever expected stay so. What was lost in an earlier call is tried afresh."""
        earlier = cast("Manifest | None", read_json(self._manifest_file, MANIFEST_FORMAT))
        same_call = bool(earlier and earlier["call"] == call)
        expected = set(hosts)
        for host in () if same_call else expected:
            self.forget_loss(host)
        manifest: Manifest = {
            "format": MANIFEST_FORMAT,
            "run_id": self.path.name,
            "started": earlier["started"] if earlier else units.now(),
            "expected": sorted(expected.union(earlier["expected"] if earlier else [])),
            "call": call,
            "measured": bool(earlier and same_call and earlier["measured"]),
            "max_missing": max_missing,
            "not_found": earlier["not_found"] if earlier else [],
        }
        write_json(self._manifest_file, manifest)

    def manifest(self) -> Manifest:
        manifest = read_json(self._manifest_file, MANIFEST_FORMAT)
        if manifest is None:
            raise BenchError(f"{self._manifest_file} is gone.")
        return cast(Manifest, manifest)

    def note_measuring(self) -> None:
        write_json(self._manifest_file, {**self.manifest(), "measured": True})

    def note_not_found(self, names: list[str]) -> None:
        write_json(self._manifest_file, {**self.manifest(), "not_found": names})

    def record(self, host: str) -> Record | None:
        return cast("Record | None", read_json(self._file("hosts", host), RECORD_FORMAT))

    def has_record(self, host: str) -> bool:
        return self._file("hosts", host).exists()

    def save_record(self, record: Record) -> None:
        write_json(self._file("hosts", record["host"]), record)

    def loss(self, host: str) -> Loss | None:
        return cast("Loss | None", read_json(self._file("lost", host)))

    def save_loss(self, host: str, loss: Loss) -> None:
        write_json(self._file("lost", host), loss)

    def forget_loss(self, host: str) -> None:
        self._file("lost", host).unlink(missing_ok=True)

    def _file(self, folder: str, host: str) -> Path:
        return self.path / folder / f"{quote(host, safe='')}.json"
