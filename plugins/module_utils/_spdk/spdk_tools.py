"""A point through the user's SPDK build: fio with its engine, or spdk_nvme_perf."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

from .._common.errors import BenchError
from .._common.process import Process, empty_folder
from .._fio.fio_process import Fio
from .._fio.jobfile import Engine, job_file
from .._host.system import System
from .._model.drive import Drive
from .._model.durations import watchdog_limit_s
from .._model.metrics import DirectionName
from .._model.plan import Spdk
from .._model.record import Direction
from .._model.step import Step, with_ramp
from .._model.tool_result import ToolResult
from .._model.workload import SPDK, is_mixed
from .._parsers.binned import binned_summary
from .._parsers.spdk_perf_output import PERF, Worker, read_perf

FILES = {"fio": ["build/fio/spdk_nvme"], "perf": [f"build/bin/{PERF}", "build/examples/perf"]}


class Namespace(NamedTuple):
    drive: Drive
    number: int


def find_tool(system: System, spdk: Spdk) -> tuple[str, str]:
    """The SPDK tool to use, and its file."""
    wanted = [
        (tool, f"{spdk['path']}/{name}") for tool in FILES for name in FILES[tool] if spdk["tool"] in (tool, "auto")
    ]
    for tool, path in wanted:
        if system.exists(path):
            return tool, path
    raise BenchError(f"spdk_path: this host has no {' or '.join(path for _tool, path in wanted[:2])}")


def _environment(spdk: Spdk) -> dict[str, str]:
    return {"LD_LIBRARY_PATH": f"{spdk['path']}/build/lib:{spdk['path']}/dpdk/build/lib"}  # For a shared build.


class SpdkFio(Fio):
    def results(self) -> list[ToolResult]:
        (found,) = super().results()
        found.completion = "polled"  # The drive has no interrupt handler to do otherwise with.
        return [found]


class Perf(Process):
    def __init__(
        self, path: str, spdk: Spdk, step: Step, namespace: Namespace, cpu: int, folder: Path, lock: int
    ) -> None:
        workload, self._step = step["workload"], step
        options = {
            "-r": f"trtype:PCIe traddr:{namespace.drive['pci_address']} ns:{namespace.number}",
            "-c": hex(1 << cpu),
            "-q": workload["depths"][0],
            "-o": workload["bs_bytes"],
            "-w": workload["rw"],
            "-M": workload["read_percent"] if is_mixed(workload) else None,
            "-t": math.ceil(step["runtime_s"]),
            "-a": math.ceil(step["ramp_s"]),
        }
        command = [path, *(str(word) for option in options.items() if option[1] for word in option), "-LL"]
        super().__init__(PERF, command, folder, watchdog_limit_s(step, namespace.drive), [lock], _environment(spdk))
        empty_folder(folder)

    def written_bytes(self) -> int:
        share = 1 - self._step["workload"]["read_percent"] / 100
        return round(self._worker().bytes_per_s * share * self._step["runtime_s"] * with_ramp(self._step))

    def results(self) -> list[ToolResult]:
        worker = self._worker()
        side: Direction = {
            "iops": worker.iops,
            "bytes_per_s": round(worker.iops * self._step["workload"]["bs_bytes"]),
            "latency": None,
            "series": {},
            "summaries": [binned_summary(worker.bins, worker.mean_ns, (worker.min_ns, worker.max_ns))],
        }
        unmixed: dict[int, DirectionName] = {100: "read", 0: "write"}
        direction = unmixed.get(self._step["workload"]["read_percent"], "all")
        return [ToolResult(PERF, {direction: side}, 100 * self.cpu_s / self.wall_s, completion="polled")]

    def _worker(self) -> Worker:
        tables = read_perf(self.printed())
        workers = [worker for table in tables if not table.error for worker in table.workers]
        if len(workers) != 1 or not workers[0].bins_are_whole:
            raise BenchError(
                f"{PERF} did not print a complete result for exactly one namespace. Its output is in {self.folder}"
            )
        if self.wall_s < self._step["runtime_s"]:  # A signal makes it print its figures and exit with 0.
            raise BenchError(f"{PERF} stopped after {self.wall_s:.0f} of {self._step['runtime_s']:g} s")
        return workers[0]


def spdk_process(
    system: System, fio: str, spdk: Spdk, lock: int, namespace: Namespace, step: Step, cpus: list[int], folder: Path
) -> Fio | Perf:
    """Make the process for one point.

    It names its one namespace, or SPDK would take every drive that is bound to its driver.
    """
    tool, path = find_tool(system, spdk)
    if tool == "perf":
        return Perf(path, spdk, step, namespace, cpus[0], folder, lock)
    filename = f"trtype=PCIe traddr={namespace.drive['pci_address'].replace(':', '.')} ns={namespace.number}"
    jobs = job_file(step, namespace.drive, filename, [Engine(SPDK)], cpus)
    environment = {**_environment(spdk), "LD_PRELOAD": path}
    return SpdkFio([system.which(fio) or fio], jobs, step, namespace.drive, folder, [lock], environment)
