"""A Windows host. Each public method does the host's part of the action of its name, and returns what Linux does."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

import yaml

from ...module_utils._common.errors import AbsentError, BenchError
from ...module_utils._common.packing import pack_json, unpack_json
from ...module_utils._model.durations import Pace, step_length_s
from ...module_utils._model.plan import Plan
from ...module_utils._model.setting_state import NOT_SET, WOULD_CHANGE
from ...module_utils._model.step import may_run
from ...module_utils._model.step_kinds import is_point
from ...module_utils._model.upgrades import upgraded_plan
from ...module_utils._runner.launch import check_same_consent, continued, what_was_asked
from .._config.inputs import ROLES, SPEC_LOADER, Inputs, as_choice
from . import disks
from .commands import FILL_PIECE_S, job_key, jobs_of
from .windows_record import record_of

STATE_DIR = r"C:\Program Files\nvmefleet"  # The system runs a script from it, and any user may write in ProgramData.
RUNNER = (
    ROLES / "diskspd/files/runner.ps1",
    *(ROLES.parent / f"plugins/module_utils/Nvmefleet{name}.psm1" for name in ("State", "Disks")),
)
PACE = Pace(write_bytes_per_s=1.5e9, random_bytes_per_s=0.3e9, fio_start_s=3)


def wanted_settings(inputs: Inputs, profile: str) -> list[dict[str, Any]]:
    """Every Windows setting, each marked as wanted or not. One that is not wanted is put back."""
    known = yaml.load((ROLES / "windows_tuning/files/settings.yml").read_bytes(), SPEC_LOADER)
    names = inputs["windows_tuning_settings"]
    for name in names or ():
        as_choice(name, "windows_tuning_settings", known)
    if names is None or profile == "none":
        names = {"benchmark": known, "production": ["power_plan"], "none": []}[profile]
    if "power_buttons" in names and "power_plan" not in names:
        raise BenchError(
            "windows_tuning_settings: power_buttons needs power_plan. Add power_plan, or remove power_buttons."
        )
    return [{"name": name, "wanted": name in names, **setting} for name, setting in known.items()]


def _plan_of(packed: str) -> Plan:
    return upgraded_plan(unpack_json(packed))


class WindowsHost:
    def __init__(self, module: Callable[..., dict[str, Any]], inputs: Inputs) -> None:
        self._module = module
        self._inputs = inputs

    def tune(self, profile: str) -> dict[str, Any]:
        return self._module("win_tune", settings=json.dumps(wanted_settings(self._inputs, profile)))

    def audit_host(self, select: list[dict[str, Any]]) -> dict[str, Any]:
        profile = self._inputs["nvmefleet_tuning"].replace("none", "production")
        wanted = [each for each in wanted_settings(self._inputs, profile) if each["wanted"]]
        tuning, found = self._module("win_tune", settings=json.dumps(wanted), only_look=True), self._run("look")
        chosen = disks.selected(found["disks"], select)
        drives = [
            {
                **disks.drive_of(disk),
                "users": disk["obstacles"],
                "contents": [],  # Data is one of the obstacles.
                "smart": None,
                "selected": disk in chosen,
            }
            for disk in found["disks"]
        ]
        settings = [{**each, "state": each["state"].replace(WOULD_CHANGE, NOT_SET)} for each in tuning["settings"]]
        return {"audit": {"system": found["system"], "settings": settings, "findings": [], "drives": drives}}

    def find_drives(self, select: list[dict[str, Any]], **given: Any) -> dict[str, Any]:
        if given["for_swap"] or given["paging"] or given["spdk"]:
            raise BenchError("Swap, paging and SPDK are for Linux hosts. Leave this one out with -l.")
        files = json.dumps([selector for selector in select if "file" in selector])
        found = self._run("find", run_id=given["run_id"], files=files, diskspd=self._inputs["diskspd_path"])
        seen = {"disks": [{"serial": disk["serial"], "wwid": disk["wwid"]} for disk in found["disks"]]}
        earlier: Plan | None = _plan_of(found["plan"]) if found["plan"] else None
        try:
            if earlier:
                targets = [disks.consented(each["drive"], given["erase"]) for each in earlier["targets"]]
                left_out = earlier["left_out"]
                if found["running"]:
                    check_same_consent(earlier, targets)
            else:
                targets, left_out = disks.find_targets(found["disks"], select, given["erase"])
        except BenchError as error:
            return {**seen, "failed": True, "msg": str(error), "nvmefleet_absent": isinstance(error, AbsentError)}
        return {
            **seen,
            "targets": targets,
            "left_out": left_out,
            "diskspd": found["diskspd"],
            "attached": bool(earlier),
            "earlier_plan": found["plan"],
            "asked_earlier": earlier and what_was_asked(earlier),
            "finished_steps": {
                drive["id"]: [step["name"] for step in earlier["steps"] if job_key(drive, step) in found["done"]]
                for drive in (target["drive"] for target in targets)
                if earlier
            },
            "no_trial_boot": "",
            "cores": [{"cpu": 0, "node": 0}],  # So that the estimate has the drives take turns, as they do.
            **{"running_rung": "", "boot_is_tuned": False, "powered_s": 0, "has_fio": True, "has_sprandom": False},
        }

    def start_run(
        self, found: Mapping[str, Any], plan: str, keep_runs: int, deadline_s: float | None
    ) -> dict[str, Any]:
        """Start the runner. `found` is what find_drives() returned."""
        whole = continued(_plan_of(found["earlier_plan"]) if found["earlier_plan"] else None, unpack_json(plan))
        work = {
            "diskspd": found["diskspd"],
            "settle_s": whole["settle_s"],
            "notes": {code: code for code in ("deadline", "stopped", "disturbed")},
            "targets": jobs_of(whole),
        }
        started = self._run(
            "start",
            run_id=whole["run_id"],
            plan=pack_json(whole),
            work=json.dumps(work),
            runner={path.name: path.read_text(encoding="ascii") for path in RUNNER},
            keep_runs=keep_runs,
            deadline_s=None if deadline_s is None else round(deadline_s),
        )
        lengths_s = [
            step_length_s(step, target["drive"], PACE) + (0 if is_point(step) else FILL_PIECE_S)
            for target in whole["targets"]
            for step in whole["steps"]
            if may_run(step, target) and job_key(target["drive"], step) not in started["done"]
        ]
        remaining_s = whole["settle_s"] + sum(lengths_s) if lengths_s else None
        return {"changed": started["changed"], "remaining_s": remaining_s, "errors": []}

    def collect_run(self, run_id: str, host: str) -> dict[str, Any]:
        found = self._run("collect", run_id=run_id)
        results = {key: json.loads(text) for key, text in found["results"].items()}
        record = record_of(host, _plan_of(found["plan"]), json.loads(found["system"]), results, found["died"])
        return {"record": json.dumps(record)}

    def stop_run(self, run_id: str | None) -> dict[str, Any]:
        return self._run("stop", run_id=run_id)

    def _run(self, do: str, **arguments: object) -> dict[str, Any]:
        return self._module("win_run", do=do, **arguments)
