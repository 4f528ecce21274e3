# GNU General Public License v3.0+ (see LICENSE)
"""The callback that merges the hosts' histograms and prints the fleet table."""

from __future__ import annotations

DOCUMENTATION = """
name: fleet_latency
type: aggregate
short_description: Merge latency histograms across hosts and print the fleet table
description:
  - In any playbook, merges the output of fio that tasks return in C(stdout), and ends with the fleet table. Run fio
    with C(--output-format=json+) for exact percentiles. Plain JSON and fio's text report give bounds.
  - Each item of a loop counts, and so does a finished async job, once. A delegated task counts for the host on which
    fio ran. Results with C(no_log) are not read.
  - Damaged output, fio's errors, and hosts that failed or were unreachable are named below the table.
  - For such tasks it writes no file, gives no verdict and does not change the exit code. If no task returns fio's
    output, it prints nothing.
  - For a run of this collection's roles, it merges each host's record as it arrives and prints the report. It also
    writes that report if no host is left to run the C(fleet_report) role. Other tasks never count towards such a run.
  - The collection's playbooks load it by themselves. For a playbook of your own, add it to C(callbacks_enabled).
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
# ANSIBLE_CALLBACKS_ENABLED=nvmefleet.bench.fleet_latency ansible-playbook -i hosts probe.yml
- name: Measure a scratch file on each host
  hosts: all
  gather_facts: false
  tasks:
    - name: Run fio
      ansible.builtin.command: >-
        fio --name=probe --filename={{ inventory_hostname }}.scratch --size=8M --unlink=1
        --rw=randread --bs={{ item }} --direct=1 --time_based --runtime=1 --output-format=json+
      loop: [4k, 64k]
      changed_when: false
"""

from typing import Any

from ansible.plugins.callback import CallbackBase

# Absolute, because Ansible also loads this file through the link in playbooks/callback_plugins.
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.awx import as_events
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.fio_tasks import FioTasks, TaskResult
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.watcher import Watcher


def _unpack(event: Any) -> tuple[str, Any, Any]:
    """Return the host's name, the task and its result."""
    if hasattr(event, "result"):  # From ansible-core 2.19.
        return event.host.get_name(), event.task, event.result
    return event._host.get_name(), event._task, event._result


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "nvmefleet.bench.fleet_latency"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._watcher = Watcher()
        self._fio_tasks = FioTasks()
        if Watcher.active:
            self.disabled = True
        else:
            Watcher.active = self._watcher

    def v2_runner_on_ok(self, result: Any) -> None:
        host, _task, fields = _unpack(result)
        self._watcher.on_result(host, fields)
        self._look_for_fio(result, failed=False)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        host, _task, fields = _unpack(result)
        (self._watcher.on_result if ignore_errors else self._watcher.on_failed)(host, fields)
        self._look_for_fio(result, failed=True)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        host, task, fields = _unpack(result)
        if not task.delegate_to:  # In our roles, that would be the archive host.
            self._watcher.on_unreachable(host, fields)
        self._look_for_fio(result, failed=True)

    def v2_runner_item_on_ok(self, result: Any) -> None:
        self._look_for_fio(result, failed=False)

    def v2_runner_item_on_failed(self, result: Any) -> None:
        self._look_for_fio(result, failed=True)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        counts = {host: stats.summarize(host) for host in stats.processed}
        dropped = {
            host: bool(own["unreachable"]) for host, own in counts.items() if own["unreachable"] or own["failures"]
        }
        report = self._watcher.finish(dropped)
        self._show("FIO IN OTHER TASKS" if report else "FLEET LATENCY", self._fio_tasks.finish(dropped))
        self._show("FLEET LATENCY", report)

    def _look_for_fio(self, event: Any, failed: bool) -> None:
        host, task, fields = _unpack(event)
        sums_up_a_loop = (task.loop or task.loop_with) and "results" in fields and "ansible_loop_var" not in fields
        if not sums_up_a_loop:  # Each item has had an event of its own, which also says where it was delegated to.
            self._fio_tasks.on_result(TaskResult(host, task.delegate_to, task._uuid, task.get_name(), fields, failed))

    def _show(self, title: str, table: str | None) -> None:
        if table:
            self._display.banner(title)
            for piece in as_events(table):
                self._display.display(piece)
