"""Read other hosts' results and variables, in a task that runs once for all of them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ...module_utils._common.errors import BenchError
from .._config.inputs import UNSET, VARIABLES, Inputs
from .fleet_scope import fleet_of


class HostVariables:
    def __init__(self, variables: Mapping[str, Any], lookup: Callable[[str], object]) -> None:
        """`variables` are the task's own, and `lookup` gives one of them templated, or UNSET."""
        self._variables = variables
        self._lookup = lookup
        # Results are data, and templating them would cost more than all else that we do with them.
        self._untemplated = functools.cache(variables["hostvars"].raw_get)
        self._differing: dict[str, bool] = {}
        self._set_for_all: dict[str, bool] = {}

    def results(self, name: str, lost_too: bool = False) -> dict[str, Any]:
        """What each host still in the play registered under this name. A host that did not run the task gives {}."""
        hosts = self._variables["ansible_play_hosts_all" if lost_too else "ansible_play_batch"]
        return {host: self._untemplated(host).get(name, {}) for host in hosts}

    def inputs_of(self, host: str) -> Inputs:
        """Another host's variables. One that the play or a role sets holds for all hosts."""

        @functools.cache
        def own() -> Mapping[str, Any]:
            # A foreign file's host may be named after its folder too, as in node7/fio.
            known = [name for name in (host, *host.split("/")) if name in self._inventory]
            variables: Mapping[str, Any] = self._variables["hostvars"][known[0]] if known else {}
            return variables

        def lookup(name: str) -> object:
            if self._is_set_for_all(name):
                return self._lookup(name)
            if name in VARIABLES and not own():
                if self._differs_by_host(name):
                    raise BenchError(f"{name} differs by host, and {host} is not in the inventory. Give it with -e.")
                return self._lookup(name)
            return own().get(name, UNSET)

        return Inputs(lookup)

    def is_given(self, name: str) -> bool:
        """Whether -e or the inventory sets the variable, even to its default. hostvars has no defaults of roles."""
        return self._untemplated(self._variables["inventory_hostname"]).get(name) is not None

    @functools.cached_property
    def _inventory(self) -> set[str]:
        return set(self._variables["groups"]["all"])

    def _differs_by_host(self, name: str) -> bool:
        if name not in self._differing:
            values = {repr(self._untemplated(host).get(name)) for host in fleet_of(self._variables)}
            self._differing[name] = len(values) > 1
        return self._differing[name]

    def _is_set_for_all(self, name: str) -> bool:
        """hostvars has no variables of plays and roles, so those show as a difference from this task's."""
        if name not in self._set_for_all:
            default = VARIABLES.get(name, {}).get("default")
            inventory = self._untemplated(self._variables["inventory_hostname"])
            self._set_for_all[name] = self._variables.get(name, default) != inventory.get(name, default)
        return self._set_for_all[name]
