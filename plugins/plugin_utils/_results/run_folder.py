"""A run's folder on the controller. The report depends on nothing else, apart from its baseline."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, Literal, TypedDict, cast
from urllib.parse import quote

from ...module_utils._common import units
from ...module_utils._common.errors import BenchError
from ...module_utils._common.files import write_json
from ...module_utils._model.record import RECORD_FORMAT, Record
from .._config.criteria import Criteria, no_criteria
from .._config.inputs import Inputs
from .migrations import upgrade_loss, upgrade_manifest, upgrade_record
from .stored_json import Time, read_stored

MANIFEST_FORMAT = 2
LONGEST_FILE_NAME = 240
RUN_ID = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9._-]{0,99}")


FailOn = Literal["fail", "incomplete"]
LossCode = Literal["unreachable", "no_drive", "failed", "unreadable"]
ABSENT = ("unreachable", "no_drive")  # What fleet_report_max_missing may forgive.


class ExpectedWork(TypedDict):
    """What one drive is to do."""

    steps: dict[str, int]  # How often each runs. Those that a search may drop are left out.
    own_points: list[str]  # Those that the user wrote, and that may therefore not be unsupported.


class Planned(ExpectedWork):
    drives: dict[str, list[str]]  # For each host, those that have this work.


class Manifest(TypedDict):
    format: int
    run_id: str
    started: Time
    expected: list[str]
    planned: list[Planned]  # Lacks the hosts that never had a plan, and those whose run is of format 1.
    excluded: list[str]  # The inventory's hosts that were not asked for, as by -l.
    is_partial: bool  # Whether some of the fleet is among those, or in another slice.
    call: str  # Tells the latest ansible-playbook from earlier ones under this run id.
    measured: bool  # Whether that call found anything to do.
    max_missing: int
    fail_on: FailOn
    not_found: dict[str, list[str]]  # Serials and WWIDs that no host has, each with the hosts that name it.
    unselected: list[str]  # Those that a host has, and does not measure. Another slice may have missed them.
    from_extra_vars: list[str]  # The criteria that -e gave, which the inventory does not replace.
    worse_hosts: list[str]  # Than in the baseline.
    criteria: Criteria
    sources: list[str]  # What was gathered into this folder. Empty if its run was measured.
    notes: list[str]  # On reading those.
    errors: list[str]  # What went wrong with the job and not with a host, such as a slice that is lost.
    is_slice: bool
    is_routine: bool  # Fit to be the next run's baseline: it has points of ours, and is no ladder.


class Loss(TypedDict):
    reason: str
    code: LossCode


def unreadable(why: str) -> Loss:
    return {"reason": f"unreadable: {why}", "code": "unreadable"}


def work_by_drive(planned: Iterable[Planned]) -> dict[str, dict[str, ExpectedWork]]:
    """The expected work of each host and drive. Where several runs have a drive, it is to do what any of them asks."""
    found: dict[str, dict[str, ExpectedWork]] = {}
    for group in planned:
        work: ExpectedWork = {"steps": group["steps"], "own_points": group["own_points"]}
        for host, names in group["drives"].items():
            drives = found.setdefault(host, {})
            for name in names:
                drives[name] = _both(drives[name], work) if name in drives else work
    return found


def _both(first: ExpectedWork, second: ExpectedWork) -> ExpectedWork:
    steps = Counter(first["steps"]) | Counter(second["steps"])
    return {"steps": dict(steps), "own_points": sorted({*first["own_points"], *second["own_points"]})}


def as_planned(work: Mapping[str, Mapping[str, ExpectedWork]]) -> list[Planned]:
    """Group the drives by their work, for storing. Most drives do the same."""
    groups: dict[str, Planned] = {}
    for host, drives in sorted(work.items()):
        for name, own in drives.items():
            groups.setdefault(repr(own), {**own, "drives": {}})["drives"].setdefault(host, []).append(name)
    return list(groups.values())


def choose_run_id(inputs: Inputs, variables: Mapping[str, Any], reserve: bool = False) -> str:
    """The user's run id, AWX's job id, or the time.

    With `reserve`, the time's folder is made at once, or a later second taken, so that no other caller gets it.
    """
    job = variables.get("awx_workflow_job_id") or variables.get("awx_job_id")
    run_id: str = inputs["nvmefleet_run_id"] or (f"awx-{job}" if job else _time_as_id(inputs, reserve))
    if not RUN_ID.fullmatch(run_id):
        raise BenchError(
            f"nvmefleet_run_id: {run_id!r} must be 1 to 100 letters, digits, '.', '_' and '-', not '.' first."
        )
    return run_id


def _time_as_id(inputs: Inputs, reserve: bool) -> str:
    moment = datetime.now(timezone.utc)
    while True:
        run_id = moment.strftime("%Y%m%dT%H%M%SZ")
        with suppress(FileExistsError):
            if reserve:
                folder_of(inputs, run_id).mkdir(parents=True)
            return run_id
        if not folder_of(inputs, run_id).parent.is_dir():
            raise BenchError(f"nvmefleet_results_dir: {folder_of(inputs, run_id).parent} is not a folder.")
        moment += timedelta(seconds=1)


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

    @contextmanager
    def removed_if_unused(self) -> Iterator[None]:
        """Remove the folder if the block refuses its input and the folder was only reserved."""
        try:
            yield
        except BenchError:
            with suppress(OSError):
                self.path.rmdir()
            raise

    def begin(self, call: str, hosts: Iterable[str]) -> None:
        """Open the folder for a call on these hosts.

        Hosts that were ever expected stay so, and those that an earlier call lost are tried again.
        """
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

    def begin_gathered(
        self, given: Iterable[str], hosts: list[str], notes: list[str], runs: list[Manifest], started: str | None
    ) -> None:
        """Open the folder for a report on other sources, replacing what was gathered here before.

        `started` is when the other tools' files were measured.
        """
        self.check_can_gather()
        for host in self.manifest()["expected"] if self.exists() else ():
            self._file("hosts", host).unlink(missing_ok=True)
            self.forget_loss(host)
        manifest = self._new_manifest()
        manifest["started"] = min(
            [manifest["started"], Time(started or manifest["started"]), *(run["started"] for run in runs)]
        )
        for name, selecting in (each for run in runs for each in run["not_found"].items()):
            manifest["not_found"][name] = sorted({*selecting, *manifest["not_found"].get(name, ())})
        manifest["unselected"] = sorted({name for run in runs for name in run["unselected"]})
        manifest["planned"] = as_planned(work_by_drive(group for run in runs for group in run["planned"]))
        manifest["excluded"] = sorted({host for run in runs for host in run["excluded"]}.difference(hosts))
        manifest["is_partial"] = bool(manifest["excluded"]) and all(run["is_partial"] for run in runs)
        manifest["errors"] = list(dict.fromkeys(error for run in runs for error in run["errors"]))
        more = {"expected": hosts, "measured": True, "sources": list(given), "notes": notes}
        write_json(self._manifest_file, {**manifest, **more})

    def manifest(self) -> Manifest:
        manifest: Manifest | None = read_stored(self._manifest_file, Manifest, upgrade_manifest, MANIFEST_FORMAT)
        if manifest is None:
            raise BenchError(f"{self.path} is not a run's folder: it has no {self._manifest_file.name}.")
        if any(limit["min"] is None and limit["max"] is None for limit in manifest["criteria"]["lines"]):
            raise BenchError(f"{self._manifest_file} is damaged (a limit has neither a min nor a max)")
        manifest["expected"] = sorted(
            {*manifest["expected"], *(host for each in manifest["planned"] for host in each["drives"])}
        )
        return manifest

    def note(self, **fields: object) -> None:
        write_json(self._manifest_file, {**self.manifest(), **fields})

    def record(self, host: str) -> Record | None:
        return cast("Record | None", read_stored(self._file("hosts", host), Record, upgrade_record, RECORD_FORMAT))

    def has_record(self, host: str) -> bool:
        return self._file("hosts", host).exists()

    def save_record(self, record: Record) -> bool:
        """Save a host's record. True if the folder did not have exactly this record."""
        path = self._file("hosts", record["host"])
        before = path.read_bytes() if path.is_file() else None
        write_json(path, record, indent=None)
        return before is None or before != path.read_bytes()

    def loss(self, host: str) -> Loss | None:
        return cast("Loss | None", read_stored(self._file("lost", host), Loss, upgrade_loss))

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
            "planned": [],
            "excluded": [],
            "is_partial": False,
            "call": "",
            "measured": False,
            "max_missing": 0,
            "fail_on": "fail",
            "not_found": {},
            "unselected": [],
            "from_extra_vars": [],
            "worse_hosts": [],
            "criteria": no_criteria(),
            "sources": [],
            "notes": [],
            "errors": [],
            "is_slice": False,
            "is_routine": False,
        }
