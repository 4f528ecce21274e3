"""Look at all hosts' drives together."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.action import BenchAction
from ..plugin_utils.survey import shared_drives
from ..plugin_utils.text import some


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        found = {host: result for host, (result,) in self.of_each_host("__drives_found").items()}
        # One list of serials often serves a whole fleet, so only a name that fits no host at all is suspect.
        drives = [target["drive"] for result in found.values() for target in result["targets"]]
        known = {drive[key] for drive in drives for key in ("serial", "wwid")}
        known |= {each["drive"] for result in found.values() for each in result["left_out"]}
        unused = {name for result in found.values() for name in result["names"] if not name.startswith("/")} - known
        if unused:
            self._display.warning(f"No selected drive of these hosts has the serial or WWID {some(unused)}.")
        return {"shared": shared_drives({host: result["targets"] for host, result in found.items()})}
