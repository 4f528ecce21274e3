# GNU General Public License v3.0+ (see LICENSE)
"""The callback that merges the hosts' histograms and prints the fleet table."""

from __future__ import annotations

DOCUMENTATION = """
name: fleet_latency
type: aggregate
short_description: Merge latency histograms across hosts and print the fleet table
description:
  - Merges each host's record as it arrives, and ends the run with one table.
  - Writes the report if no host is left to run the C(fleet_report) role.
  - The collection's playbooks load it by themselves. For a playbook of your own, add it to C(callbacks_enabled).
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

from typing import Any

from ansible.plugins.callback import CallbackBase

# Absolute, because Ansible also loads this file through the link in playbooks/callback_plugins.
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.awx import as_events
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.watcher import Watcher


def _host_and_result(event: Any) -> tuple[str, Any]:
    if hasattr(event, "result"):  # From ansible-core 2.19.
        return event.host.get_name(), event.result
    return event._host.get_name(), event._result


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "nvmefleet.bench.fleet_latency"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._watcher = Watcher()
        if Watcher.active:
            self.disabled = True
        else:
            Watcher.active = self._watcher

    def v2_runner_on_ok(self, result: Any) -> None:
        self._watcher.on_result(*_host_and_result(result))

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        (self._watcher.on_result if ignore_errors else self._watcher.on_failed)(*_host_and_result(result))

    def v2_runner_on_unreachable(self, result: Any) -> None:
        task = result.task if hasattr(result, "result") else result._task
        if not task.delegate_to:  # That would be the archive host.
            self._watcher.on_unreachable(*_host_and_result(result))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        counts = {host: stats.summarize(host) for host in stats.processed}
        dropped = {
            host: bool(own["unreachable"]) for host, own in counts.items() if own["unreachable"] or own["failures"]
        }
        table = self._watcher.finish(dropped)
        if table:
            self._display.banner("FLEET LATENCY")
            for piece in as_events(table):
                self._display.display(piece)
