"""Fetch a host's record. It is stored at once, and kept out of Ansible's variables and AWX's events."""

from __future__ import annotations

import json
from typing import Any

from ...module_utils._model.record import Record
from .._analysis.wording import step_problems
from .._results.run_folder import RunFolder
from . import losses
from .action import BenchAction
from .watcher import EVENT


def collect(action: BenchAction, run_id: str, folder: RunFolder) -> dict[str, Any]:
    if action.is_windows:
        result = action.windows.collect_run(run_id, action.host)
    else:
        result = action.on_host("host_collect", run_id=run_id, host=action.host)
    record: Record = json.loads(result.pop("record"))
    result["changed"] = folder.save_record(record)
    losses.noted().forget_loss(action.host)
    problems = [
        f"{drive['drive']['id']}: {text}"
        for drive in record["drives"]
        for text in step_problems(drive["steps"], "failed")
    ]
    codes = {step["code"] for drive in record["drives"] for step in drive["steps"]}
    result["cut_short"] = bool(codes & {"deadline", "stopped"})
    return {**result, EVENT: "collected", **({"failed": True, "msg": "; ".join(problems)} if problems else {})}
