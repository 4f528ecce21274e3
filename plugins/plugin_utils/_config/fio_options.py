"""The one table of fio's options, for points and job files alike. No other option reaches fio."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from ...module_utils._common.errors import BenchError
from ...module_utils._fio.trial import SYNCHRONOUS_ENGINES
from ...module_utils._model.workload import SPDK, OptionValue
from .inputs import as_bytes, as_choice, suggestion
from .option_values import (
    Reader,
    distribution,
    each_direction,
    flag,
    one_of,
    size_or_share,
    size_or_zero,
    size_range,
    size_split,
    steady_criterion,
    time_us,
    whole,
)

Values = Mapping[str, OptionValue]  # Options that have been read, by their main names.

ENGINES = ("libaio", "io_uring", "posixaio", *SYNCHRONOUS_ENGINES, SPDK)
# The share of reads in each pattern. Every pattern below 100 changes the drive, and needs consent.
READ_PERCENT = {"read": 100, "randread": 100, "write": 0, "randwrite": 0, "rw": 50, "readwrite": 50, "randrw": 50}
READ_PERCENT |= dict.fromkeys(("trim", "randtrim", "trimwrite", "randtrimwrite"), 0)
CHECKSUMS = ("crc32c", "crc32c-intel", "crc32", "crc64", "md5", "sha1", "sha256", "sha512", "xxhash")


class Option(NamedTuple):
    read: Reader
    writes: bool = False  # It is only for jobs that write. A job that only reads is never given it.
    default: OptionValue | None = None  # Setting this is the same as not setting the option.
    engine: str = ""  # The only engine that has it.


def _pattern(value: object, where: str) -> str:
    """After a colon, sequential I/O has the bytes to skip each time, and random I/O the length of its runs."""
    rw, _colon, step = str(value).partition(":")
    rw, sign = as_choice(rw, where, READ_PERCENT), "-" if step.startswith("-") else ""
    return f"{rw}:{sign}{as_bytes(step.removeprefix('-'), where)}" if step else rw


def _engine(value: object, where: str) -> str:
    if value not in ENGINES:
        raise BenchError(f"{where}: {value!r} is not allowed. {suggestion(value, ENGINES)}")
    return ENGINES[ENGINES.index(value)]


def _sync(value: object, where: str) -> OptionValue:
    words: dict[object, OptionValue] = {"none": 0, "sync": 1, "dsync": "dsync"}
    return words[value] if isinstance(value, str) and value in words else flag(value, where)


def _submit_mode(value: object, where: str) -> str:
    if value != "inline":
        raise BenchError(f"{where} is refused unless it is inline, because fio 3.33 often hangs with offload.")
    return "inline"


def _checksum(value: object, where: str) -> OptionValue:
    return 0 if str(value) in ("0", "False") else as_choice(value, where, CHECKSUMS)


OPTIONS = {
    # What every workload has.
    "rw": Option(_pattern),
    "rwmixread": Option(whole(0, 100)),
    "bs": Option(each_direction(as_bytes)),
    "iodepth": Option(whole(1, 4096)),
    "numjobs": Option(whole(1, 256)),
    "ioengine": Option(_engine),
    "hipri": Option(flag),
    "direct": Option(flag, default=1),
    "time_based": Option(flag),
    # Sizes and places.
    "bssplit": Option(each_direction(size_split)),
    "bsrange": Option(each_direction(size_range)),
    "blockalign": Option(each_direction(as_bytes)),
    "size": Option(partial(size_or_share, least=1), default="100%"),
    "offset": Option(size_or_share, default=0),
    "offset_increment": Option(size_or_share, default=0),
    "offset_align": Option(as_bytes),
    "io_size": Option(partial(size_or_share, least=1, most_percent=10**6)),
    "number_ios": Option(whole(), default=0),
    "loops": Option(whole(1), default=1),
    "random_distribution": Option(distribution, default="random"),
    "percentage_random": Option(each_direction(whole(0, 100)), default=100),
    "random_generator": Option(one_of("tausworthe", "tausworthe64", "lfsr")),
    "norandommap": Option(flag),
    "randrepeat": Option(flag),
    "randseed": Option(whole(0, 10**18 - 1)),
    "zonemode": Option(one_of("none", "strided"), default="none"),
    "zonesize": Option(as_bytes),
    "zonerange": Option(as_bytes),
    "zoneskip": Option(size_or_zero, default=0),
    "invalidate": Option(flag, default=1),
    # Durability and data.
    "fsync": Option(whole(), writes=True, default=0),
    "fdatasync": Option(whole(), writes=True, default=0),
    "sync": Option(_sync, writes=True, default=0),
    "end_fsync": Option(flag, writes=True, default=0),
    "fsync_on_close": Option(flag, writes=True, default=0),
    "verify": Option(_checksum, writes=True, default=0),
    "verify_backlog": Option(whole(), writes=True, default=0),
    "refill_buffers": Option(flag, writes=True),
    "scramble_buffers": Option(flag, writes=True, default=1),
    "zero_buffers": Option(flag, writes=True, default=0),
    "buffer_compress_percentage": Option(whole(0, 100), writes=True, default=0),
    "buffer_compress_chunk": Option(size_or_zero, writes=True),
    "dedupe_percentage": Option(whole(0, 100), writes=True, default=0),
    "dedupe_mode": Option(one_of("repeat", "working_set"), writes=True, default="repeat"),
    "dedupe_working_set_percentage": Option(whole(0, 100), writes=True),
    "dedupe_global": Option(flag, writes=True, default=0),
    # Pace.
    "rate_min": Option(each_direction(size_or_zero), default=0),
    "rate": Option(each_direction(size_or_zero), default=0),
    "rate_iops": Option(each_direction(whole(0, 2**31 - 1)), default=0),
    "rate_process": Option(one_of("linear", "poisson"), default="linear"),
    "thinktime": Option(partial(time_us, unit="us"), default=0),
    "thinktime_spin": Option(partial(time_us, unit="us"), default=0),
    "thinktime_blocks": Option(whole(1), default=1),
    "startdelay": Option(time_us, default=0),
    "flow": Option(whole(0, 1000), default=0),
    "flow_sleep": Option(whole(), default=0),
    "exitall": Option(flag, default=0),
    "steadystate": Option(steady_criterion),
    "steadystate_duration": Option(time_us, default=0),
    "steadystate_ramp_time": Option(time_us, default=0),
    # Submission.
    "iodepth_batch": Option(whole(0, 4096)),
    "iodepth_batch_complete_min": Option(whole(0, 4096)),
    "iodepth_batch_complete_max": Option(whole(0, 4096)),
    "iodepth_low": Option(whole(0, 4096)),
    "io_submit_mode": Option(_submit_mode, default="inline"),
    "prioclass": Option(whole(0, 3), default=0),
    "prio": Option(whole(0, 7)),
    "cmdprio_percentage": Option(each_direction(whole(0, 100)), default=0),
    "cmdprio_class": Option(each_direction(whole(0, 3))),
    "cmdprio": Option(each_direction(whole(0, 7))),
    "fixedbufs": Option(flag, default=0, engine="io_uring"),
    "registerfiles": Option(flag, default=0, engine="io_uring"),
    "sqthread_poll": Option(flag, default=0, engine="io_uring"),
    "nonvectored": Option(flag, engine="io_uring"),
}
ALIASES = {
    "readwrite": "rw",
    "blocksize": "bs",
    "blocksize_range": "bsrange",
    "ba": "blockalign",
    "io_limit": "io_size",
    "fileoffset": "offset",
    "timeout": "runtime",
    "wait_for_previous": "stonewall",
    "iodepth_batch_submit": "iodepth_batch",
    "iodepth_batch_complete": "iodepth_batch_complete_min",
    "ratemin": "rate_min",
    "ss": "steadystate",
    "ss_dur": "steadystate_duration",
    "ss_ramp": "steadystate_ramp_time",
}
# Options that say the same as another, with a value that is the opposite.
OPPOSITES = {
    "buffered": ("direct", 1),
    "rwmixwrite": ("rwmixread", 100),
    "percentage_sequential": ("percentage_random", 100),
}

# In a job file, these give way to ours. Each pattern has what takes its place.
REPLACED = {
    r"filename(_format)?|directory|nrfiles|unlink|create_(on_open|serialize|fsync)|fallocate|overwrite"
    r"|allow_(file_create|mounted_write)|fill_(device|fs)": "the selected drives",
    r"description|group_reporting|new_group|unified_rw_reporting|percentile_list|[cs]?lat_percentiles|disable_\w+"
    r"|gtod_reduce|disk_util|significant_figures|write_(bw|lat|iops|hist)_log|log_\w+|per_job_logs|(bw|iops)avgtime"
    r"|verify_(dump|fatal|state_save)|error_dump": "nvmefleet's output",
    r"cpus_allowed(_policy)?|cpumask|numa_\w+|thread|nice"
    r"|sqthread_poll_cpu|verify_async(_cpus)?": "nvmefleet's choice of CPUs",
}
# These are never allowed. Each pattern has the reason.
REFUSED = {
    r"exec_\w+|trigger\w*|program|arguments": "it runs a command",
    r"profile|plugin\w*": "it loads code",
    r"(read|write)_iolog|merge_blktrace_\w+|replay_\w+|opendir|cgroup\w*|verify_state_load|io_?mem|mem|hugepage-size"
    r"|(buffer|verify)_pattern": "it can open another path",
    r"ioscheduler|lockmem|uid|gid": "it changes the host",
    r"continue_on_error|ignore_error": "it would hide a drive's errors",
}


def read_option(name: str, value: object, where: str) -> tuple[str, OptionValue]:
    """Read one of fio's options under any of its names. `where` names it in an error."""
    if name in OPPOSITES:
        main, total = OPPOSITES[name]
        return main, total - int((flag if total == 1 else whole(0, total))(value, where))
    main = ALIASES.get(name, name)
    return main, OPTIONS[main].read(value, where)


def is_allowed(name: str) -> bool:
    return ALIASES.get(name, name) in OPTIONS or name in OPPOSITES


def looked_up(name: str, patterns: Mapping[str, str]) -> str:
    """What REPLACED or REFUSED says of an option, if anything."""
    return next((text for pattern, text in patterns.items() if re.fullmatch(pattern, name)), "")
