"""What the host's fio is able to do, found out without touching a drive."""

from __future__ import annotations

from .._common.errors import BenchError
from .._host.system import System
from .._host.topology import online_cpus

ENGINES = ("libaio", "io_uring")
HARMLESS_JOB = ("--readonly", "--name=probe", "--filename=/dev/zero", "--allow_file_create=0", "--size=4k")


def check_engines(system: System, fio: str) -> None:
    """Raise unless fio has a usable asynchronous engine.

    RPM distributions package libaio's engine apart, and RHEL switches io_uring off.
    """
    problems = []
    for engine in ENGINES:
        try:
            system.run(fio, *HARMLESS_JOB, f"--ioengine={engine}", timeout_s=120)
            return
        except BenchError as error:
            problems.append(str(error))
    raise BenchError(
        f"fio works with neither {' nor '.join(ENGINES)} (on RHEL, install fio-engine-libaio): {problems[0]}"
    )


def cpus_that_fio_accepts(system: System, fio: str, cpus: set[int]) -> set[int]:
    """Those of the CPUs that fio can be bound to.

    Before 3.33 it refuses a number beyond the count of online CPUs, and switching off hyper-threading can leave such
    numbers.
    """
    count = len(online_cpus(system))
    try:
        if max(cpus) >= count:
            system.run(fio, "--parse-only", *HARMLESS_JOB, f"--cpus_allowed={max(cpus)}", timeout_s=120)
    except BenchError:
        return {cpu for cpu in cpus if cpu < count} or cpus
    return cpus
