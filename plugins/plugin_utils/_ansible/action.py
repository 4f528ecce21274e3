"""What all our action plugins share. Mixed in ahead of Ansible's ActionBase."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.drive import Drive
from .._common.text import item
from .._config.inputs import UNSET, Inputs, as_deadline
from .._config.spelling import check_environment, check_spelling
from .._windows.disks import windows_path
from .._windows.windows_host import STATE_DIR, WindowsHost
from . import awx, losses
from .host_variables import HostVariables
from .playbook_checks import check_inventory, check_strategy
from .task_options import Options, checked_arguments, documented_options


class ModuleFailedError(Exception):
    def __init__(self, result: dict[str, Any]) -> None:
        super().__init__(result.get("msg"))
        self.result = result


class BenchAction:
    _requires_connection = False
    loses_its_host = True  # Whether a host on which this action fails is lost to the run.
    # The options that stand in for one of the user's variables, each with that variable.
    overrides: ClassVar[dict[str, str]] = {}
    _options: ClassVar[Options]
    _task: Any
    _templar: Any
    _connection: Any
    _display: Any
    _execute_module: Any
    _remove_tmp_path: Any

    def __init_subclass__(cls) -> None:
        """Read the options on import, which is before Ansible forks for each host."""
        cls._options = documented_options(cls.__module__.rpartition(".")[2])

    def act(self) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)  # type: ignore[misc]
        self.variables = task_vars or {}
        self.under_awx = awx.is_job(self.variables)
        if self.under_awx:
            self.variables = awx.without_empty_answers(self.variables)
        self.host: str = self.variables["inventory_hostname"]
        self.hosts = HostVariables(self.variables, self._lookup)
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
        """Refuse mistakes that would make this another run than the user asked for. Each role's first task calls it."""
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
        """A connection to Windows says so by preferring PowerShell modules."""
        return ".ps1" in self._connection.module_implementation_preferences

    @property
    def windows(self) -> WindowsHost:
        return WindowsHost(functools.partial(self.run_module, state_dir=self.state_dir()), self.inputs)

    def state_dir(self) -> str:
        """The host's state folder. Raises if the variable is not a path for this kind of host."""
        given = self.inputs["nvmefleet_state_dir"]
        if self.is_windows and given.startswith("/") and self._connection.transport != "local":
            return STATE_DIR
        return self.host_path(given, "nvmefleet_state_dir")

    @property
    def deadline(self) -> float | None:
        """The deadline, as time.time(). The roles pass it on, so that a length counts from their first task."""
        given = self.inputs["nvmefleet_deadline"]
        return None if given is None else self.arguments.get("deadline") or as_deadline(given, "nvmefleet_deadline")

    @property
    def sliced(self) -> bool:
        return bool(self.inputs["fleet_report_slices"] > 1)

    def host_path(self, path: str, where: str) -> str:
        """Check a path on the host. Only a local host can have a relative one, which starts in our working folder."""
        if self._connection.transport == "local":
            return os.path.abspath(os.path.expanduser(path))
        if self.is_windows:
            return windows_path(path, where)
        if not path.startswith("/"):
            raise BenchError(f"{where}: {path!r} is on the host, so it must start with /.")
        return os.path.normpath(path)

    def on_host(self, module: str, **arguments: object) -> dict[str, Any]:
        """Run one of our modules that work in a Linux host's state folder."""
        return self.run_module(module, state_dir=self.state_dir(), **arguments)

    def list_disks(self) -> list[Drive]:
        """The host's disks, for the queries in drives_select. On Windows a query selects nothing."""
        return [] if self.is_windows else list(self.on_host("host_drives")["disks"])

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
        """Close the SSH connection now. Left idle, it would time out and be torn down in the middle of a point."""
        self._clean_up()  # First, because it logs in again.
        if self._connection.transport == "ssh":
            self._connection.reset()

    def show(self, text: str) -> None:
        for piece in awx.as_events(text):
            self._display.display(piece)

    def _outcome(self) -> dict[str, Any]:
        try:
            self.arguments = checked_arguments(self._options, self._task.args)
            self.inputs = Inputs(self._lookup).overridden(self._overridden_variables())
            if self._task.run_once:
                self.check_strategy()
            return {"changed": False, **self.act()}
        except ModuleFailedError as failure:
            return failure.result
        except (BenchError, OSError) as error:
            return {"failed": True, "msg": describe(error)}
        finally:
            self._clean_up()

    def _overridden_variables(self) -> dict[str, object]:
        """The values are as the task gave them, so that Inputs can refuse a serial that YAML read as a number."""
        names, given = {"state_dir": "nvmefleet_state_dir", **self.overrides}, self._task.args
        own = {variable: given[option] for option, variable in names.items() if given.get(option) not in (None, "")}
        return {**self.arguments.get("variables", {}), **own}

    def _note_loss(self, result: Mapping[str, Any]) -> None:
        hosts = self.variables["ansible_play_batch"] if self._task.run_once else [self.host]
        for host in hosts if self.loses_its_host else ():
            losses.noted().save_loss(host, losses.loss_of(result))

    def _must_stay_to_report(self) -> bool:
        """Ansible runs no task once every host is unreachable, and only a task can publish an artifact.

        So where artifacts matter, the last host to be lost counts as failed. The report still calls it unreachable.
        """
        if not (self.loses_its_host and losses.run_has_begun() and (self.under_awx or self.sliced)):
            return False
        return all(losses.noted().loss(host) for host in self.variables["ansible_play_hosts"])

    def _as_shown(self, failure: dict[str, Any]) -> dict[str, Any]:
        """AWX would cut a long message off, so there it is printed by itself."""
        message = str(failure.get("msg"))
        if not self.under_awx or len(message) <= awx.LONGEST_MESSAGE:
            return failure
        self.show(item(f"{self.host}: {message}"))
        return {**failure, "msg": awx.shortened(message)}

    def _clean_up(self) -> None:
        self._remove_tmp_path(self._connection._shell.tmpdir)

    def _lookup(self, name: str) -> object:
        return self._templar.template(self.variables[name]) if name in self.variables else UNSET
