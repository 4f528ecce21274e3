"""How far the fleet is, by what the followed hosts say and by the others' estimates."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._common import units

PATIENCE_S = 60  # Beyond the time by which a runner has promised its next news.
MOST_STEPS_NAMED = 3
DIED = (
    "its runner has died. The points that it finished are kept. To continue, run again with the same nvmefleet_run_id"
)
LOST = "its connection is lost or silent, so the playbook waits until its estimated end"


@dataclass
class HostProgress:
    """All times are time.monotonic() on the controller."""

    began_at: float
    first_ends_at: float
    is_followed: bool
    deadline_at: float = math.inf
    may_end_early: bool = False  # Its plan has limits that may end points early.
    ends_at: float = 0
    news_due_at: float = math.inf
    step: str = "starting"
    is_connected: bool = False
    has_ended: bool = False
    failures: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.ends_at = self.first_ends_at
        self.news_due_at = self.first_ends_at + PATIENCE_S

    @property
    def ratio(self) -> float:
        """Its length over its first estimate. Points that end early here may run in full on another host."""
        ratio = (self.ends_at - self.began_at) / max(self.first_ends_at - self.began_at, 1)
        return max(ratio, 1) if self.may_end_early else ratio

    def hear(self, news: Mapping[str, Any], now: float) -> Iterator[str]:
        """Take in one line from the host, and yield what the user must be told at once."""
        event = news.get("event")
        if self.has_ended or not self.is_followed:
            return
        if event == "connected":
            self.is_connected = True
        elif event == "closed":  # Without having connected, the runner had ended already.
            self.has_ended, self.ends_at, self.step = True, now, "died" if self.is_connected else "ended"
            yield from [DIED] if self.is_connected else []
        elif event == "lost":
            self.is_followed = False
            yield LOST
        elif "remaining_s" in news:
            self.has_ended, self.ends_at = news["has_ended"], min(now + news["remaining_s"], self.deadline_at)
            self.news_due_at = now + news["next_s"] + PATIENCE_S
            self.step = "ended" if self.has_ended else f"at {news['steps'][0]}" if news["steps"] else "starting"
            yield from (failure for failure in news["failures"] if failure not in self.failures)
            self.failures.update(news["failures"])


class FleetProgress:
    def __init__(self, hosts: dict[str, HostProgress], now: float) -> None:
        self.hosts = hosts
        self._began_at = now
        self._ratio, self._measured_s = 1.0, 0.0

    def remaining_s(self, now: float) -> float:
        return max(max(map(self._ends_at, self.hosts.values())) - now, 0)

    def is_over(self, now: float) -> bool:
        working = any(host.is_followed and not host.has_ended for host in self.hosts.values())
        return not (working or self.remaining_s(now))

    def line(self, now: float) -> str:
        remaining_s, elapsed_s = self.remaining_s(now), now - self._began_at
        share = min(elapsed_s / max(elapsed_s + remaining_s, 1e-9), 0.99)
        marks = ("#" * round(20 * share)).ljust(20, ".")
        steps = Counter(host.step for host in self.hosts.values() if host.is_followed).most_common()
        parts = [f"{count:,} {step}" for step, count in steps[:MOST_STEPS_NAMED]]
        if others := sum(count for _step, count in steps[MOST_STEPS_NAMED:]):
            parts.append(f"{others:,} at other steps")
        if failed := sum(bool(host.failures) for host in self.hosts.values()):
            parts.append(f"{failed:,} with a failed drive")
        if unfollowed := sum(not host.is_followed for host in self.hosts.values()):
            parts.append(f"{unfollowed:,} without live progress")
        return f"[{marks}] {share:4.0%}, about {units.duration(remaining_s)} left. Hosts: {', '.join(parts)}"

    def _ends_at(self, host: HostProgress) -> float:
        if host.is_followed:
            return host.ends_at
        # Arriving early costs a whole point, and arriving late only the margin.
        length_s = host.ends_at - host.began_at
        if not host.is_connected:  # A much shorter plan says little, since its overheads weigh so much more.
            length_s += (self._ratio - 1) * min(length_s, 2 * self._measured_s)
        return min(host.began_at + 1.01 * length_s, host.deadline_at) + 2

    def learn(self) -> None:
        """Correct the other hosts' estimates by the slowest followed host. One that broke off says nothing of them."""
        sound = (
            host for host in self.hosts.values() if host.is_connected and not host.failures and host.step != "died"
        )
        slowest = ((host.ratio, host.first_ends_at - host.began_at) for host in sound)
        self._ratio, self._measured_s = max(slowest, default=(1, 0))
