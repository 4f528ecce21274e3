"""Expand suites, which are data, to the points that they need and the curves that they draw."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args

import yaml

from ...module_utils._common.errors import BenchError
from ...module_utils._model.metrics import Charted, DirectionName
from ...module_utils._model.plan import Curve, Search, Suite
from ...module_utils._model.step import Step, members_of
from ...module_utils._model.workload import MMAP, PMBENCH, Workload
from .inputs import ROLES, SPEC_LOADER, Inputs, as_bool, as_choice, as_int, as_list, as_mapping, as_seconds, check_keys
from .job_files import read_job_files
from .point_names import NAME
from .points import SHORTEST_S, read_point

KEYS = ("points", "runtime", "ramp_time", "x", "y", "direction", "stop_early")
BUILT_IN: dict[str, Any] = yaml.load((ROLES / "fio_matrix/files/suites.yml").read_bytes(), SPEC_LOADER)
OWN_RUNTIME_S = 60
MOST_POINTS = 2000
RANGE = re.compile(r"(\d{1,4})\.\.(\d{1,4})(?:/([1-9]\d{0,3}))?")
NOT_IN_A_CURVES_NAME = ("name", "strict", "runtime", "ramp_time", "burst_size")


class Axis(NamedTuple):
    options: tuple[str, ...]  # What may differ along a curve.
    value: Callable[[Workload], int] = lambda _workload: 0
    rule: str = ""  # For stop_early.
    usual_steps: int = 0  # How far such a search goes on a drive like the P4800X.


AXES = {
    "point": Axis(()),
    "burst": Axis(("writer_rate",)),
    "mode": Axis(("hipri", "hybrid")),
    "depth": Axis(("depth", "iodepth", "numjobs"), lambda workload: sum(workload["depths"]), "plateau", 12),
    "bs": Axis(("bs",), lambda workload: workload["bs_bytes"]),
    "rwmixread": Axis(("rwmixread",), lambda workload: workload["read_percent"]),
    "load": Axis(("rate_iops",), lambda workload: len(workload["depths"]) * (workload["rate_iops"] or 0)),
    "writers": Axis(("writers", "writer_rate"), lambda workload: workload.get("writers", 0), "missed rate", 12),
}


@dataclass
class Matrix:
    points: list[Step] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    suites: list[Suite] = field(default_factory=list)
    own: set[str] = field(default_factory=set)  # The points that the user wrote, and no built-in suite chose.
    remarks: list[str] = field(default_factory=list)  # On what does not run as the user wrote it.


def read_matrix(inputs: Inputs, suite_names: list[Any] | None = None) -> Matrix:
    """The suites' points, the user's, and the job files'. One that comes twice runs once, for the longer time."""
    known, reader = _known_suites(inputs), _Reader(inputs)
    for name in inputs["fio_matrix_suites"] if suite_names is None else suite_names:
        as_choice(name, "fio_matrix_suites", known)
        if all(suite["name"] != name for suite in reader.matrix.suites):
            reader.add_suite(name, known[name], name if name in BUILT_IN else f"fio_matrix_own_suites.{name}")
            if name not in BUILT_IN:
                reader.matrix.own.update(
                    each for curve in reader.matrix.suites[-1]["curves"] for each in curve["points"]
                )
    for index, template in enumerate(inputs["fio_matrix_points"]):
        for point in _expand(template, f"fio_matrix_points[{index}]"):
            step = reader.add_point({"runtime": OWN_RUNTIME_S, **point}, f"fio_matrix_points[{index}]")
            reader.matrix.own.add(step["name"])
    reader.add_job_files(inputs["fio_matrix_job_files"])
    return reader.matrix


def _known_suites(inputs: Inputs) -> dict[str, Any]:
    own = as_mapping(
        inputs["fio_matrix_own_suites"], "fio_matrix_own_suites", "each name to its suite: {mine: {points: [...]}}"
    )
    for name in own:
        if name in BUILT_IN or not NAME.fullmatch(name):
            raise BenchError(
                f"fio_matrix_own_suites: {name!r} is built in, or is not letters, digits, '.', '_' and '-'."
            )
    return {**BUILT_IN, **own}


