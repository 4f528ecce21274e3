"""The states in which a setting can end."""

from __future__ import annotations

from ..errors import BenchError
from ..shapes import Outcome

ACTIVE = "active"
PENDING_REBOOT = "pending reboot"
UNSUPPORTED = "unsupported"
FAILED = "failed"
WOULD_CHANGE = "would change"  # Only under --check.


class UnsupportedError(BenchError):
    """The host lacks this setting, which is neither a failure nor a change."""


def outcome(name: str, wanted: object, state: str, detail: str = "") -> Outcome:
    return {"name": name, "wanted": str(wanted), "state": state, "detail": detail}
