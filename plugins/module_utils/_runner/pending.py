"""What is left of a plan for one drive."""

from __future__ import annotations

from .._fio.fio_output import JOB_FILE
from .._host.store import RunFiles
from .._model.drive import Target
from .._model.plan import Plan, is_acceptance_test
from .._model.record import is_finished
from .._model.searches import unneeded
from .._model.step import Step, may_run
from .._model.step_kinds import kind_of


def finished_steps(run: RunFiles, plan: Plan, target: Target) -> set[str]:
    """The steps that are not to run again. In an acceptance test, wrong data or an I/O error ends them all."""
    results = run.results(plan, target)
    if is_acceptance_test(plan) and any(result["code"] in ("wrong_data", "io_error") for result in results.values()):
        return {step["name"] for step in plan["steps"]}
    return {name for name, result in results.items() if is_finished(result)} | unneeded(plan, results)


def pending_steps(run: RunFiles, plan: Plan, target: Target) -> list[Step]:
    """The steps still to run: the unfinished ones, and their preconditioning again if what it made is gone."""
    finished = finished_steps(run, plan, target)
    steps = [step for step in plan["steps"] if may_run(step, target) and step["rung"] in ("", plan["rung"])]
    job_files = (
        (run.result_file(plan, target, step).with_name(JOB_FILE), step)
        for step in steps
        if kind_of(step).prepares_contents
    )
    _time, present = max(
        ((path.stat().st_mtime, step["stage"]) for path, step in job_files if path.exists()), default=(0, 0)
    )
    gone = target["drive"]["kind"] == "file"  # It went with its runner.
    pending = []
    for stage in sorted({step["stage"] for step in steps if step["name"] not in finished}):
        gone = gone or stage != present  # The stage whose preparation wrote last.
        pending += [
            step
            for step in steps
            if step["stage"] == stage and (step["name"] not in finished or (gone and kind_of(step).prepares_contents))
        ]
    return pending
