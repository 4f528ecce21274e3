# GNU General Public License v3.0+ (see LICENSE)
"""The filter that merges fio's output from many hosts."""

from __future__ import annotations

DOCUMENTATION = """
name: fleet_percentiles
short_description: Merge fio's output from many hosts into the fleet's latency percentiles
description:
  - Gives the C(points) that C(report.yml) gives for the same output in files. It works in memory, and writes nothing.
  - Histograms are added, and percentiles never are. Run fio with C(--output-format=json+) for exact percentiles.
    From plain JSON or text, the percentiles of several drives are null, and C(bounds_ns) has bounds for them.
  - The filter fails, and names the host and the cause, if a host's value is undefined, empty, damaged, not fio's or a
    copy of another host's, or if it has a task or a fio job that failed. It never leaves a host out.
  - Remarks on the output, such as fio's notices or jobs without direct I/O, are shown as warnings.
options:
  _input:
    description:
      - A mapping from each host's name to fio's output.
      - A value can be text, such as C(stdout), or fio's JSON as data, or a registered result with or without a loop,
        or a list of these.
      - Output of C(fio --client) counts for the hosts that it names.
    type: dict
    required: true
author: nvmefleet.bench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Measure a scratch file on each host
  ansible.builtin.command: >-
    fio --name=probe --filename={{ inventory_hostname }}.scratch --size=8M --unlink=1
    --rw=randread --direct=1 --time_based --runtime=1 --output-format=json+
  register: fio
  changed_when: false

# ansible_play_hosts_all includes the hosts that failed, so a lost host fails this task too.
# With default(none), the error names that host.
- name: Merge the hosts' results
  ansible.builtin.set_fact:
    points: "{{ dict(ansible_play_hosts_all | zip(results)) | nvmefleet.bench.fleet_percentiles }}"
  vars:
    results: "{{ ansible_play_hosts_all | map('extract', hostvars, 'fio') | map('default', none) | list }}"
  run_once: true

- name: Show the fleet's p99
  ansible.builtin.debug:
    msg: "{{ points[0].title }} on {{ points[0].drives }} drives: p99 is {{ points[0].latency_ns.p99 }} ns"
  run_once: true
"""

RETURN = """
_value:
  description:
    - One row for each point and direction, like C(points) in C(report.json). C(docs/report.schema.json) has all fields.
    - C(title), C(drives) and C(iops) say what was merged. C(latency_ns) has the mean and the percentiles, C(worst) the
      drive with the highest p99, and C(outliers) the drives that stand out.
  type: list
  elements: dict
"""

from collections.abc import Callable
from typing import Any

from ansible import template
from ansible.errors import AnsibleFilterError
from ansible.utils.display import Display
from jinja2 import pass_context
from jinja2.runtime import Context

from ..module_utils._common.errors import BenchError
from ..plugin_utils._ansible.registered_outputs import points_of_hosts


@pass_context
def fleet_percentiles(context: Context, outputs: object) -> list[dict[str, Any]]:
    if hasattr(context, "unsafe"):  # Before ansible-core 2.19, a job's name could otherwise be run as a template.
        context.unsafe = True
    try:
        points, notes = points_of_hosts(outputs)
    except BenchError as error:
        raise AnsibleFilterError(f"fleet_percentiles: {error}") from None
    for note in notes:
        Display().warning(f"fleet_percentiles: {note}")
    return points


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        # From ansible-core 2.19, a filter has to ask for undefined values. With them, it can name the host.
        with_undefined = getattr(template, "accept_lazy_markers", lambda function: function)
        return {"fleet_percentiles": with_undefined(fleet_percentiles)}
