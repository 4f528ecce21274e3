"""fio as a process, and on a claimed drive."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Mapping, Sequence

from .._common.process import Process, empty_folder
from .._drives.guard import Claim
from .._drives.interrupt_counter import InterruptCounter
from .._drives.ocp import AmplificationMeter
from .._drives.sysfs import queue_folders
from .._model.certainty import Block
from .._model.drive import Drive
from .._model.durations import watchdog_limit_s
from .._model.metrics import DirectionName
from .._model.step import Step, is_pass, members_of, with_ramp, writes
from .._model.step_kinds import VERIFY, is_point, kind_of
from .._model.tool_result import ToolResult
from .._model.workload import DIRECTIONS
from .._tuning.hybrid import delay_files
from .completion import CROWDED, completion, interrupts_per_io, sleeps_per_io
from .fio_output import JOB_FILE, OUTPUT, check_data, last_report, read_blocks, read_groups, runtime_s_of, written_by
from .jobfile import Engine, descriptor_name, job_file
from .pass_layouts import layouts_of

READS, WRITES_AND_DISCARDS = 0, (4, 11)  # Fields of /sys/block/*/stat.
RESET = "the drive's interrupt lines were replaced during {point}, as after a controller reset: see dmesg"


class Fio(Process):
    """One run of fio. Its job file and output stay in `folder`."""

    def __init__(
        self,
        program: Sequence[str],
        jobs: str,
        step: Step,
        drive: Drive,
        folder: Path,
        descriptors: Sequence[int] = (),
        environment: Mapping[str, str] | None = None,
    ) -> None:
        options = ["--output-format=json+", f"--output={OUTPUT}", "--eta=never"]
        if "report_every_s" in step:
            options.append(f"--status-interval={round(1000 * step['report_every_s'])}ms")
        if not writes(step) and drive["kind"] != "memory":
            options.append("--readonly")
        limit_s = watchdog_limit_s(step, drive)
        super().__init__("fio", [*program, *options, JOB_FILE], folder, limit_s, descriptors, environment)
        self.step = step
        self._drive = drive
        self._layouts = layouts_of(step, drive)
        self.blocks: list[dict[DirectionName, Block]] = []  # Of a point that reports as it goes, once it has ended.
        self._groups: list[dict[str, Any]] = []
        empty_folder(folder)
        (folder / JOB_FILE).write_text(jobs)

    def groups(self) -> list[dict[str, Any]]:
        """fio's figures for each member of the step, or an error that says why there are none."""
        if not self._groups:
            output = self.folder / OUTPUT
            text = output.read_text(errors="replace") if output.exists() else ""
            check_data(self._printed.decode(errors="replace") + text)
            self.printed(text.partition("{")[0])
            self._groups = read_groups(text, [layout.check for layout in self._layouts])
            if "report_every_s" in self.step and is_point(self.step):
                with suppress(ValueError, LookupError):  # Without blocks, the point runs in full.
                    self.blocks = read_blocks(text)
            if "report_every_s" in self.step:  # The earlier reports would only take up room.
                output.write_text(json.dumps(last_report(text), indent=1))
        return self._groups

    def job(self) -> dict[str, Any]:
        """The figures of a step that has nothing beside it."""
        return self.groups()[0]

    def written_bytes(self) -> int:
        members = zip(members_of(self.step), self.groups())
        return round(sum(group["write"]["io_bytes"] * with_ramp(step, runtime_s_of(group)) for step, group in members))

    def results(self) -> list[ToolResult]:
        """One for each member of the step."""
        is_segment = "report_every_s" in self.step and is_point(self.step)  # A stall can overrun it many times.
        return [
            ToolResult(
                step["workload"]["engine"] or "",
                layout.directions(group, self.folder),
                group["usr_cpu"] + group["sys_cpu"],
                runtime_s=max(runtime_s_of(group), 0.001) if layout.may_end_early or is_segment else 0,
                shortfall=layout.shortfall(group),
                extra=layout.extra_figures(group, self.folder),
            )
            for step, layout, group in zip(members_of(self.step), self._layouts, self.groups())
        ]


class DriveFio(Fio):
    def __init__(
        self, program: str, claim: Claim, step: Step, engines: Sequence[Engine], cpus: list[int], folder: Path
    ) -> None:
        jobs = job_file(step, claim.drive, descriptor_name(claim.for_fio()), engines, cpus)
        descriptors = [claim.for_fio(), claim.descriptor]  # The second keeps the claim if fio outlives us.
        super().__init__([claim.system.which(program) or program], jobs, step, claim.drive, folder, descriptors)
        self._system = claim.system
        self._engines = engines
        claim.admit(writing=writes(step))
        # A drive raises an interrupt when it gives a log, so its logs are read outside the count.
        is_timed_write = writes(step) and not is_pass(step)
        self._meter = AmplificationMeter(claim.system, claim.ledger, claim.drive) if is_timed_write else None
        self._interrupts = InterruptCounter(claim.system, claim.drive)

    def progress(self) -> list[str]:
        """The drive's counts of writes and discards, for a pass.

        Empty if the kernel does not count them.
        """
        system, drive = self._system, self._drive
        if not is_pass(self.step) or drive["kind"] == "file":
            return []
        disks = queue_folders(drive)
        if not all(system.read_int(f"{disk}/queue/iostats") for disk in disks):
            return []
        counts = (system.read(f"{disk}/stat").split() for disk in disks)
        places = (*WRITES_AND_DISCARDS, READS) if kind_of(self.step) is VERIFY else WRITES_AND_DISCARDS
        return [field for fields in counts for index, field in enumerate(fields) if index in places]

    def results(self) -> list[ToolResult]:
        results, raised = super().results(), self._interrupts.raised()
        ios = sum(
            group[side]["total_ios"] * with_ramp(step, runtime_s_of(group))
            for step, group in zip(members_of(self.step), self.groups())
            for side in DIRECTIONS
        )
        # Some kernels read a hybrid setting back without obeying it, so it leaves the mode unknown.
        may_sleep = any(self._system.read_int(name) not in (None, -1) for name in delay_files(self._drive))
        modes_differ = len({engine.hipri for engine in self._engines}) > 1  # One count cannot tell the members apart.
        for found, engine, group in zip(results, self._engines, self.groups()):
            found.engine = engine.name
            found.interrupts_per_io = None if modes_differ else interrupts_per_io(engine, raised, ios)
            found.completion = completion(engine, found.interrupts_per_io, may_sleep, sleeps_per_io(group))
            found.reset = RESET.format(point=self.step["name"]) if raised.reset else ""
            if engine.hipri and engine.countable and raised.total and found.interrupts_per_io is None:
                found.doubt = CROWDED
        if self._meter and (ratio := self._meter.ratio(written_by(self.groups()))):
            results[0].extra["write_amplification"] = ratio
        return results
