"""Paging points: twice as much memory mapped as a limit allows, and proof that it was paged."""

from __future__ import annotations

import math
import os
from functools import partial
from pathlib import Path
from typing import Callable, Sequence, cast

from .._common.errors import BenchError
from .._common.process import Process, empty_folder
from .._drives.memory import check_can_page, limit_bytes
from .._fio.fio_process import Fio
from .._fio.jobfile import Engine, descriptor_name, job_file
from .._host.meminfo import swap_ins
from .._host.topology import physical_cores
from .._model.durations import watchdog_limit_s
from .._model.metrics import DirectionName
from .._model.plan import Paging
from .._model.record import Direction
from .._model.step import Step
from .._model.tool_result import ToolResult
from .._model.workload import MMAP, PMBENCH
from .._parsers.pmbench_output import read_pmbench
from .target_run import PreparedStep, TargetRun

LEAST_PAGED_SHARE = 0.1  # About half of the accesses should miss.
UNPROVEN = "the kernel cannot see Memory Drive Technology's paging, so nvmefleet cannot confirm that paging happened"


class PagingRun(TargetRun):
    _memory: int | None = None

    def close(self) -> None:
        if self._memory is not None:
            os.close(self._memory)
            self._memory = None

    @property
    def _paging(self) -> Paging:
        if not self._plan["paging"]:
            raise BenchError("the plan does not say how to page")
        return self._plan["paging"]

    def _open(self, cpu: int) -> None:
        self._drop_stale_results()
        check_can_page(self._system, self._paging, self.drive)

    def _prepare(self, step: Step, cpus: list[int], folder: Path) -> PreparedStep:
        self.close()  # In case an earlier attempt was disturbed.
        check_can_page(self._system, self._paging, self.drive)
        if step["workload"]["engine"] == PMBENCH:
            processes = self._pmbenches(step, cpus, folder)
            result = partial(_pmbench_result, processes, len(cpus))
            return PreparedStep(processes, partial(self._finish, step, processes, result, swap_ins(self._system)))
        self._memory = os.memfd_create("nvmefleet")
        os.ftruncate(self._memory, self.drive["size_bytes"])
        jobs = job_file(step, self.drive, descriptor_name(self._memory), [Engine(MMAP)], cpus)
        fio = Fio(self._limited(1, self._plan["fio"]), jobs, step, self.drive, folder, [self._memory])
        return PreparedStep([fio], partial(self._finish, step, [fio], lambda: fio.results()[0], swap_ins(self._system)))

    def _limited(self, share: float, program: str) -> list[str]:
        limit = f"--property=MemoryMax={int(share * limit_bytes(self._paging, self.drive))}"
        scope = ["systemd-run", "--scope", "--quiet", "--collect", "--description=nvmefleet paging", limit]
        return [*scope, self._system.which(program) or program]

    def _pmbenches(self, step: Step, cpus: list[int], folder: Path) -> list[Process]:
        """Make one pmbench for each NUMA node. Its pages are that node's, because it touches them first from there."""
        node_of = {core["cpu"]: core["node"] for core in physical_cores(self._system, cpus)}
        program, processes = self._system.which(str(self._paging["pmbench"])) or "", []
        for node in sorted(set(node_of.values())):
            own = [cpu for cpu in cpus if node_of[cpu] == node]
            share = len(own) / len(cpus)
            size_mib = int(share * self.drive["size_bytes"]) // 2**20
            # Once -i has filled the memory, a warm-up changes nothing but the count of swap-ins.
            options = f"-i -c -z -a histo -j {len(own)} -s {size_mib} -m {size_mib}"
            options += f" -r {step['workload']['read_percent']}"
            command = [*self._limited(share, "taskset"), "-c", ",".join(map(str, sorted(set(own)))), program]
            command += [*options.split(), str(math.ceil(step["runtime_s"]))]
            empty_folder(folder / f"node{node}")
            processes.append(Process(PMBENCH, command, folder / f"node{node}", watchdog_limit_s(step, self.drive)))
        return processes

    def _finish(
        self, step: Step, processes: Sequence[Process], result: Callable[[], ToolResult], swap_ins_before: int
    ) -> None:
        self.close()
        with self.containing_errors(step):
            found, unseen = result(), self._paging["memory_drive"]
            # The host's count alone could be other work's, and faults alone could be zswap's.
            paged = min(swap_ins(self._system) - swap_ins_before, sum(each.major_faults for each in processes))
            accesses = round(sum(side["iops"] for side in found.directions.values()) * step["runtime_s"])
            if paged < LEAST_PAGED_SHARE * accesses and not unseen:
                raise BenchError(
                    f"it did not page: {paged:,} swap-ins for {accesses:,} accesses. "
                    "Is zswap on, or the kernel's memory controller off?"
                )
            found.extra["swap_ins"] = paged
            notes = "\n".join(filter(None, [self._host.note, UNPROVEN if unseen else ""]))
            self._save(step, "done", notes, self._measurement(step, found, preconditioned=False))


def _pmbench_result(processes: Sequence[Process], jobs: int) -> ToolResult:
    directions: dict[DirectionName, Direction] = {}
    for process in processes:
        try:
            (report,) = read_pmbench(process.printed())
        except ValueError as error:
            raise BenchError("pmbench printed no report") from error
        if report.error:
            raise BenchError(f"pmbench: {report.error}")
        for name, side in report.directions.items():
            total = directions.setdefault(
                cast(DirectionName, name), {"iops": 0, "bytes_per_s": 0, "latency": None, "series": {}, "summaries": []}
            )
            total["iops"] += side.iops
            total["bytes_per_s"] += side.bytes_per_s
            total["summaries"].append(side.summary)
    return ToolResult(PMBENCH, directions, 100 * sum(each.cpu_s / each.wall_s for each in processes) / jobs)
