"""The findings of a run against its baseline: what got worse, what is gone, and what could not be compared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...module_utils._common.errors import BenchError, describe
from .._config.criteria import PREVIOUS
from .._results.run_folder import Loss, Manifest, RunFolder
from .baseline import Comparison, EarlierFigures, compare, describe_change
from .completeness import completeness_findings
from .findings import Code, Finding
from .fleet import Fleet
from .health import SmartReadings, new_media_errors
from .report_format import UNDECIDED, WORSE, BaselineEntry, ChangeResult, DriveSummary

WORSE_THAN_BEFORE = (Code.REGRESSION, Code.CHANGE_UNDECIDED, Code.DRIVE_GONE, Code.NEW_MEDIA_ERRORS)
DAMAGE = (Code.DRIVE_MISSING, Code.STEP_MISSING, Code.FIGURE_MISSING)

Drives = dict[tuple[str, str], DriveSummary]  # By host and id.


class DriveIdentity(NamedTuple):
    model: str
    is_unique: bool  # It has a serial or a WWID, and so can be recognised on another host.


Identities = dict[tuple[str, str], DriveIdentity]  # By host and id.


def judge_against_baseline(
    manifest: Manifest, fleet: Fleet
) -> tuple[BaselineEntry | None, list[Finding], EarlierFigures]:
    """Load the baseline, and return the comparison, its findings and its figures. A slice leaves this to the merge."""
    path = manifest["criteria"]["baseline"]
    if not path or manifest["is_slice"]:
        return None, [], {}
    if path == PREVIOUS:  # It stays unresolved when the archive has no earlier run, or could not be reached.
        text = "No earlier run came from the archive, so nothing was compared."
        return None, [] if manifest["errors"] else [Finding(Code.BASELINE_MISSING, text)], {}
    folder, before = RunFolder(path), Fleet()
    try:
        own = folder.manifest()
    except (BenchError, OSError) as error:
        return None, [Finding(Code.BASELINE_UNREADABLE, f"the baseline is unreadable: {describe(error)}")], {}
    damage = list(_damage(own, before, before.load_all(folder, own["expected"]), manifest))
    comparison = compare(before, fleet)
    entry: BaselineEntry = {
        "folder": str(folder.path),
        "run_id": own["run_id"],
        "started": own["started"],
        **comparison.summary,
    }
    return entry, [*damage, *findings_against(comparison, before, fleet, own["expected"], manifest)], comparison.earlier


def findings_against(
    comparison: Comparison, before: Fleet, now: Fleet, hosts_before: Iterable[str], manifest: Manifest
) -> Iterator[Finding]:
    """Yield the findings of a comparison. `hosts_before` are those that the baseline expected, measured or not."""
    yield from _changes(comparison)
    old, new = _drives(before), _drives(now)
    yield from _gone(_selected(before), _selected(now), set(hosts_before), manifest)
    yield from _errors_since(old, new)
    yield from _not_compared(comparison, before, now)


def _damage(baseline: Manifest, before: Fleet, losses: Mapping[str, Loss], run: Manifest) -> Iterator[Finding]:
    """Yield what the baseline should hold and does not. A host or step that failed there is no damage."""
    for host, why in before.unreadable.items():
        yield Finding(Code.BASELINE_UNREADABLE, f"the baseline is unreadable for {host}: {why}")
    lacking = [each for each in completeness_findings(baseline, before, losses) if each.code in DAMAGE]
    lacking += [
        Finding(Code.HOST_MISSING, "has no record", host)
        for host in baseline["expected"]
        if host not in losses and not (host in before.hosts and before.hosts[host].drives)
    ]
    excluded = set(run["excluded"])
    for each in (each for each in lacking if each.host not in excluded):
        text = f"is missing from the baseline {baseline['run_id']}, which should have it"
        yield each._replace(code=Code.BASELINE_DAMAGED, text=text)


def _changes(comparison: Comparison) -> Iterator[Finding]:
    """Give one finding for each drive and row: that of its most serious change."""
    worst: dict[tuple[str, str, str], Finding] = {}
    kinds: dict[ChangeResult, tuple[Code, str]] = {
        WORSE: (Code.REGRESSION, "got worse than in the baseline"),
        UNDECIDED: (Code.CHANGE_UNDECIDED, "looks worse than in the baseline, but that could be noise"),
    }
    for each in comparison.worse_drives:
        detail = describe_change(each) + ("" if each["paired"] else ", against the baseline's median drive")
        detail = f"{each['direction']} {detail}" if each["title"] != each["name"] else detail
        detail = f"{each['model']}, {detail}"
        weight = max(each["ratio"], 1 / each["ratio"])
        finding = Finding(*kinds[each["result"]], each["host"], each["drive"], each["name"], detail, weight)
        other = worst.setdefault((each["host"], each["drive"], each["title"]), finding)
        if (finding.code.value, -weight) < (other.code.value, -other.weight):
            worst[each["host"], each["drive"], each["title"]] = finding
    return iter(worst.values())


def _drives(fleet: Fleet) -> Drives:
    return {(drive["host"], drive["id"]): drive for drive in fleet.drives() if drive["kind"] != "memory"}


def _selected(fleet: Fleet) -> Identities:
    """Return the drives that were selected, with those that were left out, of which only the name is known."""
    left_out = ((host, each["drive"]) for host, summary in sorted(fleet.hosts.items()) for each in summary.left_out)
    return {(host, name): DriveIdentity("", bool(name)) for host, name in left_out} | {
        key: DriveIdentity(drive["model"], bool(drive["serial"] or drive["wwid"]))
        for key, drive in _drives(fleet).items()
    }


def _repeated(names: Iterable[str]) -> set[str]:
    """Return the names that several drives have, as a cloud's local SSDs do. They cannot show that a drive moved."""
    return {name for name, count in Counter(names).items() if count > 1}


