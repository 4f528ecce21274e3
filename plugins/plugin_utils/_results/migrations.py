"""Bring what an earlier release stored up to today's format, as it is read. The files stay as they are."""

from __future__ import annotations

from typing import Any

from ...module_utils._model.drive import is_optane
from ...module_utils._model.upgrades import add_code, add_rung, warn_of_kept_state


def upgrade_record(record: Any) -> None:
    for drive in record["drives"]:
        # Only `auto` keeps a state, and for flash that state was `steady`.
        kept_is_unproven = record["format"] == 1 and not is_optane(drive["drive"])
        for step in drive["steps"]:
            add_code(step)
            if kept_is_unproven:
                warn_of_kept_state(step)
            if record.get("ladder"):
                add_rung(step)


def upgrade_manifest(manifest: Any) -> None:
    """Add what format 1 did not store: the plan, the hosts that -l left out, and who had selected a drive that was not
    found.
    """
    manifest["criteria"] = {"health": {}, "accepting": False, **manifest["criteria"]}
    if manifest["format"] == 1:
        manifest.update(planned=[], excluded=[], is_partial=manifest["is_slice"], fail_on="fail")
        manifest.update(unselected=[], from_extra_vars=[], worse_hosts=[])
        manifest["not_found"] = {name: [] for name in manifest["not_found"]}
        for limit in manifest["criteria"]["lines"]:
            limit["model"] = None


def upgrade_loss(loss: Any) -> None:
    """Give a loss its code.

    A loss has no format number; format 1 said only whether the host was absent, and the rest in its reason.
    """
    if "code" not in loss:
        start = loss["reason"].partition(":")[0]
        if loss.pop("absent") is True:
            loss["code"] = "unreachable" if start == "unreachable" else "no_drive"
        else:
            loss["code"] = "unreadable" if start == "unreadable" else "failed"
