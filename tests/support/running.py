"""Running one step of a plan in the test's own process."""

import os

from ansible_collections.nvmefleet.bench.plugins.module_utils._common import process as processes
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.drive_run import DriveRun
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.schedule import Placement


def step_folder(store, name):
    return store.run("r1").folder / "drive0/steps" / name


def run_last_step(system, store, the_plan):
    """In this process, so that stand-ins apply."""
    target, step = the_plan["targets"][0], the_plan["steps"][-1]
    drive, cpu = DriveRun(system, store, the_plan, target), min(os.sched_getaffinity(0))
    drive.open(cpu)
    if step["name"] in drive.pending:
        (process,), finish = drive.prepare(step, Placement(drive.drive, [cpu], False))
        processes.run_together([process])
        finish()
    drive.close()
    return store.run("r1").results(the_plan, target)[step["name"]]
