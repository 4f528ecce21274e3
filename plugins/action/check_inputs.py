"""Check every role's variables, so that a mistake in the last role stops the first."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._ansible.action import BenchAction
from ..plugin_utils._ansible.tags import unselected_roles
from ..plugin_utils._config import tuning_inputs
from ..plugin_utils._config.drive_inputs import read_consent, read_selectors
from ..plugin_utils._config.inputs import VARIABLES, as_amount, as_seconds
from ..plugin_utils._config.needs import read_needs
from ..plugin_utils._config.rungs import read_repeats
from ..plugin_utils._config.suites import read_matrix
from ..plugin_utils._plan.preconditioning import read_preconditioning
from ..plugin_utils._results.run_folder import choose_run_id
from ..plugin_utils._windows.windows_host import wanted_settings


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        self.check_strategy()
        self.check_playbook()
        values = {name: self.inputs[name] for name in VARIABLES}
        choose_run_id(self.inputs, self.variables)
        if self.is_windows:
            wanted_settings(self.inputs, values["nvmefleet_tuning"])
        as_seconds(values["nvmefleet_settle"], "nvmefleet_settle")
        read_selectors(self.inputs, self.host_path)
        read_consent(self.inputs)
        as_amount(values["nvmefleet_max_drive_writes"], "nvmefleet_max_drive_writes")
        preconditioning = read_preconditioning(self.inputs)
        needs = read_needs(self.inputs, read_matrix(self.inputs).points)
        read_repeats(self.inputs, in_ladder=False)
        for role in tuning_inputs.ROLES:
            tuning_inputs.wanted_by(role, self.inputs)
        tuning_inputs.reboot_options(self.inputs)
        tuning_inputs.swap_wanted(self.inputs)
        self.state_dir()
        unselected = unselected_roles(self._task.tags, self.variables)
        roles = [role for role in self.arguments["roles"] if not (self.arguments["follow_tags"] and role in unselected)]
        options: dict[str, object] = {}
        if "precondition" in roles:
            options["format_to"] = preconditioning.sector_bytes
        if "fio_matrix" in roles:
            options.update(memory_only=not needs["drives"], paging=needs["paging"], spdk=needs["spdk"])
        return {"deadline": self.deadline, "needs": options, "roles": roles, "unselected": unselected}
