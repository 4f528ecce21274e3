"""Where the hosts are in their runs, as text. Hosts that agree share a line."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils._common import units
from .._common.text import by_text, columns, fitted, join_names, section
from .._results.host_status import HostStatus


def status_lines(hosts: Mapping[str, HostStatus]) -> list[str]:
    alike: dict[tuple[str, str], list[str]] = {}
    for host, status in hosts.items():
        alike.setdefault((status["run_id"], status["state"]), []).append(host)
    rows = [["run", "step", "time left", "hosts"]]
    for (run_id, state), names in sorted(alike.items(), key=lambda each: (each[0][0], -len(each[1]))):
        known = [left_s for name in names if (left_s := hosts[name]["remaining_s"]) is not None]
        left = " to ".join(dict.fromkeys(map(units.duration, (min(known), max(known))))) if known else ""
        rows.append([run_id or "-", state, left, join_names(names, 4)])
    failures = by_text((host, text) for host, status in hosts.items() for text in status["failures"])
    return [
        *fitted(columns(rows, "<<><")),
        *section("Failures so far", [f"{join_names(names)}: {text}" for text, names in failures.items()]),
    ]
