"""What the fleet_latency callback does with the events of a playbook."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ..module_utils.errors import describe
from .analysis.fleet import Fleet
from .analysis.report import build_report
from .render.files import write_report
from .render.table import render
from .run_folder import Loss, RunFolder

EVENT = "nvmefleet_event"  # The key under which our actions tell the callback what they did.
LONGEST_REASON = 600


class Watcher:
    # Ansible may load the callback twice, under two module names; this module it imports only once.
    active: ClassVar[Watcher | None] = None

    def __init__(self) -> None:
        self._folder: RunFolder | None = None
        self._fleet = Fleet()
        self._losses: dict[str, Loss] = {}
        self._collected = False
        self._reported: RunFolder | None = None

    @classmethod
    def merged(cls, folder: RunFolder) -> Fleet:
        """What has been merged of this run so far. A task's process is a fork, and so has its own copy."""
        watcher = cls.active
        return watcher._fleet if watcher and watcher._folder and watcher._folder.path == folder.path else Fleet()

    def on_result(self, host: str, result: Mapping[str, Any]) -> None:
        event = result.get(EVENT)
        if event == "begun" and not (self._folder and str(self._folder.path) == result["folder"]):
            self._folder, self._fleet, self._reported = RunFolder(result["folder"]), Fleet(), None
            for lost, loss in self._losses.items():
                self._folder.save_loss(lost, loss)
        elif event == "collected" and self._folder:
            if host in self._fleet.hosts:  # A newer record; the others are read again at the end.
                self._fleet = Fleet()
            self._fleet.load(self._folder, host)
            self._folder.forget_loss(host)
            self._collected = True
            self._reported = None
        elif event == "reported":
            self._reported = RunFolder(result["folder"])

    def on_failed(self, host: str, result: Mapping[str, Any]) -> None:
        self.on_result(host, result)
        if not self._reported:  # A failing verdict is not this host's fault.
            absent = bool(result.get("nvmefleet_absent"))
            self._lose(host, "" if absent else "failed: ", result, absent)

    def on_unreachable(self, host: str, result: Mapping[str, Any]) -> None:
        if not self._reported:
            self._lose(host, "unreachable: ", result, absent=True)

    def finish(self) -> str | None:
        """The table, if a run was begun. Writes the report if no host was left to run the task that does."""
        if self._reported:
            return self._reported.table_file.read_text(encoding="utf-8").rstrip()
        if not self._folder:
            return None
        if not self._collected and self._folder.report_file.exists():
            # A refused or failed attempt to attach says nothing about the run.
            for host in self._losses:
                if self._folder.has_record(host):
                    self._folder.forget_loss(host)
            return f"No host was collected this time, so {self._folder.report_file} stays as it was."
        report = build_report(self._folder, self._fleet)
        try:
            write_report(self._folder, report)
        except OSError as error:
            report.summary["warnings"].append(f"The report could not be written: {describe(error)}")
        return render(report.summary, self._folder.path)

    def _lose(self, host: str, prefix: str, result: Mapping[str, Any], absent: bool) -> None:
        said = " ".join(str(result.get("msg") or result.get("stderr") or "no reason was given").split())
        self._losses[host] = {"reason": prefix + said.removeprefix("Task failed: ")[:LONGEST_REASON], "absent": absent}
        if self._folder:
            self._folder.save_loss(host, self._losses[host])
