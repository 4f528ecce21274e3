"""What the host's fio is able to do, found out without touching a drive."""

from __future__ import annotations

from contextlib import suppress
from typing import Mapping

from .._common.errors import BenchError
from .._host.system import System
from .._host.topology import online_cpus
from .fio_output import read_groups
from .pass_layouts import EACH_BLOCK_ONCE, strided_job

ENGINES = ("libaio", "io_uring")
HARMLESS_JOB = ("--readonly", "--name=probe", "--filename=/dev/zero", "--allow_file_create=0", "--size=4k")
NULL_JOB = ("--name=probe", "--ioengine=null", "--rw=randwrite", "--bs=4096")  # This engine opens no file.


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


def has_sprandom(system: System, fio: str) -> bool:
    return _succeeds(
        system, fio, "--parse-only", *NULL_JOB, "--size=1m", "--sprandom=1", *_as_arguments(EACH_BLOCK_ONCE)
    )


def can_stride(system: System, fio: str) -> bool:
    """Whether fio can write every nth block in random order. Up to 3.16 such a job ends early."""
    job = _as_arguments(strided_job(0, 4, 1024, 4096))
    with suppress(BenchError):
        output = system.run(fio, "--output-format=json", *NULL_JOB, *job, timeout_s=120)
        return bool(read_groups(output, [lambda _group: None])[0]["write"]["total_ios"] == 256)
    return False


def _as_arguments(options: Mapping[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items()]


def _succeeds(system: System, *command: str) -> bool:
    with suppress(BenchError):
        system.run(*command, timeout_s=120)
        return True
    return False


def cpus_that_fio_accepts(system: System, fio: str, cpus: set[int]) -> set[int]:
    """Those of the CPUs that fio can be bound to.

    Before 3.33 it refuses a number beyond the count of online CPUs, and switching off hyper-threading can leave such
    numbers.
    """
    count = len(online_cpus(system))
    if max(cpus) < count or _succeeds(system, fio, "--parse-only", *HARMLESS_JOB, f"--cpus_allowed={max(cpus)}"):
        return cpus
    return {cpu for cpu in cpus if cpu < count} or cpus
