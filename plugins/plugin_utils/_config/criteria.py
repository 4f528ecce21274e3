"""What a run is judged by: the spec, the limits, the baseline and the groups, from the user's variables."""

from __future__ import annotations

import json
import os
import reprlib
from collections.abc import Hashable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, TypedDict, get_args

import yaml

from ...module_utils._common.errors import BenchError, describe
from ...module_utils._model.metrics import DirectionName, Metric
from ...module_utils._model.plan import Plan
from ...module_utils._model.step import members_of, result_name
from ...module_utils._model.step_kinds import is_point
from ...module_utils._model.workload import rows_of
from .._common.file_content import read_text
from .._common.text import by_text, join_names
from .health_rules import OwnRules, read_health_rules
from .inputs import ROLES, UNSET, Inputs, as_bool, as_choice, check_keys, suggestion
from .quantities import as_limit

SPECS = ROLES / "fleet_report" / "files" / "specs"
KEYS = ("point", "metric", "min", "max", "model", "direction", "scope", "needs_polling")
PREVIOUS = "previous"  # As a baseline: the latest run on the archive host.
# What fleet_report_group_by takes besides the hosts' variables, each with its name among a drive's facts.
RECORDED = {"model": "model", "firmware": "firmware", "kernel": "kernel", "cpu_model": "CPU", "bios": "BIOS"}
RECORDED |= {"governor": "governor", "numa_node": "NUMA node", "link_width": "link width", "link_speed": "link speed"}
LARGEST_SPEC_BYTES = 100_000

Scope = Literal["drive", "fleet"]


class Limit(TypedDict):
    source: str  # A spec's name, or a limit's place in the variable.
    of_spec: bool
    hosts: list[str]
    point: str
    metric: Metric
    min: float | None
    max: float | None
    model: str | None  # A glob.
    direction: DirectionName | None
    scope: Scope
    needs_polling: bool


class Criteria(TypedDict):
    lines: list[Limit]  # The limits, from the spec and the user's. Stored runs have this key.
    baseline: str | None
    groups: dict[str, dict[str, str]]  # For each variable, each host's value. Empty for one that is recorded.
    health: OwnRules
    accepting: bool


