"""What a run's points need of a host: drives, memory to page, SPDK."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from ...module_utils._common.errors import BenchError
from ...module_utils._drives.memory import LEAST_BYTES
from ...module_utils._model.plan import Paging, Spdk
from ...module_utils._model.step import Step, pages, uses_spdk
from .inputs import Inputs, as_bytes


class Needs(TypedDict):
    drives: bool
    paging: Paging | None
    spdk: Spdk | None


def read_needs(inputs: Inputs, points: Sequence[Step]) -> Needs:
    return {
        "drives": not (points and all(map(pages, points))),
        "paging": _paging(inputs) if any(map(pages, points)) else None,
        "spdk": _spdk(inputs) if any(map(uses_spdk, points)) else None,
    }


def _paging(inputs: Inputs) -> Paging:
    name, memory_drive = "fio_matrix_paging_memory", inputs["swap_tuning_memory_drive_technology"]
    allowed_bytes = None if inputs[name] is None else as_bytes(inputs[name], name) // 2**20 * 2**20
    if allowed_bytes is None and memory_drive:
        raise BenchError(f"Memory Drive Technology hides how much DRAM a host has. Give that in {name}.")
    if allowed_bytes is not None and allowed_bytes < LEAST_BYTES:
        raise BenchError(f"{name}: {inputs[name]!r} is below the minimum size, {LEAST_BYTES // 2**20}M.")
    return {"allowed_bytes": allowed_bytes, "pmbench": inputs["fio_matrix_pmbench"], "memory_drive": memory_drive}


def _spdk(inputs: Inputs) -> Spdk:
    path = inputs["spdk_path"]
    # The dynamic linker splits its lists at spaces and colons.
    if not path or not path.startswith("/") or not path.isprintable() or set(path) & set(" :;$"):
        given = f"{path!r} is not" if path else "set it to"
        raise BenchError(f"spdk_path: {given} the full path of the SPDK build on the hosts, without spaces or colons.")
    return {"path": path.rstrip("/"), "tool": inputs["spdk_tool"]}
