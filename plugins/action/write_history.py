"""Bring the index up to date, judge the history, and write its files."""

from __future__ import annotations

import functools
import gc
from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._backends.run_listing import HISTORY, INDEX
from ..module_utils._common.errors import BenchError
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.archive_host import ArchiveHost
from ..plugin_utils._ansible.awx import shortened
from ..plugin_utils._ansible.history_sources import ArchivedRuns, LocalRuns, read_runs
from ..plugin_utils._common.text import printable
from ..plugin_utils._config.spelling import HISTORY_ARTIFACT
from ..plugin_utils._history import index
from ..plugin_utils._history.history import build_history
from ..plugin_utils._history.history_format import HistorySummary
from ..plugin_utils._render import history_text
from ..plugin_utils._render.artifact import inert
from ..plugin_utils._render.history_files import write_history
from ..plugin_utils._results.run_folder import RunFolder, folder_of

MOST_PUBLISHED = 50


class ActionModule(BenchAction, ActionBase):
    loses_its_host = False

    def act(self) -> dict[str, Any]:
        gc.disable()  # This process ends with the task, and looking for cycles among a year's figures is slow.
        self.check_playbook()
        output, sources = folder_of(self.inputs, HISTORY), list(map(str, self.inputs["fleet_history_sources"]))
        if RunFolder(output).exists():
            raise BenchError(
                f"{output} holds a run, but the history must be written to that folder. Rename that folder."
            )
        since = self.inputs["fleet_history_since"]
        runs: LocalRuns | ArchivedRuns
        if self.inputs["fleet_report_archive_host"] and not sources:
            runs = ArchivedRuns(ArchiveHost(self), output)
        else:
            variable = "fleet_history_sources" if sources else "nvmefleet_results_dir"
            runs = LocalRuns(sources or [str(output.parent)], variable, output)
        output.mkdir(parents=True, exist_ok=True)
        digests = index.digests(
            output / INDEX, runs.fingerprints, functools.partial(read_runs, runs, self.show), self.show
        )
        history = build_history(digests, since)
        write_history(output, history)
        self.show(history_text.render(history.summary, runs.kept_at))
        runs.keep()
        return {"changed": True, "path": str(output / "history.json"), **self._verdict(history.summary)}

    def _verdict(self, history: HistorySummary) -> dict[str, Any]:
        """The hosts of the worse drives fail. If the play has none of them, all its hosts do."""
        drives, fleet = history["drives"], list(history_text.fleet_lines(history))
        worse = [
            (drives[n]["host"], f"{drives[n]['drive']}: {text}")
            for n, text in history_text.worse_drives(history).items()
        ]
        reasons = [*fleet, *(f"{host} {text}" for host, text in worse)]
        reasons += self._failure_before(history) if self.inputs["fleet_history_after_run"] else []
        in_play = self.variables["ansible_play_hosts"]
        failures = {host: text for host, text in reversed(worse) if host in in_play}
        if reasons and not failures:
            failures = dict.fromkeys(in_play, reasons[0])
        published = {"verdict": history["verdict"], "reasons": list(map(inert, reasons[:MOST_PUBLISHED]))}
        return {
            "verdict": history["verdict"],
            "host_failures": {host: shortened(printable(text)) for host, text in failures.items()},
            "ansible_stats": {"data": {HISTORY_ARTIFACT: published}, "per_host": False, "aggregate": False},
        }

    def _failure_before(self, history: HistorySummary) -> list[str]:
        """AWX takes a failure as handled once a node follows it, so the workflow would be green without this."""
        run = self.inputs.other("nvmefleet")
        if not isinstance(run, Mapping):
            return ["The job before this one ended without a report."]
        if run.get("verdict") in ("fail", run.get("fail_on")):
            return [f"The job before this one failed: the verdict of run {run.get('run_id')} is {run.get('verdict')}."]
        known = {each["run_id"] for each in history["runs"]}
        return [] if str(run.get("run_id")) in known else [f"The history lacks tonight's run, {run.get('run_id')}."]
