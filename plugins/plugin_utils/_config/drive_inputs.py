"""drives_select and the consent lists, checked."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._model.drive import Drive
from .inputs import Inputs, as_bytes, as_text, check_keys

KINDS = ("serial", "wwid", "model", "pci_id", "path", "query", "file")
SMALLEST_SCRATCH_BYTES = 2**20
PAGE_BYTES = 4096


def read_selectors(inputs: Inputs, host_path: Callable[[str, str], str]) -> list[dict[str, Any]]:
    selectors = [
        _selector(item, f"drives_select[{index}]", host_path) for index, item in enumerate(inputs["drives_select"])
    ]
    if not selectors:
        raise BenchError("drives_select is empty, so there is no drive to measure.")
    files = [selector["file"] for selector in selectors if "file" in selector]
    for name in files:
        if files.count(name) > 1:
            raise BenchError(f"drives_select names the file {name} twice.")
    return selectors


def read_consent(inputs: Inputs) -> dict[str, Any]:
    lists = {
        name: [as_text(item, f"drives_{name}") for item in inputs[f"drives_{name}"]]
        for name in ("erase", "erase_signatures")
    }
    return {**lists, "read_in_use": inputs["drives_read_in_use"]}


def _selector(item: object, where: str, host_path: Callable[[str, str], str]) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise BenchError(
            f"{where}: {item!r} is not a selector, such as {{serial: PHKS1234}} or {{path: /dev/nvme0n1}}."
        )
    check_keys(item, where, [*KINDS, "size"], "a key of a selector")
    kinds = [key for key in item if key != "size"]
    if len(kinds) != 1 or ("size" in item) != (kinds == ["file"]):
        raise BenchError(f"{where} needs exactly one of {', '.join(KINDS[:-1])}, or else file with size.")
    kind = kinds[0]
    value = as_text(item[kind], f"{where}.{kind}")
    if not value or (kind != "query" and not value.isprintable()):
        raise BenchError(f"{where}.{kind}: {value!r} is empty or holds a control character.")
    if kind == "file":
        size_bytes = as_bytes(item["size"], f"{where}.size") // PAGE_BYTES * PAGE_BYTES
        if size_bytes < SMALLEST_SCRATCH_BYTES:
            raise BenchError(f"{where}.size: {item['size']!r} is below the minimum size, 1M.")
        return {"file": host_path(value, f"{where}.file"), "size": size_bytes}
    if kind == "path" and not value.startswith("/"):
        raise BenchError(f"{where}.path: {value!r} is not a full path, such as /dev/nvme0n1.")
    if kind == "pci_id" and not re.fullmatch(r"[0-9a-fA-F]{4}:[0-9a-fA-F]{4}", value):
        raise BenchError(f"{where}.pci_id: {value!r} is not a vendor and a device, such as 8086:2701.")
    if kind == "query":
        _search(value, [])
    return {kind: value}


def _search(query: str, drives: list[Drive]) -> Any:
    try:
        import jmespath  # Here, so that only those who write a query need it.
    except ImportError as error:
        raise BenchError("drives_select: a query needs the Python package jmespath on the controller.") from error
    try:
        return jmespath.search(query, drives)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        raise BenchError(f"drives_select: the query {query!r} fails: {' '.join(str(error).split())}") from error


def resolve_queries(selectors: list[dict[str, Any]], list_disks: Callable[[], list[Drive]]) -> list[dict[str, Any]]:
    """Replace each query with the paths of the NVMe drives that it picks, since hosts have no JMESPath."""
    resolved = [selector for selector in selectors if "query" not in selector]
    drives = [disk for disk in list_disks() if disk["kind"] == "nvme"] if resolved != selectors else []
    for query in (selector["query"] for selector in selectors if "query" in selector):
        found = _search(query, drives)
        for drive in found if isinstance(found, list) else filter(None, [found]):
            if drive not in drives:
                raise BenchError(
                    f"drives_select: the query {query!r} must give whole drives, as [?numa_node == `0`] does."
                )
            resolved.append({"path": drive["path"]})
    return resolved
