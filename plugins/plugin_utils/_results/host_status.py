"""Look at a host's run as lightly as can be: one shell, which leaves a mark and becomes one `tail`."""

from __future__ import annotations

import json
import re
import shlex
from typing import TypedDict

from ...module_utils._common.errors import BenchError
from ...module_utils._model.plan import Plan
from ...module_utils._model.progress import GLANCE_FILE, PROGRESS_FILE, RUNNER_FILE, Progress, process_mark
from ...module_utils._model.record import RECORD_FORMAT, DriveRecord, Record, with_those_beside
from ...module_utils._model.upgrades import upgraded_plan

BOOT_ID, UPTIME = "/proc/sys/kernel/random/boot_id", "/proc/uptime"
NO_RUN = "nvmefleet: no run"


class HostStatus(TypedDict):
    run_id: str
    state: str
    remaining_s: float | None
    failures: list[str]


def status_command(state_dir: str) -> str:
    return (
        f"[ -d {shlex.quote(state_dir)} ] && {{ cd {shlex.quote(state_dir)} || exit; }} && [ -e {RUNNER_FILE} ] "
        f"|| {{ echo {NO_RUN}; exit 0; }}; read pid run < {RUNNER_FILE} && true > {GLANCE_FILE} && "
        f'exec tail -v -n +1 {PROGRESS_FILE} {BOOT_ID} {UPTIME} "/proc/$pid/stat" "runs/$run/plan.json" '
        '"runs/$run"/drive*/steps/*/result.json'
    )


def read_status(host: str, output: str) -> tuple[HostStatus, Record | None]:
    """From what the command printed, to the host's state and a record of its finished steps."""
    _before, *parts = re.split(r"^==> (.*) <==$", output.replace("\r", ""), flags=re.MULTILINE)
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    if not files and NO_RUN in output:
        return {"run_id": "", "state": "no run", "remaining_s": None, "failures": []}, None
    try:
        progress: Progress = json.loads(files[PROGRESS_FILE])
        plan = files.get(f"runs/{progress['run_id']}/plan.json")
        return _status_of(progress, files), _record_of(host, upgraded_plan(json.loads(plan)), files) if plan else None
    except (ValueError, LookupError) as error:
        raise BenchError(f"The host's state could not be read. It printed: {output.strip()[-300:]}") from error


def _status_of(progress: Progress, files: dict[str, str]) -> HostStatus:
    stat = next((text for name, text in files.items() if name.endswith("/stat")), "")
    age_s, remaining_s = float(files[UPTIME].split()[0]) - progress["uptime_s"], None
    if progress["has_ended"]:
        state = f"cut short: {progress['cut_short']}" if progress["cut_short"] else "ended"
    elif process_mark(files[BOOT_ID], stat) != progress["process"]:
        state = "the runner has died"
    elif age_s > progress["next_s"] + 60:
        state = "the runner seems stuck"
    else:
        state, remaining_s = ", ".join(progress["steps"][:3]) or "starting", max(progress["remaining_s"] - age_s, 0)
    return {"run_id": progress["run_id"], "state": state, "remaining_s": remaining_s, "failures": progress["failures"]}


def _record_of(host: str, plan: Plan, files: dict[str, str]) -> Record:
    drives: list[DriveRecord] = []
    for number, target in enumerate(plan["targets"]):
        folder = f"runs/{plan['run_id']}/drive{number}/steps"
        stored = [(step, files.get(f"{folder}/{step['name']}/result.json")) for step in plan["steps"]]
        steps = [result for step, text in stored if text for result in with_those_beside(step, json.loads(text))]
        drives.append(
            DriveRecord(
                drive=target["drive"], in_use=target["in_use"], smart_before=None, smart_after=None, steps=steps
            )
        )
    return Record(
        format=RECORD_FORMAT, host=host, run_id=plan["run_id"], system={}, settings=[], left_out=[], drives=drives
    )
