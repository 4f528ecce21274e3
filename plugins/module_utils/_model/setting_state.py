"""The states in which a setting can end."""

from __future__ import annotations

from typing import Literal, TypedDict

from .._common.errors import BenchError

ACTIVE: SettingState = "active"
PENDING_REBOOT: SettingState = "pending reboot"
UNSUPPORTED: SettingState = "unsupported"
FAILED: SettingState = "failed"
WOULD_CHANGE: SettingState = "would change"  # Only under --check.


class UnsupportedError(BenchError):
    """The host lacks this setting, which is neither a failure nor a change."""


def outcome(name: str, wanted: object, state: SettingState, detail: str = "") -> Outcome:
    return {"name": name, "wanted": str(wanted), "state": state, "detail": detail}


SettingState = Literal["active", "pending reboot", "unsupported", "failed", "would change", "not set"]


class Outcome(TypedDict):
    """Where a tuning setting stands."""

    name: str
    wanted: str
    state: SettingState
    detail: str


NOT_SET: SettingState = "not set"