class _Reader:
    def __init__(self, inputs: Inputs) -> None:
        self.matrix = Matrix()
        self._steps: dict[str, Step] = {}
        self._paging_engine = PMBENCH if inputs["fio_matrix_pmbench"] else MMAP
        self._timing = {
            option: as_seconds(inputs[name], name, least)
            for option, name, least in (
                ("runtime", "fio_matrix_runtime", SHORTEST_S),
                ("ramp_time", "fio_matrix_ramp", 0),
            )
            if inputs[name] is not None
        }

    def add_suite(self, name: str, given: Any, where: str) -> None:
        suite = _suite(name, given, where)
        axis, curves = AXES[suite["x"]], dict[str, Curve]()
        timing = {"runtime": given.get("runtime", OWN_RUNTIME_S), "ramp_time": given.get("ramp_time", 0)}
        for index, template in enumerate(as_list(given["points"], f"{where}.points")):
            for point in _expand(template, f"{where}.points[{index}]"):
                label = _curve_name(point, axis)
                curve = curves.setdefault(label, {"name": label, "points": [], "xs": []})
                searching = suite["stop_early"], suite["stop_early"] and len(curve["points"]) >= axis.usual_steps
                step = self.add_point({**timing, **point}, f"{where}.points[{index}]", *searching)
                if step["name"] not in curve["points"]:
                    curve["points"].append(step["name"])
                    curve["xs"].append(axis.value(step["workload"]))
        suite["curves"] = list(curves.values())
        self.matrix.suites.append(suite)
        if suite["stop_early"]:
            if any(curve["xs"] != sorted(curve["xs"]) for curve in suite["curves"]):
                raise BenchError(f"{where}: with stop_early, list the points by rising {suite['x']}.")
            self.matrix.searches += [{"rule": axis.rule, "steps": curve["points"]} for curve in suite["curves"]]

    def add_job_files(self, given: list[object]) -> None:
        for job_file in read_job_files(given, self._timing):
            self.matrix.points += job_file.steps
            self.matrix.remarks += job_file.remarks
            for member in (member for step in job_file.steps for member in members_of(step)):
                if self._steps.setdefault(member["name"], member) is not member:
                    raise BenchError(f"fio_matrix_job_files: another point is already named {member['name']}.")
                self.matrix.own.add(member["name"])
            if len(self._steps) > MOST_POINTS:
                raise BenchError(f"fio_matrix_job_files: a run may have {MOST_POINTS:,} points at most.")

    def add_point(self, point: dict[str, Any], where: str, optional: bool = False, unlikely: bool = False) -> Step:
        for option in self._timing.keys() & point.keys():  # A time that is overridden is still checked.
            as_seconds(point[option], f"{where}.{option}")
        step: Step = read_point({**point, **self._timing}, where, self._paging_engine)
        step["optional"], step["unlikely"] = optional, unlikely
        first = self._steps.setdefault(step["name"], step)
        if first is step:
            self.matrix.points.append(step)
        if len(self._steps) > MOST_POINTS:
            raise BenchError(f"{where}: a run may have {MOST_POINTS:,} points at most.")
        if first["workload"] != step["workload"]:
            raise BenchError(f"{where}: another workload is already named {step['name']}.")
        first["runtime_s"] = max(first["runtime_s"], step["runtime_s"])
        first["ramp_s"] = max(first["ramp_s"], step["ramp_s"])
        first["strict"] |= step["strict"]
        first["names_hipri"] |= step["names_hipri"]
        first["optional"] &= optional
        first["unlikely"] &= unlikely
        return first


def _suite(name: str, given: object, where: str) -> Suite:
    if not isinstance(given, dict) or not given.get("points"):
        raise BenchError(f"{where}: a suite needs points, as in {{points: [{{rw: randread, depth: [1, 4]}}]}}.")
    check_keys(given, where, KEYS, "a key of a suite")
    x = as_choice(given.get("x", "point"), f"{where}.x", AXES)
    charted = as_list(given.get("y", "iops, p99_ns"), f"{where}.y")
    y = [as_choice(each, f"{where}.y", get_args(Charted)) for each in charted]
    stop_early = as_bool(given.get("stop_early", False), f"{where}.stop_early")
    if stop_early and not AXES[x].rule:
        raise BenchError(f"{where}: stop_early needs x to be depth or writers.")
    suite: Suite = {"name": name, "x": x, "y": y, "stop_early": stop_early, "curves": []}
    if "direction" in given:
        suite["direction"] = as_choice(given["direction"], f"{where}.direction", get_args(DirectionName))
    return suite


def _expand(template: object, where: str) -> Iterator[dict[str, Any]]:
    """Yield the points of a template. An option with a list stands for a point with each of its values."""
    if not isinstance(template, dict):
        raise BenchError(f"{where}: {template!r} is not a point, such as {{rw: randread, bs: 4k, iodepth: 8}}.")
    choices = [_values(value, f"{where}.{key}") for key, value in template.items()]
    if math.prod(map(len, choices)) > MOST_POINTS:
        raise BenchError(f"{where}: a run may have {MOST_POINTS:,} points at most.")
    return (dict(zip(template, values, strict=True)) for values in itertools.product(*choices))


def _values(given: object, where: str) -> list[object]:
    if not isinstance(given, list):
        return [given]
    values: list[object] = []
    for each in given:
        found = RANGE.fullmatch(str(each))
        first = as_int(found[1], where, most=int(found[2])) if found else 0
        values += range(first, int(found[2]) + 1, int(found[3] or 1)) if found else [each]
    if not values:
        raise BenchError(f"{where}: the list is empty.")
    return values


def _curve_name(point: dict[str, Any], axis: Axis) -> str:
    shared = {key: value for key, value in point.items() if key not in (*axis.options, *NOT_IN_A_CURVES_NAME)}
    return " ".join(
        str(value) if key in ("rw", "bs", "ioengine") else f"{key}={value}" for key, value in shared.items()
    )
