"""Compare SPDK with the kernel's engines. The workload and the drive are the same, so the difference is software."""

from __future__ import annotations

import statistics
from collections.abc import Iterator

from ...module_utils._model.workload import SPDK
from .drive_result import DriveResult
from .fleet import Fleet, Pool
from .report_format import EngineFigures, OverheadEntry


def overheads_of(fleet: Fleet) -> list[OverheadEntry]:
    alike: dict[tuple[object, ...], list[Pool]] = {}
    for pool in (pool for pool in fleet.pools() if pool.whole and not pool.in_use):
        key = pool.key
        alike.setdefault((pool.load, pool.rung, key.model, key.latency_kind, key.preconditioned), []).append(pool)
    return [
        overhead
        for pools in alike.values()
        for spdk in filter(_is_spdk, pools)
        for kernel in pools
        if not _is_spdk(kernel)
        for overhead in _overhead(spdk, kernel)
    ]


def _is_spdk(pool: Pool) -> bool:
    return pool.key.engine.startswith(SPDK)


def _overhead(spdk: Pool, kernel: Pool) -> Iterator[OverheadEntry]:
    """Yield the comparison of two pools, if they have a drive in common."""
    theirs = {result.name: result for result in kernel.results if result.figures.mean_ns}
    pairs = [
        (result, theirs[result.name]) for result in spdk.results if result.name in theirs and result.figures.mean_ns
    ]
    if pairs:
        extra_ns = [(slow.figures.mean_ns or 0) - (fast.figures.mean_ns or 0) for fast, slow in pairs]
        yield {
            "model": spdk.key.model,
            "drives": len(pairs),
            "overhead_ns": statistics.median(extra_ns),
            "spdk": _side(spdk, [pair[0] for pair in pairs]),
            "kernel": _side(kernel, [pair[1] for pair in pairs]),
        }


def _side(pool: Pool, results: list[DriveResult]) -> EngineFigures:
    return {
        "name": pool.key.name,
        "engine": pool.key.engine,
        "completion": pool.key.completion,
        "iops": statistics.median(result.figures.iops for result in results),
        "mean_ns": statistics.median(result.figures.mean_ns or 0 for result in results),
    }
