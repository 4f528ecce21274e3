"""Look at all hosts' drives together."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.action import BenchAction
from ..plugin_utils.preview import drive_lines
from ..plugin_utils.run_folder import RunFolder
from ..plugin_utils.survey import shared_drives
from ..plugin_utils.text import some


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        found = {host: result for host, (result,) in self.of_each_host("__drives_found", lost_too=True).items()}
        disks = {host: result.get("disks", []) for host, result in found.items()}
        # One list of serials often serves a whole fleet, so only a name that fits no host at all is suspect.
        known = {name for host_disks in disks.values() for disk in host_disks for name in disk.values()}
        selected, consented = (
            {name for result in found.values() for name in result.get(key, []) if not name.startswith("/")} - known
            for key in ("selected_names", "consented_names")
        )
        if selected | consented:
            self._display.warning(
                f"None of these hosts has a drive with the serial or WWID {some(selected | consented)}."
            )
        run = self.variables.get("__nvmefleet_run")
        if not run:  # The role runs alone, so no plan will list them.
            targets = {host: result["targets"] for host, result in found.items() if "targets" in result}
            self.show("\n".join(drive_lines(targets, every_drive=True)))
        elif not self.check_mode:
            RunFolder(run["folder"]).note(not_found=sorted(selected))
        return {"shared": shared_drives(disks)}
