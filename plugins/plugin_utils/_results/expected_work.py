"""Write down what a run is expected to deliver, before any host measures. The verdict holds the records to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ...module_utils._model.plan import Plan
from ...module_utils._model.step import members_of, result_name
from .run_folder import ExpectedWork, RunFolder, as_planned, work_by_drive


def expect_plans(folder: RunFolder, plans: Mapping[str, Plan], own_points: Mapping[str, list[str]]) -> None:
    """Note the plans' steps in the run's folder. A call that attaches may add steps, and takes none away."""
    work = {
        host: {name: _work(plan, name, own_points[host]) for name in (each["drive"]["id"] for each in plan["targets"])}
        for host, plan in plans.items()
    }
    folder.note(planned=as_planned(work_by_drive([*folder.manifest()["planned"], *as_planned(work)])))


def _work(plan: Plan, drive: str, own_points: list[str]) -> ExpectedWork:
    wanted = (step for step in plan["steps"] if drive in step["drives"] and not step["optional"])
    steps = Counter(result_name(member) for step in wanted for member in members_of(step))
    return {"steps": dict(steps), "own_points": own_points}