class _SpecLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Refuse a key that comes twice. A forgotten dash would otherwise drop a limit."""
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise BenchError(f"the entry at line {node.start_mark.line + 1} has a key twice")
        return mapping


def no_criteria() -> Criteria:
    return {"lines": [], "baseline": None, "groups": {}, "health": {}, "accepting": False}


def read_criteria(inputs: Inputs, hosts: Mapping[str, Inputs], stored: Mapping[str, Mapping[str, str]]) -> Criteria:
    """Read the criteria of a run. `stored` has the groups that an earlier run noted."""
    baseline = inputs["fleet_report_baseline"] or None
    return {
        "lines": limits_of(hosts),
        "baseline": baseline if baseline in (None, PREVIOUS) else os.path.abspath(os.path.expanduser(baseline)),
        "groups": {str(name): _values(str(name), hosts, stored) for name in inputs["fleet_report_group_by"]},
        "health": read_health_rules(inputs),
        "accepting": inputs["fleet_report_accept"],
    }


def limits_of(hosts: Mapping[str, Inputs]) -> list[Limit]:
    """The limits of these hosts. Each host may have its own spec and limits."""
    specs = by_text((host, own["fleet_report_spec"] or "") for host, own in hosts.items())
    own_limits = by_text((host, json.dumps(own["fleet_report_limits"], sort_keys=True)) for host, own in hosts.items())
    limits = [limit for spec, members in specs.items() if spec for limit in _spec_limits(spec, members)]
    for given, members in own_limits.items():
        limits += [_limit(each, f"fleet_report_limits[{n}]", members) for n, each in enumerate(json.loads(given))]
    return limits


def is_about(limit: Limit, model: str) -> bool:
    return limit["model"] is None or fnmatchcase(model.lower(), limit["model"].lower())


def check_matches(limit: Limit, plans: Sequence[Plan], is_whole_fleet: bool) -> None:
    """Refuse a limit that matches nothing, before the run, so that a misspelt point or model does not cost hours.

    Part of a fleet may lack a model.
    """
    models = {target["drive"]["model"] for plan in plans for target in plan["targets"]}
    if is_whole_fleet and models and not limit["of_spec"] and not any(is_about(limit, model) for model in models):
        raise BenchError(
            f"{limit['source']}: no drive has the model {limit['model']!r}. The models are {join_names(models)}."
        )
    steps = (step for plan in plans for step in plan["steps"])
    points = {result_name(each): each["workload"] for step in steps if is_point(step) for each in members_of(step)}
    matching = [name for name in points if fnmatchcase(name, limit["point"])]
    has_direction = any(limit["direction"] in (None, "all", *rows_of(points[name])) for name in matching)
    if points and not limit["of_spec"] and not has_direction:
        hint = f"None of them has a {limit['direction']}." if matching else suggestion(limit["point"], points)
        raise BenchError(f"{limit['source']}: {limit['point']!r} matches nothing in this run. {hint}")


def _spec_limits(given: str, hosts: list[str]) -> list[Limit]:
    return [
        {**_limit(each, f"fleet_report_spec: {given}[{index}]", hosts), "source": Path(given).stem, "of_spec": True}
        for index, each in enumerate(_spec(given))
    ]


def _spec(given: str) -> list[object]:
    built_in = {path.stem: path for path in SPECS.glob("*.yml")}
    path = built_in.get(given.lower()) or Path(given).expanduser()
    if not path.exists():
        raise BenchError(f"fleet_report_spec: {given!r} is neither a file nor built in. {suggestion(given, built_in)}")
    try:
        limits = yaml.load(read_text(path, LARGEST_SPEC_BYTES), _SpecLoader)
    except (BenchError, OSError, yaml.YAMLError, RecursionError) as error:
        raise BenchError(f"fleet_report_spec: {path} cannot be read: {' '.join(describe(error).split())}") from error
    if not isinstance(limits, list) or not limits:
        raise BenchError(f"fleet_report_spec: {path} must hold a list of limits, written like fleet_report_limits.")
    return limits


def _limit(given: object, where: str, hosts: list[str]) -> Limit:
    if not isinstance(given, dict) or any(isinstance(value, (list, dict)) for value in given.values()):
        example = "{point: randread-4k-qd1, metric: p99_ns, max: 20us}"
        raise BenchError(f"{where}: {reprlib.repr(given)} is not a limit, such as {example}.")
    check_keys(given, where, KEYS, "a key of a limit")
    for key in ("point", "metric"):
        if not given.get(key):
            raise BenchError(f"{where}: a limit needs a {key}.")
    metric, direction = as_choice(given["metric"], f"{where}.metric", get_args(Metric)), given.get("direction")
    least, most = (
        None if given.get(end) is None else as_limit(given[end], f"{where}.{end}", metric) for end in ("min", "max")
    )
    if (least is None and most is None) or (least is not None and most is not None and least > most):
        raise BenchError(f"{where}: a limit needs a min, a max, or both with min below max.")
    return {
        "source": where,
        "of_spec": False,
        "hosts": hosts,
        "point": str(given["point"]),
        "metric": metric,
        "min": least,
        "max": most,
        "model": _model(given["model"], f"{where}.model") if "model" in given else None,
        "direction": None if direction is None else as_choice(direction, f"{where}.direction", get_args(DirectionName)),
        "scope": as_choice(given.get("scope", "drive"), f"{where}.scope", get_args(Scope)),
        "needs_polling": as_bool(given.get("needs_polling", False), f"{where}.needs_polling"),
    }


def _model(value: object, where: str) -> str:
    if value is None or not str(value).strip():
        raise BenchError(f'{where} is empty. Give a glob, such as "INTEL SSDPE*", or leave the key out.')
    return str(value).strip()


def _values(variable: str, hosts: Mapping[str, Inputs], stored: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    values = dict(stored.get(variable, {}))
    for host, own in hosts.items():
        value = own.other(variable)
        if value is not UNSET and value is not None:
            values[host] = str(value)
    if hosts and not values and variable not in RECORDED:
        raise BenchError(
            f"fleet_report_group_by: none of these hosts has a variable {variable!r}. "
            f"You can also group by these recorded facts: {', '.join(RECORDED)}."
        )
    return values
