"""A sliced job. Each slice publishes its records as an artifact, and a later job puts them together."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._common.files import write_json
from ...module_utils._common.packing import pack_json, unpack_json
from ...module_utils._model.record import Record
from .._config.criteria import Criteria, Limit, no_criteria
from .._config.inputs import as_int
from .._config.spelling import SLICE_PREFIX
from .run_folder import RUN_ID, Manifest, RunFolder

LARGEST_CHARACTERS = 500_000  # AWX blanks an event above 700,000.
FILE = re.compile(r"run\.json|(hosts|lost)/[^/]+\.json")


def folder_name(run_id: str, hosts: Iterable[str]) -> str:
    """The name of a slice's folder. A job cannot see its slice's number, so its hosts tell it from the others."""
    return f"{run_id}.slice-{hashlib.sha256(json.dumps(sorted(hosts)).encode()).hexdigest()[:12]}"


def publish(folder: RunFolder) -> dict[str, dict[str, Any]]:
    """A slice's artifact.

    It has a key of its own, because AWX merges artifacts by key, and no records if they are too large.
    """
    manifest = folder.manifest()
    files: dict[str, object] = {"run.json": manifest}
    for host in manifest["expected"]:
        if record := folder.record(host):
            files[folder.file_name("hosts", host)] = _without_series(record)
        if loss := folder.loss(host):
            files[folder.file_name("lost", host)] = loss
    packed = pack_json(files)
    about = {"run_id": manifest["run_id"], "folder": folder.path.name, "hosts": len(manifest["expected"])}
    key = SLICE_PREFIX + folder.path.name.rpartition("-")[2]
    return {key: {**about, "files": packed if len(packed) <= LARGEST_CHARACTERS else None}}


def _without_series(record: Record) -> Record:
    """Drop a record's series. They are most of its size, and no percentile or verdict depends on them."""
    for step in (step for drive in record["drives"] for step in drive["steps"]):
        for side in step["measurement"]["directions"].values() if step["measurement"] else ():
            side["series"] = {}
    return record


def published(variables: Mapping[str, Any]) -> list[dict[str, Any]]:
    found = []
    for key in sorted(key for key in variables if key.startswith(SLICE_PREFIX)):
        given = variables[key]
        if not (isinstance(given, Mapping) and _is_named_as_a_slice(given)):
            raise BenchError(f"{key} is not what a slice publishes.")
        texts = {name: given.get(name) and str(given[name]) for name in ("run_id", "folder", "files")}
        found.append({**texts, "hosts": as_int(given.get("hosts"), f"{key}.hosts")})
    return found


def _is_named_as_a_slice(given: Mapping[str, Any]) -> bool:
    """Whether an artifact's run id and folder are plain names. Both become folders, so neither may lead elsewhere."""
    run_id, _slice, key = str(given.get("folder")).partition(".slice-")
    return all(RUN_ID.fullmatch(name) for name in (str(given.get("run_id")), run_id, key))


def unpack_into(path: Path, packed: str) -> None:
    try:
        for name, content in unpack_json(packed).items():
            if not FILE.fullmatch(name):
                raise ValueError(f"it has a file {name!r}")
            write_json(path / name, content, indent=None)
    except (ValueError, AttributeError, RecursionError) as error:
        raise BenchError(f"the artifact of {path.name} is damaged: {error}") from error


def joined_criteria(manifests: Iterable[Manifest]) -> Criteria:
    """Join the slices' criteria into those that an unsliced run would have had."""
    criteria, limits = no_criteria(), dict[str, Limit]()
    for own in (manifest["criteria"] for manifest in manifests):
        for limit in own["lines"]:
            joined = limits.setdefault(json.dumps({**limit, "hosts": []}, sort_keys=True), {**limit, "hosts": []})
            joined["hosts"] = sorted({*joined["hosts"], *limit["hosts"]})
        for variable, values in own["groups"].items():
            criteria["groups"].setdefault(variable, {}).update(values)
        criteria["health"] |= own["health"]
        criteria["accepting"] |= own["accepting"]
        criteria["baseline"] = criteria["baseline"] or own["baseline"]
    return {**criteria, "lines": list(limits.values())}
