"""Follow a run of our roles for the fleet_latency callback: merge its records, and note its failed hosts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ...module_utils._common.errors import describe
from .._analysis.fleet import Fleet
from .._analysis.report import build_report
from .._render.report_files import write_report
from .._render.table import render
from .._results import controller_claim
from .._results.run_folder import Loss, RunFolder
from .losses import loss_of, store_losses

EVENT = "nvmefleet_event"  # The key under which our actions tell the callback what they did.


class Watcher:
    # Ansible may load the callback twice, under two module names, but it imports this module only once.
    active: ClassVar[Watcher | None] = None

    def __init__(self) -> None:
        self._folder: RunFolder | None = None
        self._files_last = True
        self._fleet = Fleet()
        self._failures: dict[str, Loss] = {}
        self._collected = False
        self._reported: RunFolder | None = None

    @classmethod
    def merged(cls, folder: RunFolder) -> Fleet:
        """Return the records of this run that are merged so far. A task's process is a fork, and has its own copy."""
        watcher = cls.active
        return watcher._fleet if watcher and watcher._folder and watcher._folder.path == folder.path else Fleet()

    @classmethod
    def failures(cls) -> dict[str, Loss]:
        """Return each host's last failure, whether or not it was rescued."""
        return cls.active._failures if cls.active else {}

    def on_result(self, host: str, result: Mapping[str, Any]) -> None:
        event = result.get(EVENT)
        if event == "begun" and not (self._folder and str(self._folder.path) == result["folder"]):
            self._folder, self._fleet, self._reported = RunFolder(result["folder"]), Fleet(), None
            self._files_last = result["files_last"]
        elif event == "collected" and self._folder:
            if host in self._fleet.hosts:  # A newer record; the others are read again at the end.
                self._fleet = Fleet()
            self._fleet.load(self._folder, host)
            self._collected = True
            self._reported = None
        elif event == "reported":
            self._reported = RunFolder(result["folder"])

    def on_failed(self, host: str, result: Mapping[str, Any]) -> None:
        self.on_result(host, result)
        self._failures[host] = loss_of(result)

    def on_unreachable(self, host: str, result: Mapping[str, Any]) -> None:
        self._failures[host] = loss_of({**result, "unreachable": True})

    def finish(self, dropped: Mapping[str, bool]) -> str | None:
        """Return the table, if a run was begun. Also write the report, if no host was left to run that task.

        `dropped` has the hosts that failed or were unreachable, and says which.
        """
        if self._reported:
            return self._reported.table_file.read_text(encoding="utf-8").rstrip()
        if not self._folder:
            return None
        controller_claim.release(self._folder.path)
        if not self._collected and self._folder.report_file.exists():
            # A refused or failed attempt to attach says nothing about the run.
            without_record = [host for host in self._failures if not self._folder.has_record(host)]
            store_losses(self._folder, without_record, dropped, self._failures)
            return f"No host was collected this time, so {self._folder.report_file} stays as it was."
        store_losses(self._folder, self._folder.manifest()["expected"], dropped, self._failures)
        report, kept_at = build_report(self._folder, self._fleet), str(self._folder.path) if self._files_last else None
        try:
            write_report(self._folder, report, kept_at)
        except OSError as error:
            report.summary["warnings"].append(f"The report could not be written: {describe(error)}")
        return render(report, kept_at)
