"""Wait on the controller until the hosts are done, and show how far they are. Asking them would disturb them."""

from __future__ import annotations

import math
import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._common import units
from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.following import NewsFile
from ..plugin_utils._common.text import by_text, item, join_names, printable
from ..plugin_utils._plan.fleet_progress import FleetProgress, HostProgress
from ..plugin_utils._results.run_folder import RunFolder

LOOK_EVERY_S = 0.25
MOST_ALERTS = 100  # AWX shows only the first megabyte of a job's output.


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        results = self.hosts.results(self.arguments["started_from"])
        started = {host: result for host, result in results.items() if "ends_at" in result}
        if not started:
            return {}
        RunFolder(self.arguments["run"]["folder"]).note(measured=True)
        fleet = FleetProgress({host: _progress_of(result) for host, result in started.items()}, time.monotonic())
        files = {host: NewsFile(result["news"]) for host, result in started.items() if result["news"]}
        self._introduce(fleet, max(result["ends_by"] for result in started.values()), len(files))
        self._wait(fleet, files)
        return {}

    def _introduce(self, fleet: FleetProgress, ends_by: float, followed: int) -> None:
        advice = (
            "Cancelling this job does not stop them; the stop template does. To attach, launch it again with"
            if self.under_awx
            else "If this playbook is interrupted, repeat the command with -e"
        )
        self.show(
            f"The hosts now run without the controller. {advice} nvmefleet_run_id={self.arguments['run']['run_id']}"
        )
        length_s, longest_s = fleet.remaining_s(time.monotonic()), ends_by - time.monotonic()
        if units.is_wide(length_s, longest_s):
            self.show(f"They need {units.duration_range(length_s, longest_s)}, depending on the drives.")
        if followed < len(fleet.hosts):
            self.show(
                f"{followed:,} of {len(fleet.hosts):,} hosts report live progress. "
                "For the others, the playbook waits for the estimated time, and shows their failures at the end."
            )

    def _wait(self, fleet: FleetProgress, files: dict[str, NewsFile]) -> None:
        began = shown_at = time.monotonic()
        alerts_left, interval_s = MOST_ALERTS, 0.0
        while True:
            now = time.monotonic()
            alerts = []
            for name, file in files.items():
                host = fleet.hosts[name]
                news = list(file.read()) or [{"event": "lost"}] * (now > host.news_due_at)
                alerts += [(name, alert) for each in news for alert in host.hear(each, now)]
            for text, names in list(by_text(alerts).items())[: max(alerts_left, 0)]:
                alerts_left -= 1
                self.show(item(f"{join_names(names)}: {text}"))
            fleet.learn()
            if fleet.is_over(now):
                return
            if now - shown_at >= interval_s:  # About 20 lines, and then at most 20 an hour.
                self.show(printable(fleet.line(now)))
                shown_at, interval_s = now, min(max((now - began + fleet.remaining_s(now)) / 20, 10), 180)
            time.sleep(LOOK_EVERY_S)


def _progress_of(started: dict[str, Any]) -> HostProgress:
    deadline_at = started["began_at"] + (math.inf if started["deadline_in_s"] is None else started["deadline_in_s"])
    progress = HostProgress(started["began_at"], started["ends_at"], bool(started["news"]), deadline_at)
    progress.may_end_early = started["may_end_early"]
    progress.failures.update(started["errors"])  # start_run has warned of these.
    return progress
