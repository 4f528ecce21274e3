"""Read the options of one section of a job file, in fio's own dialect."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...module_utils._common.errors import BenchError
from ...module_utils._model.workload import SPDK, OptionValue
from .fio_options import ALIASES, ENGINES, OPTIONS, REFUSED, REPLACED, is_allowed, looked_up, read_option
from .inputs import as_bytes
from .job_file_syntax import Line, Section
from .option_values import flag, sizes_written_out, time_us

VARIABLE = re.compile(r"\$\{([^}]*)}")
TIMES = re.compile(r"runtime|ramp_time|thinktime(_spin)?|startdelay|steadystate_(duration|ramp_time)")
FIO_DEFAULTS: dict[str, OptionValue] = {"rw": "read", "ioengine": "psync", "direct": 0}
WITHOUT_EFFECT = {"kb_base": "1024", "do_verify": "1"}  # They are allowed with fio's default only.


@dataclass
class Job:
    """A section, with what it inherits."""

    title: str
    place: str
    values: dict[str, OptionValue] = field(default_factory=FIO_DEFAULTS.copy)
    runtime_s: float = 0
    ramp_s: float = 0
    stonewall: bool = False
    wait_for: str = ""
    filename: str = ""
    file_bytes: int = 0
    replaced: dict[str, str] = field(default_factory=dict)  # Each option, and what takes its place.
    remarks: list[str] = field(default_factory=list)


def read_job(section: Section, variables: Mapping[str, str]) -> Job:
    job = Job(section.title, f"{section.place}, [{section.title[:80]}]")
    for line in section.inherited:
        if line.name != "name":
            _read_line(job, line, variables)
    for line in section.own:
        _read_line(job, line, variables)
    if job.file_bytes:  # The drive stands for one file, and a job never goes beyond its file.
        size = job.values.get("size", "100%")
        job.values["size"] = (
            min(size, job.file_bytes) if isinstance(size, int) else job.file_bytes * int(size[:-1]) // 100
        )
    return job


def _read_line(job: Job, line: Line, variables: Mapping[str, str]) -> None:
    name, where = ALIASES.get(line.name, line.name), f"{line.place}: {line.name[:60]}"
    if reason := looked_up(name, REFUSED):
        raise BenchError(f"{where} is refused, because {reason}.")
    if instead := looked_up(name, REPLACED):
        job.replaced[name] = instead
        if name == "filename":
            job.filename = VARIABLE.sub(lambda found: variables.get(found[1], found[0]), line.value or "")
        return
    own = {"name", "runtime", "ramp_time", "stonewall", "wait_for", "filesize", *WITHOUT_EFFECT}
    if not (is_allowed(name) or name in own):
        close = difflib.get_close_matches(name[:60], [*OPTIONS, *own, "thread"], n=1, cutoff=0.8)
        hint = f"Did you mean {close[0]}?" if close else "docs/workloads.md lists the supported options."
        raise BenchError(f"{where} is refused, because nvmefleet does not know that option. {hint}")
    _set(job, name, "1" if line.value is None else _expanded(line.value, where, variables), where)


def _set(job: Job, name: str, text: str, where: str) -> None:
    if name == "name":
        job.title = text
    elif name == "wait_for":
        job.wait_for = text
    elif name == "stonewall":
        job.stonewall = bool(flag(text, where))
    elif name == "runtime":
        job.runtime_s = time_us(text, where) / 1e6
    elif name == "ramp_time":
        job.ramp_s = time_us(text, where) / 1e6
    elif name in WITHOUT_EFFECT:
        if text != WITHOUT_EFFECT[name]:
            raise BenchError(f"{where} is refused, because nvmefleet accepts it only as {WITHOUT_EFFECT[name]}.")
    elif name == "filesize":
        job.file_bytes = as_bytes(sizes_written_out(text), where)
    elif name == "ioengine" and (text == SPDK or text not in ENGINES):
        known = ", ".join(engine for engine in ENGINES if engine != SPDK)
        reason = "it loads code" if re.search(r"[/:.]", text) else "that engine is not for a plain drive"
        raise BenchError(f"{where}={text[:60]} is refused, because {reason}. Choose from: {known}.")
    else:
        if name == "bssplit" and "-" in text:
            job.remarks.append("bssplit has ranges, of which fio takes only the lower end")
            text = re.sub(r"-\w*", "", text)
        job.values.update([read_option(name, text if TIMES.fullmatch(name) else sizes_written_out(text), where)])


def _expanded(value: str, where: str, variables: Mapping[str, str]) -> str:
    for name in VARIABLE.findall(value):
        if name not in variables:
            raise BenchError(
                f"{where} needs ${{{name[:60]}}}. Give it in fio_matrix_job_files, as "
                f"{{path: ..., vars: {{{name[:60]}: ...}}}}. The environment is not read."
            )
    text = VARIABLE.sub(lambda found: variables[found[1]], value).strip()
    if re.search(r"[$()*]", text):
        raise BenchError(f"{where}: {text[:60]!r} is a calculation or one of fio's keywords. Write the number itself.")
    return text
