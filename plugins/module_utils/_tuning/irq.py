"""irqbalance, and where other devices' interrupts go."""

from __future__ import annotations

import errno

from .._common.units import counted
from .._host.interrupts import read_interrupts
from .._host.system import System
from .._host.topology import format_cpu_list, housekeeping_cpus, online_cpus, parse_cpu_list, physical_cores
from .._model.setting_state import ACTIVE, FAILED, WOULD_CHANGE, Outcome, UnsupportedError, outcome
from .editor import Editor
from .setting import Setting, write_attributes
from .systemd import RUNNING, unit_state

UNIT = "irqbalance.service"
MANAGED = (errno.EIO, errno.EPERM, errno.EACCES)
AUTOMATIC = "auto"
VECTORS_A_CPU = 100  # x86 has about 200, of which managed interrupts take their share.


def affinity_file(number: int) -> str:
    return f"/proc/irq/{number}/smp_affinity_list"


def _unit_flags(system: System) -> dict[str, bool]:
    state = unit_state(system, UNIT)
    if not state:
        raise UnsupportedError("irqbalance is not installed" if system.has_systemd else "systemd is not running")
    return {"running": state["ActiveState"] in RUNNING, "enabled": state.get("UnitFileState") == "enabled"}


def _in_words(flags: dict[str, bool]) -> str:
    return f"{'running' if flags['running'] else 'stopped'}, {'enabled' if flags['enabled'] else 'disabled'}"


def irqbalance_state(system: System) -> str:
    try:
        return _in_words(_unit_flags(system))
    except UnsupportedError:
        return "unsupported"


class Irqbalance(Setting):
    name = "irqbalance"
    lost_at_boot = False

    def apply(self, editor: Editor, wanted: str) -> Outcome:
        off = {"running": False, "enabled": False}
        present = _unit_flags(editor.system)
        if present != off:
            editor.remember(self.name, present)
            self._set(editor, present, off)
            if editor.check:
                return outcome(self.name, wanted, WOULD_CHANGE)
            present = _unit_flags(editor.system)
        if present != off:
            return outcome(self.name, wanted, FAILED, f"it is still {_in_words(present)}")
        return outcome(self.name, wanted, ACTIVE)

    def undo(self, editor: Editor) -> None:
        saved = editor.originals.get(self.name)
        if saved and unit_state(editor.system, UNIT):
            self._set(editor, _unit_flags(editor.system), saved)
        editor.forget(self.name)

    def _set(self, editor: Editor, present: dict[str, bool], wanted: dict[str, bool]) -> None:
        if present != wanted and editor.changing(UNIT, _in_words(present), _in_words(wanted)):
            for flag, verbs in (("enabled", ("disable", "enable")), ("running", ("stop", "start"))):
                if present[flag] != wanted[flag]:
                    editor.system.run("systemctl", verbs[wanted[flag]], UNIT)


class Affinity(Setting):
    """Moves other devices' interrupts to the housekeeping CPUs.

    The kernel spreads NVMe vectors itself, and refuses to move them. It would move Intel VMD's, which carry the
    completions of the drives behind it, so those are left alone too.
    """

    name = "irq_affinity"

    def apply(self, editor: Editor, wanted: str) -> Outcome:
        system = editor.system
        interrupts = [line for line in read_interrupts(system) if system.read(affinity_file(line.number))]
        if not interrupts:
            raise UnsupportedError("/proc/irq offers no affinity")
        fixed = editor.of_this_boot(self.name).setdefault("fixed", [])
        others = [affinity_file(line.number) for line in interrupts if not line.is_nvme]
        self._put_back(editor, [affinity_file(line.number) for line in interrupts if line.is_nvme])
        cpus = self._cpus(system, wanted, len(others))

        def astray() -> dict[str, str]:
            present = {path: system.read(path) for path in others if path not in fixed}
            return {path: value for path, value in present.items() if not set(parse_cpu_list(value)) <= set(cpus)}

        moving = astray()
        editor.remember(self.name, moving)
        errors = write_attributes(editor, self.name, dict.fromkeys(moving, format_cpu_list(cpus)))
        for path, error in errors.items():
            if error.errno in MANAGED:
                fixed.append(path)
                del editor.originals[self.name][path]
        left = astray()
        if left and not editor.check:
            write_attributes(editor, self.name, {path: moving[path] for path in moving if path not in errors})
            path = next(iter(left))
            cause = errors[path].strerror if path in errors else "another program changed it back"
            return outcome(self.name, wanted, FAILED, f"{path} did not move ({cause}). Name more irq_tuning_cpus.")
        managed = len(interrupts) - len(others) + len(fixed)
        detail = f"on CPUs {format_cpu_list(cpus)}, apart from {counted(managed, 'interrupt')} that the kernel manages"
        return outcome(self.name, wanted, WOULD_CHANGE if left else ACTIVE, detail)

    def undo(self, editor: Editor) -> None:
        if self.name in editor.notes:
            editor.of_this_boot(self.name)
            self._put_back(editor, list(editor.originals.get(self.name, {})))
            editor.forget(self.name)

    def _put_back(self, editor: Editor, paths: list[str]) -> None:
        """Return those of these interrupts that we have moved. Release 0.1.0 moved VMD's."""
        saved = editor.originals.get(self.name, {})
        moved = {path: saved[path] for path in paths if path in saved and editor.system.read(path)}
        for error in write_attributes(editor, self.name, moved).values():
            raise error
        for path in moved:
            del saved[path]

    def _cpus(self, system: System, wanted: str, interrupts: int) -> list[int]:
        if wanted == AUTOMATIC:
            cores = physical_cores(system)
            return housekeeping_cpus(cores, each_node=interrupts // (VECTORS_A_CPU * len(housekeeping_cpus(cores))) + 1)
        cpus = sorted(set(parse_cpu_list(wanted)) & set(online_cpus(system)))
        if not cpus:
            raise UnsupportedError(f"none of the CPUs {wanted} is online")
        return cpus


# irqbalance comes first, or it would move the interrupts back.
IRQ_SETTINGS = (Irqbalance(), Affinity())
