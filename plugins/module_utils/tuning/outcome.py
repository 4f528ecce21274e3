"""The states in which a setting can end."""

from __future__ import annotations

from ..errors import BenchError
from ..shapes import Outcome, SettingState

ACTIVE: SettingState = "active"
PENDING_REBOOT: SettingState = "pending reboot"
UNSUPPORTED: SettingState = "unsupported"
FAILED: SettingState = "failed"
WOULD_CHANGE: SettingState = "would change"  # Only under --check.


class UnsupportedError(BenchError):
    """The host lacks this setting, which is neither a failure nor a change."""


def outcome(name: str, wanted: object, state: SettingState, detail: str = "") -> Outcome:
    return {"name": name, "wanted": str(wanted), "state": state, "detail": detail}
