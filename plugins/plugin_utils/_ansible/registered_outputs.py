"""Merge fio's output from the values that a playbook has for it: text, parsed JSON and registered results."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from numbers import Number
from typing import Any

from jinja2 import Undefined

from ...module_utils._common.errors import BenchError
from .._analysis.findings import Code, summarised
from .._common.file_content import DEEPEST, TOO_DEEP
from .._common.text import by_text, join_names, printable
from .._readers.fio_outputs import FioOutputs, looks_like_fio
from .losses import loss_of

EXPECTED = "The input must be a mapping from each host's name to fio's output"
NO_VALUE = "The host may have failed, or been unreachable or skipped, before fio ran"
LONGEST_CAUSE = 200
KEYS_OF_FIO = frozenset({"fio version", "jobs", "client_stats"})
MOST_CAUSES = 10


def points_of_hosts(outputs: object) -> tuple[list[dict[str, Any]], list[str]]:
    """Return the report's points as plain data, and the readers' notes. Any host without good output is an error."""
    merger, problems = FioOutputs(), []
    for host, value in _by_host(outputs):
        problems += [(host, problem) for problem in _add(merger, host, value)]
    merged = merger.merged()
    problems += [(each.subject, each.text) for each in merged.findings if each.code is Code.UNREADABLE]
    if problems:
        causes = [f"{join_names(hosts)}: {cause.rstrip('.')}." for cause, hosts in by_text(problems).items()]
        more = [f"There are {len(causes) - MOST_CAUSES:,} more causes."] if len(causes) > MOST_CAUSES else []
        advice = "To merge the other hosts, leave these out of the input."
        raise BenchError(printable(" ".join(["Cannot use the output of", *causes[:MOST_CAUSES], *more, advice])))
    return json.loads(json.dumps([row.summary for row in merged.rows])), summarised(merged.findings)


def _by_host(outputs: object) -> Iterator[tuple[str, object]]:
    if isinstance(outputs, Undefined):
        outputs._fail_with_undefined_error()  # Ansible's own error names the variable.
    if not isinstance(outputs, Mapping):
        raise BenchError(f"{EXPECTED}, but it is {_kind_of(outputs)}.")
    if not outputs:
        raise BenchError(f"{EXPECTED}, but it has no host.")
    if "fio version" in outputs or ("stdout" in outputs and "changed" in outputs):
        raise BenchError(f"{EXPECTED}, but it is one host's output. Write {{inventory_hostname: the_output}}.")
    for host in outputs:
        yield str(host), outputs[host]


def _add(merger: FioOutputs, host: str, value: object) -> list[str]:
    """Add one host's outputs, and return what is wrong with them."""
    problems, count = [], 0
    try:
        for text in _texts(value, DEEPEST):
            problems += merger.add(host, text).problems
            count += 1
    except BenchError as error:
        problems.append(str(error))
    return problems if count or problems else ["it has no result: the list is empty, or the task was skipped"]


def _texts(value: object, depth_left: int) -> Iterator[str]:
    """Yield each output in the value as text, so that data goes through the same reader as a file."""
    if not depth_left:
        raise BenchError(TOO_DEEP)
    if isinstance(value, Undefined):
        raise BenchError(f"its value is undefined ({value._undefined_message[:LONGEST_CAUSE]}). {NO_VALUE}")
    if value is None:
        raise BenchError(f"it has no value. {NO_VALUE}")
    if isinstance(value, str):
        yield value
    elif isinstance(value, bytes):
        yield value.decode(json.detect_encoding(value), "replace")
    elif isinstance(value, Mapping) and KEYS_OF_FIO.intersection(value):
        yield _as_json(value)
    elif isinstance(value, Mapping):
        yield from _texts_of_result(value, depth_left)
    elif isinstance(value, Sequence) and _is_stdout_lines(value):
        yield "\n".join(value)
    elif isinstance(value, Sequence):
        for member in value:
            yield from _texts(member, depth_left - 1)
    else:
        raise BenchError(f"it is {_kind_of(value)}, and not fio's output")


def _texts_of_result(result: Mapping[str, Any], depth_left: int) -> Iterator[str]:
    """Yield the output of a registered result, or that of each item of its loop."""
    if result.get("results"):
        yield from _texts(result["results"], depth_left - 1)
        if result.get("failed"):
            raise BenchError(task_failure(result))
    elif (
        result.get("failed") or result.get("unreachable") or result.get("rc")
    ):  # failed_when may overrule the exit code.
        if isinstance(stdout := result.get("stdout"), str) and looks_like_fio(stdout):
            yield stdout  # It may have fio's own cause.
        raise BenchError(task_failure(result))
    elif "ansible_job_id" in result and not result.get("finished"):
        raise BenchError("its async job has not finished. Register the result of async_status, and wait with until")
    elif "stdout" in result and not result.get("skipped"):
        yield from _texts(result["stdout"], depth_left - 1)
    elif not result.get("skipped"):
        keys = join_names(map(str, result)) or "none"
        raise BenchError(f"it is neither fio's JSON nor a result with stdout. Its keys are {keys}")


def task_failure(result: Mapping[str, Any]) -> str:
    """Say why a task failed. A command's standard error says more than Ansible's "non-zero return code"."""
    if "censored" in result:
        return "failed: no_log hides the cause"
    said = result.get("rc") and not result.get("unreachable") and result.get("stderr")
    return loss_of({**result, "msg": said} if said else result)["reason"]


def _is_stdout_lines(value: Sequence[object]) -> bool:
    """Tell the lines of one output from a list of outputs, each of which has several lines or is compact JSON."""
    return len(value) > 1 and all(isinstance(each, str) and "\n" not in each and '{"' not in each for each in value)


def _as_json(data: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        if isinstance(value, Undefined):
            raise BenchError("a part of its data is undefined")
        if isinstance(value, Mapping):
            return dict(value)
        raise BenchError(f"its data holds {_kind_of(value)}, which fio's JSON cannot")

    try:
        return json.dumps(data, default=plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise BenchError(f"its data is not JSON ({error})") from error


def _kind_of(value: object) -> str:
    kinds = {str: "text", Sequence: "a list", bool: "a boolean", Number: "a number", type(None): "null"}
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), f"a {type(value).__name__}")
