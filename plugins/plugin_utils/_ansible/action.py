"""What all our action plugins share. Mixed in ahead of Ansible's ActionBase."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common.errors import BenchError, describe
from .._common.text import item
from .._config.inputs import UNSET, VARIABLES, Inputs, as_deadline
from .._config.spelling import check_environment, check_spelling
from .._windows.disks import windows_path
from .._windows.windows_host import STATE_DIR, WindowsHost
from . import awx, losses
from .playbook_checks import check_inventory, check_strategy


class ModuleFailedError(Exception):
    def __init__(self, result: dict[str, Any]) -> None:
        super().__init__(result.get("msg"))
        self.result = result


class BenchAction:
    _requires_connection = False
    loses_its_host = True  # Whether a host on which this action fails is lost to the run.
    _task: Any
    _templar: Any
    _connection: Any
    _display: Any
    _execute_module: Any
    _remove_tmp_path: Any

    def act(self) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)  # type: ignore[misc]
        self.variables = task_vars or {}
        self.under_awx = awx.is_job(self.variables)
        if self.under_awx:
            self.variables = awx.without_empty_answers(self.variables)
        self.inputs = Inputs(self._lookup)
        self._differing: dict[str, bool] = {}
        self._set_for_all: dict[str, bool] = {}
        if self.is_windows and self._connection.become and self._connection.become.name != "runas":
            self._connection.set_become_plugin(None)  # The plays ask for sudo.
        try:
            result = {**result, **self._outcome()}
        except AnsibleConnectionFailure as error:
            self._note_loss({"unreachable": True, "msg": str(error)})
            if not self._must_stay_to_report():
                raise
            return self._as_shown({**result, "failed": True, "msg": f"unreachable: {error}"})
        if not result.get("failed"):
            return result
        self._note_loss(result)
        return self._as_shown(result)

    def check_playbook(self) -> None:
        """For the first task of each role: what is wrong here would make it another run than the user asked for."""
        check_inventory(self.variables)
        check_spelling(self.variables)
        check_environment(os.environ, self.inputs)

    def check_strategy(self) -> None:
        check_strategy(self._task.get_play().strategy)

    @property
    def check_mode(self) -> bool:
        return bool(self._task.check_mode)

    @property
    def is_windows(self) -> bool:
        """The variable is for the tests, whose PowerShell runs on Linux."""
        return bool(getattr(self._connection._shell, "_IS_WINDOWS", False) or self.variables.get("__nvmefleet_windows"))

    @property
    def windows(self) -> WindowsHost:
        return WindowsHost(functools.partial(self.run_module, state_dir=self.state_dir()), self.inputs, self.variables)

    def state_dir(self) -> str:
        """Raises if the variable is no path for this host."""
        given = self.inputs["nvmefleet_state_dir"]
        if self.is_windows and given.startswith("/") and self._connection.transport != "local":
            return STATE_DIR
        return self.host_path(given, "nvmefleet_state_dir")

    @property
    def deadline(self) -> float | None:
        """As time.time(). A length counts from when the variables were checked."""
        given, checked = self.inputs["nvmefleet_deadline"], self.variables.get("__nvmefleet_checked", {})
        return None if given is None else checked.get("deadline") or as_deadline(given, "nvmefleet_deadline")

    @property
    def preconditions(self) -> bool:
        return "__precondition_given" in self.variables

    @property
    def measures_points(self) -> bool:
        return "__precondition_alone" not in self.variables

    @property
    def sliced(self) -> bool:
        return bool(self.inputs["fleet_report_slices"] > 1)

    @property
    def rung(self) -> str:
        """The name of the ladder's rung that this task is part of, if any."""
        return str(self.variables.get("__ladder_rung", ""))

    def host_path(self, path: str, where: str) -> str:
        """A relative path starts where ansible-playbook was started, which only a local host can see."""
        if self._connection.transport == "local":
            return os.path.abspath(os.path.expanduser(path))
        if self.is_windows:
            return windows_path(path, where)
        if not path.startswith("/"):
            raise BenchError(f"{where}: {path!r} is on the host, so it must start with /.")
        return os.path.normpath(path)

    def on_host(self, module: str, **arguments: object) -> dict[str, Any]:
        if self.is_windows:
            result: dict[str, Any] = getattr(self.windows, module)(**arguments)
            return result
        return self.run_module(module, state_dir=self.state_dir(), **arguments)

    def run_module(self, module: str, **arguments: object) -> dict[str, Any]:
        result: dict[str, Any] = self._execute_module(
            module_name=f"nvmefleet.bench.{module}",
            module_args=arguments,
            task_vars=self.variables,
        )
        result.pop("invocation", None)
        if result.get("failed"):
            raise ModuleFailedError(result)
        return result

    def log_out(self) -> None:
        """Or SSH's idle connection would time out, and the login be torn down, in the middle of a point."""
        self._clean_up()  # First, because it logs in again.
        if self._connection.transport == "ssh":
            self._connection.reset()

    def of_each_host(self, *registered: str, lost_too: bool = False) -> dict[str, list[Mapping[str, Any]]]:
        """What tasks registered under these names on each host still in the play. A task that did not run gives {}."""
        everyone = self.variables["hostvars"]
        # raw_get: results are data, and templating them would cost more than all else that we do with them.
        hosts = self.variables["ansible_play_hosts_all" if lost_too else "ansible_play_batch"]
        found = {host: everyone.raw_get(host) for host in hosts}
        return {host: [variables.get(name, {}) for name in registered] for host, variables in found.items()}

    def inputs_of(self, host: str) -> Inputs:
        """Another host's variables, in a task that runs once. One that the play or a role sets holds for all."""
        everyone = self.variables["hostvars"]

        @functools.cache
        def own() -> Mapping[str, Any]:
            # A foreign file's host may be named after its folder too, as in node7/fio.
            known = [name for name in (host, *host.split("/")) if name in self._inventory]
            variables: Mapping[str, Any] = everyone[known[0]] if known else {}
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
        """Whether -e or the inventory sets it, even to its default. hostvars has no defaults of roles."""
        return self.variables["hostvars"].raw_get(self.variables["inventory_hostname"]).get(name) is not None

    def show(self, text: str) -> None:
        for piece in awx.as_events(text):
            self._display.display(piece)

    def _outcome(self) -> dict[str, Any]:
        try:
            if self._task.run_once:
                self.check_strategy()
            return {"changed": False, **self.act()}
        except ModuleFailedError as failure:
            return failure.result
        except (BenchError, OSError) as error:
            return {"failed": True, "msg": describe(error)}
        finally:
            self._clean_up()

    def _note_loss(self, result: Mapping[str, Any]) -> None:
        hosts = self.variables["ansible_play_batch"] if self._task.run_once else [self.variables["inventory_hostname"]]
        for host in hosts if self.loses_its_host else ():
            losses.noted().save_loss(host, losses.loss_of(result))

    def _must_stay_to_report(self) -> bool:
        """Ansible runs no task once every host is unreachable, and only a task can publish an artifact.

        So where artifacts matter, the last host to be lost counts as failed. The report still calls it unreachable.
        """
        if not (self.loses_its_host and "__nvmefleet_run" in self.variables and (self.under_awx or self.sliced)):
            return False
        return all(losses.noted().loss(host) for host in self.variables["ansible_play_hosts"])

    def _as_shown(self, failure: dict[str, Any]) -> dict[str, Any]:
        """AWX would cut a long message off, so there it is printed by itself."""
        message = str(failure.get("msg"))
        if not self.under_awx or len(message) <= awx.LONGEST_MESSAGE:
            return failure
        self.show(item(f"{self.variables['inventory_hostname']}: {message}"))
        return {**failure, "msg": awx.shortened(message)}

    @functools.cached_property
    def _inventory(self) -> set[str]:
        return set(self.variables["groups"]["all"])

    def _differs_by_host(self, name: str) -> bool:
        if name not in self._differing:
            hosts = self.variables["groups"].get("optane_hosts") or self._inventory
            self._differing[name] = (
                len({repr(self.variables["hostvars"].raw_get(host).get(name)) for host in hosts}) > 1
            )
        return self._differing[name]

    def _is_set_for_all(self, name: str) -> bool:
        """hostvars has no variables of plays and roles, so they show as a difference from this task's."""
        if name not in self._set_for_all:
            default = VARIABLES.get(name, {}).get("default")
            inventory = self.variables["hostvars"].raw_get(self.variables["inventory_hostname"])
            self._set_for_all[name] = self.variables.get(name, default) != inventory.get(name, default)
        return self._set_for_all[name]

    def _clean_up(self) -> None:
        self._remove_tmp_path(self._connection._shell.tmpdir)

    def _lookup(self, name: str) -> object:
        if name in self.variables.get("__precondition_given", ()):
            return self.variables["__precondition_given"][name]
        return self._templar.template(self.variables[name]) if name in self.variables else UNSET
