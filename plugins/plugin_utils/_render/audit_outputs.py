"""The fleet's audit as text, as a consent file, and as an artifact."""

from __future__ import annotations

import itertools
import json
from collections import Counter
from collections.abc import Mapping

from ...module_utils._common import units
from .._analysis.fleet_audit import FleetAudit, HostAudit, erasable
from .._common.text import by_text, columns, fitted, join_names, printable, section
from .._results.slices import LARGEST_CHARACTERS
from .artifact import inert
from .settings_text import setting_lines

MOST_DRIVE_LINES = 12


def consent_file(audit: FleetAudit) -> str:
    lines = [
        "---",
        f"# The selected drives that were idle and empty at {audit['finished']}. Nothing applies this file.",
        "# Review it, and copy into your inventory only the drives that may be erased.",
        "optane_hosts:",
        "  hosts:",
    ]
    for host, drives in erasable(audit).items():
        lines += [f"    {json.dumps(host)}:", "      drives_erase:"]
        for drive in drives:
            about = printable(f"{drive['model']}, {units.size(drive['size_bytes'])}, {drive['path']}")
            # !unsafe: a serial is the drive's own word, and must never be taken for a template.
            tag = "!unsafe " if "{" in drive["id"] else ""
            lines.append(f"        - {tag}{json.dumps(drive['id'])}  # {about}")
    return "\n".join(lines) + "\n"


def render_audit(audit: FleetAudit) -> str:
    hosts = audit["hosts"]
    findings = by_text((host, each["text"]) for host, found in hosts.items() for each in found["findings"])
    differences = [
        f"{each['name']}: {each['value']} on {join_names(each['hosts'])}; "
        f"{each['usual']} on {units.counted(each['usual_hosts'], 'host')}"
        for each in audit["differences"]
    ]
    lines = [
        f"Audit of {units.counted(len(hosts), 'host')}",
        *section("Not audited", [join_names(audit["missing"], 12)] if audit["missing"] else []),
        *section(f"Settings of the {audit['profile']} profile", setting_lines(audit["settings"]), most=14),
        *section(
            "Hardware and BIOS findings",
            [f"{join_names(names, 4)}: {text}" for text, names in findings.items()],
            8,
        ),
        *section("Differences from the rest of the fleet", differences, most=8),
        *_drive_lines(hosts),
        *_consent_hint(audit),
    ]
    return "\n".join(lines)


def _drive_lines(hosts: Mapping[str, HostAudit]) -> list[str]:
    drives = [(host, drive) for host, found in hosts.items() for drive in found["drives"]]
    if not drives:
        hint = "To measure another kind of disk, name it in drives_select with path:. Scratch files are not audited."
        return ["", "No host has an NVMe drive or a selected disk.", hint]
    one_by_one = len(drives) <= MOST_DRIVE_LINES
    groups: dict[tuple[str, ...], list[str]] = {}
    for host, drive in drives:
        if drive["users"]:
            state = f"in use: {'; '.join(drive['users'])}" if one_by_one else "in use"
        elif drive["contents"]:
            state = "holds " + ", ".join(drive["contents"] if one_by_one else drive["contents"][:1])
        else:
            state = "idle and empty"
        name = drive["id"] if one_by_one else ""
        kind = (name, drive["model"], units.size(drive["size_bytes"]), "yes" if drive["selected"] else "no", state)
        groups.setdefault((host if one_by_one else "", *kind), []).append(host)
    rows = [
        [join_names(names, 3), kind[1] or f"{len(names):,}", *kind[2:]]
        for kind, names in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    ]
    header = ["hosts", "drives", "model", "size", "selected", "state"]
    more = [f"and {len(rows) - MOST_DRIVE_LINES:,} more kinds"] if len(rows) > MOST_DRIVE_LINES else []
    return ["", "Drives", *fitted([*columns([header, *rows[:MOST_DRIVE_LINES]], "<<<><<"), *more], "  ")]


def _consent_hint(audit: FleetAudit) -> list[str]:
    """Say why the consent list is empty, and what to do next."""
    drives = [drive for found in audit["hosts"].values() for drive in found["drives"]]
    if not drives or erasable(audit):
        return []
    if any(drive["selected"] for drive in drives):
        hint = (
            "No selected drive is idle, empty and local to one host, so none is listed for consent. Such drives can "
            "still be read. To erase one that holds data, name it in drives_erase and drives_erase_signatures."
        )
    else:
        example = json.dumps(Counter(drive["model"] for drive in drives).most_common(1)[0][0])
        hint = (
            "drives_select matches none of these drives; by default it takes only Optane. To choose others, set it "
            f"in the inventory, as in drives_select: [{{model: {example}}}], and run the audit again."
        )
    return section("Next step", [hint])


def audit_artifact(audit: FleetAudit) -> dict[str, object]:
    """Return as much of the consent list as fits in what AWX keeps of a task's result."""
    consent = {inert(host): [inert(drive["id"]) for drive in drives] for host, drives in erasable(audit).items()}
    lengths = itertools.accumulate(len(json.dumps(each)) for each in consent.items())
    fitting = dict(each for each, length in zip(consent.items(), lengths, strict=True) if length <= LARGEST_CHARACTERS)
    return {"finished": audit["finished"], "drives_erase": fitting, "hosts_left_out": len(consent) - len(fitting)}
