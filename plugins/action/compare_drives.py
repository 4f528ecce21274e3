"""Look at all hosts' drives together."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.files import read_json
from ..plugin_utils import losses
from ..plugin_utils.action import BenchAction
from ..plugin_utils.preview import drive_lines
from ..plugin_utils.run_folder import RunFolder
from ..plugin_utils.survey import same_machines, shared_drives
from ..plugin_utils.text import by_text, some


class ActionModule(BenchAction, ActionBase):
    def act(self) -> dict[str, Any]:
        found = {host: result for host, (result,) in self.of_each_host("__drives_found", lost_too=True).items()}
        disks = {
            host: result.get("disks") or read_json(losses.disks_file(host)) or [] for host, result in found.items()
        }
        # One list of serials often serves a whole fleet, so only a name that fits no host at all is suspect.
        known = {name for host_disks in disks.values() for disk in host_disks for name in disk.values()}
        selected, consented = (
            by_text(
                (host, name)
                for host, result in found.items()
                for name in result.get(key, [])
                if name not in known and not name.startswith("/")
            )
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
            self._note(RunFolder(run["folder"]), selected, consented.keys() - selected.keys())
        return {"shared": shared_drives(disks), "same_machines": same_machines(found)}

    def _note(self, folder: RunFolder, selected: dict[str, list[str]], consented: set[str]) -> None:
        """What an earlier call found on other hosts still holds."""
        manifest, asked = folder.manifest(), set(self.variables["ansible_play_batch"])
        earlier = {name: hosts for name, hosts in manifest["not_found"].items() if not asked.issuperset(hosts)}
        is_whole = not manifest["is_partial"] and asked.issuperset(manifest["expected"])
        note = f"drives_erase names drives that no host has, so they are dead, removed or misspelt: {some(consented)}."
        folder.note(not_found=selected | earlier, notes=[note] if consented and is_whole else [])
