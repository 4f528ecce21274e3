"""Bind a run's drives for the points that use SPDK, and give them back to the kernel for the other points and at the
end.
"""

from __future__ import annotations

import os
import time
from contextlib import ExitStack, suppress
from functools import partial
from typing import Callable, Mapping, Sequence

from .._common.errors import BenchError
from .._common.process import run_together
from .._drives import guard
from .._drives.ledger import Ledger
from .._drives.sysfs import block_folder
from .._host.store import Store
from .._host.system import System
from .._model.plan import Plan, Spdk
from .._model.step import Step, new_step, uses_spdk, writes
from .._model.step_kinds import POINT
from .._model.workload import SPDK, plain_workload
from .._spdk import spdk_resources
from .._spdk.binding import namespaces_to_bind
from .._spdk.recovery import start_watcher, take_lock
from .._spdk.spdk_tools import Namespace, spdk_process
from .._tuning.editor import Editor, editing
from .drive_run import DriveRun

TRIAL_S = 1


class SpdkSession:
    def __init__(self, system: System, store: Store, plan: Plan, spdk: Spdk, drives: Sequence[DriveRun]) -> None:
        self._system = system
        self._store = store
        self._plan = plan
        self._spdk = spdk
        self._drives = drives
        self._lock: int | None = None
        self._bound: set[str] = set()
        self._lost: list[DriveRun] = []

    def open(self, cpus: set[int]) -> None:
        """Tries each drive, so that a build that does not work shows before the preconditioning."""
        needing_spdk = [drive for drive in self._drives if any(map(uses_spdk, drive.pending.values()))]
        folder = self._store.run(self._plan["run_id"]).folder
        for drive in needing_spdk:
            with drive.containing_errors():
                if self._lock is None:
                    self._lock = take_lock(self._store)
                    start_watcher(self._system, self._store, folder)
                    self._edit(lambda editor: spdk_resources.clear_cores(editor, cpus))
                self._edit(spdk_resources.reserve_huge_pages)
                began = time.monotonic()
                self._bind(drive, writing=False)
                workload = plain_workload("randread", max(4096, drive.drive["sector_bytes"]), [1], SPDK)
                trial = drive.start_spdk(new_step("", POINT, workload, TRIAL_S), [max(cpus)], folder / "spdk-trial")
                run_together([trial])
                trial.results()
                self._unbind()
                drive.pace = drive.pace._replace(spdk_start_s=time.monotonic() - began - TRIAL_S)
            self._unbind()

    def ready_for(self, steps: Mapping[str, Step]) -> None:
        """Give each drive of a wave the driver that its step needs. `steps` has them by drive."""
        starting = [(drive, steps[drive.drive["id"]]) for drive in self._drives if drive.drive["id"] in steps]
        if any(drive.drive["pci_address"] in self._bound for drive, step in starting if not uses_spdk(step)):
            self._unbind()
        for drive, step in starting:
            with drive.containing_errors(step):
                if uses_spdk(step) and drive.drive["pci_address"] not in self._bound:
                    self._bind(drive, writing=any(uses_spdk(each) and writes(each) for each in drive.pending.values()))

    def close(self) -> None:
        if self._lock is not None:
            try:
                self._unbind()
                with suppress(BenchError):  # It stays on record, and collecting reports it.
                    self._edit(spdk_resources.return_all)
            finally:
                os.close(self._lock)

    def _bind(self, drive: DriveRun, writing: bool) -> None:
        system, address = self._system, drive.drive["pci_address"]
        targets = namespaces_to_bind(system, drive.drive, self._plan["targets"])
        spdk_resources.load_driver(system, address)
        for each in self._on(address):
            number = system.read_int(f"{block_folder(each.drive)}/nsid")
            if not number or self._lock is None:
                raise BenchError("sysfs does not give its namespace's number")
            namespace = Namespace(each.drive, number)
            each.start_spdk = partial(spdk_process, system, self._plan["fio"], self._spdk, self._lock, namespace)
            if each.claim and each.claim.is_held:
                each.claim.suspend(writing and each.claim.writable)
        # Afresh, and all at once: also a namespace that has no steps left, and so no claim.
        with ExitStack() as claims:
            for target in targets:
                claims.callback(guard.claim(system, Ledger(self._store.folder), target, writing=True).release)
        self._edit(lambda editor: spdk_resources.bind(editor, address, [target["drive"] for target in targets]))
        self._bound.add(address)

    def _unbind(self) -> None:
        away = [drive for drive in self._drives if drive.claim and not drive.claim.is_held and drive not in self._lost]
        if away:
            self._bound.clear()
            with suppress(BenchError):  # Claiming it again then fails for that drive alone.
                self._edit(spdk_resources.take_back)
            for drive in away:
                drive.claim_again()
            self._lost += [drive for drive in away if drive.claim and not drive.claim.is_held]

    def _on(self, address: str) -> list[DriveRun]:
        return [drive for drive in self._drives if drive.drive["pci_address"] == address]

    def _edit(self, change: Callable[[Editor], None]) -> None:
        with editing(self._system, self._store.folder, check=False) as editor:
            change(editor)