def _gone(old: Identities, new: Identities, old_hosts: set[str], manifest: Manifest) -> Iterator[Finding]:
    """Yield the baseline's drives and hosts that this run lacks, and say which of them were replaced.

    A new drive replaces one of its own host. On a new host, it replaces one of its model on a host that is gone.
    """
    departed = {key: drive for key, drive in old.items() if key not in new}
    arrived = {key: drive for key, drive in new.items() if key not in old}
    common = _repeated(name for _host, name in old) | _repeated(name for _host, name in new)
    places = {name: (host, name) for (host, name), drive in arrived.items() if drive.is_unique and name not in common}
    for host, name in list(departed):
        if name in places:  # It has moved.
            del departed[host, name], arrived[places.pop(name)]
    expected, excluded = set(manifest["expected"]), set(manifest["excluded"])
    spare = Counter(
        ("host", host) if host in old_hosts else ("model", drive.model) for (host, _name), drive in arrived.items()
    )
    with_drives = {host for host, _name in new}
    for (host, name), drive in departed.items():
        if host in excluded or (host in expected and host not in with_drives):
            continue  # It was not asked for, or it has a finding already.
        place = ("host", host) if host in expected else ("model", drive.model)
        if spare[place]:
            spare[place] -= 1
            yield Finding(Code.DRIVE_REPLACED, "was in the baseline, and a new drive has replaced it", host, name)
        elif host in expected:
            yield Finding(Code.DRIVE_GONE, "was in the baseline, and is gone. No new drive replaces it.", host, name)
        else:
            yield Finding(Code.HOST_GONE, "was in the baseline, and its host is not in this run", host, name)
    for host in sorted(old_hosts - {host for host, _name in old} - excluded):  # The baseline has no record of it.
        if host not in expected:
            yield Finding(Code.HOST_GONE, "was missing in the baseline, and is not in this run", host)
        elif host in with_drives:
            text = "was missing in the baseline, so the report cannot tell whether this host has lost a drive"
            yield Finding(Code.BASELINE_GAP, text, host)


def _errors_since(old: Drives, new: Drives) -> Iterator[Finding]:
    """Yield the media errors that came between the two runs."""
    common = {wwid for run in (old, new) for wwid in _repeated(drive["wwid"] for drive in run.values())}
    by_wwid = {drive["wwid"]: drive for drive in old.values() if drive["wwid"] and drive["wwid"] not in common}
    for (host, name), drive in new.items():
        earlier = old.get((host, name)) or by_wwid.get(drive["wwid"])
        first, last = earlier["smart_after"] if earlier else None, drive["smart_before"]
        if first and last and last["media_errors"] > first["media_errors"]:
            yield new_media_errors(SmartReadings(first, last), "since the baseline")._replace(host=host, drive=name)


def _not_compared(comparison: Comparison, before: Fleet, now: Fleet) -> Iterator[Finding]:
    """Yield the results that only one run has. A search's points are left out: it ends differently in each run."""
    suites = (suite for fleet in (before, now) for suite in fleet.suites if suite["stop_early"])
    searched = {name for suite in suites for curve in suite["curves"] for name in curve["points"]}
    for pool in (pool for pool in now.pools() if pool.key.name not in searched):
        why = "the drive was in use" if pool.in_use else f"the baseline has no such figure for {pool.key.model}"
        for result in pool.results:
            if id(result) not in comparison.compared:
                yield Finding(Code.NOT_COMPARED, f"not compared: {why}", result.host, result.drive, pool.key.name)
    steps = {key: {step["name"] for step in drive["steps"]} for key, drive in _drives(now).items()}
    measured = {(pool.key.name, pool.key.model) for pool in now.pools()}
    for pool in (pool for pool in before.pools() if pool.key.name not in searched):
        name = pool.key.name
        if (name, pool.key.model) not in measured:
            yield Finding(Code.POINT_DROPPED, f"measured on {pool.key.model} only in the baseline", point=name)
            continue
        for result in pool.results:
            if name not in steps.get((result.host, result.drive), [name]):
                text = "has no result, though the baseline and this run's other drives have one"
                yield Finding(Code.STEP_MISSING, text, result.host, result.drive, name)
