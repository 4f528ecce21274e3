"""The drives that the inventory names by serial or WWID. One that no host has may be dead."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._common.errors import BenchError
from .._common.text import by_text
from .._config.drive_inputs import read_consent
from .._config.inputs import Inputs
from .._results.run_folder import RunFolder


def names_in(inputs: Inputs) -> list[str]:
    """The serials and WWIDs in drives_select and in the lists of consent."""
    selectors = (selector for selector in inputs["drives_select"] if isinstance(selector, dict))
    selected = [
        str(selector[kind]).strip() for selector in selectors for kind in ("serial", "wwid") if kind in selector
    ]
    consent = read_consent(inputs)
    names = [*selected, *consent["erase"], *consent["erase_signatures"]]
    return [name for name in dict.fromkeys(names) if not name.startswith("/")]


def not_found(
    found: Mapping[str, Mapping[str, Any]], seen: set[str], others: Iterable[str], inputs_of: Callable[[str], Inputs]
) -> dict[str, list[str]]:
    """Each name that is not among those `seen`, with every host that has it in its variables.

    One list often serves a whole fleet, so the drive may be in any of those, also in one of the `others`, which this
    call leaves out. `found` has each host's result of find_drives.
    """
    named = {host: result["named"] for host, result in found.items() if "named" in result}
    unseen = {name for names in named.values() for name in names} - seen
    for host in {*found, *others} - named.keys() if unseen else ():
        try:
            named[host] = names_in(inputs_of(host))
        except (BenchError, AnsibleError):  # Its variables are not this call's concern, and may name anything.
            named[host] = unseen
    return by_text((host, name) for host, names in sorted(named.items()) for name in names if name in unseen)


def note_names(
    folder: RunFolder, found: Mapping[str, Mapping[str, Any]], seen: set[str], lacking: Mapping[str, list[str]]
) -> None:
    """Note in the run's folder which named drives were not found.

    What an earlier call found on hosts that this one leaves out still holds.
    """
    manifest = folder.manifest()
    earlier = {name: hosts for name, hosts in manifest["not_found"].items() if not found.keys() >= set(hosts)}
    named = {name for result in found.values() for name in result.get("named", ())}
    selected = {
        each["drive"][kind]
        for result in found.values()
        for each in result.get("targets", ())
        for kind in ("serial", "wwid")
    }
    unselected = {*manifest["unselected"], *(named & seen) - selected}
    folder.note(not_found={**earlier, **lacking}, unselected=sorted(unselected))
