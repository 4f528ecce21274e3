"""Build each suite's curves from the median drive at each point, and answer the suite's question."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence

from ...module_utils._common import units
from ...module_utils._model.metrics import Charted, DirectionName
from ...module_utils._model.plan import Curve, Suite
from ...module_utils._model.record import Completion
from ...module_utils._model.searches import is_plateau
from ...module_utils._model.workload import writers_rate
from .._common.text import by_text
from .._config.criteria import Limit
from .._stats.figures import shown
from .drive_result import DriveResult
from .fleet import Fleet, Pool
from .load_surface import add_outcome, ceilings_of, highest_load
from .report_format import Answer, AnswerEntry, CurvePoint, SuiteEntry, UnsupportedPoints

NEAR_THE_PEAK = 0.98
BROKEN_TAIL = 2  # Times the reader's p99 with no writer.
POLLING_MODES: dict[Completion, str] = {"polled": "polling", "hybrid": "hybrid polling"}
POLLING_METRICS: tuple[Charted, ...] = ("mean_ns", "cpu_percent")

ResultsByPoint = dict[str, list[tuple[Completion, DriveResult]]]  # For each point, each drive with its completion mode.
DriveCurve = list[tuple[int, DriveResult]]  # One drive's result at each x of a curve.


def suites_of(fleet: Fleet, limits: Sequence[Limit] = ()) -> list[SuiteEntry]:
    """Return one entry for each suite and model."""
    pools = [pool for pool in fleet.pools() if not pool.in_use]
    writers_rates = {pool.key.name: writers_rate(pool.workload) for pool in pools}
    entries: list[SuiteEntry] = []
    for suite in sorted(fleet.suites, key=lambda suite: (suite["name"], str(suite))):
        for model, measured in _by_model(pools, suite.get("direction", "all")).items():
            curves = [(curve, list(_points(suite, curve, measured))) for curve in suite["curves"]]
            curves = [(curve, points) for curve, points in curves if points]
            answers = [each for curve, _found in curves for each in _answers(suite, curve, measured)]
            ceilings = ceilings_of(suite, model, limits) if suite["x"] == "load" else []
            for curve, points in curves if ceilings else ():
                for point in points:
                    point["asked_bytes_per_s"] = writers_rates[point["point"]]
                    add_outcome(point, [result for _mode, result in measured[point["point"]]], ceilings)
                answers.append({"curve": curve["name"], **highest_load(points, curve["xs"], ceilings)})
            entry: SuiteEntry = {
                "name": suite["name"],
                "model": model,
                "x": suite["x"],
                "y": suite["y"],
                "direction": suite.get("direction", "all"),
                "curves": [{"name": curve["name"], "points": points} for curve, points in curves],
                "answers": answers,
                "unsupported": _unsupported(suite, model, fleet),
            }
            entries += [entry] if curves else []
    return entries


def _by_model(pools: Sequence[Pool], direction: DirectionName) -> dict[str, ResultsByPoint]:
    models: dict[str, ResultsByPoint] = {}
    for pool in (pool for pool in pools if (pool.whole if direction == "all" else pool.key.direction == direction)):
        model = f"{pool.key.model} on Windows" if pool.key.on_windows else pool.key.model
        own = models.setdefault(model, {}).setdefault(pool.key.name, [])
        own += [(pool.key.completion, result) for result in pool.results]
    return models


def _value(result: DriveResult, metric: Charted) -> float | None:
    return result.cpu_percent if metric == "cpu_percent" else result.figures.value(metric)


def _points(suite: Suite, curve: Curve, measured: ResultsByPoint) -> Iterator[CurvePoint]:
    for x, name in zip(curve["xs"], curve["points"], strict=True):
        results = [result for _mode, result in measured.get(name, ())]
        if not results:
            continue
        modes = " and ".join(sorted({mode for mode, _share in measured[name]}))
        point: CurvePoint = {"point": name, "x": x, "drives": len(results), "completion": modes}
        for metric in suite["y"]:
            values = [value for result in results if (value := _value(result, metric)) is not None]
            point[metric] = statistics.median(values) if values else None
        if suite["x"] == "writers":
            point["writers_bytes_per_s"] = statistics.median(map(_written, results))
        if bursts := [result.bursts_ns for result in results if result.bursts_ns]:
            point["bursts_ns"] = [statistics.median(each) for each in zip(*bursts, strict=False)]
        yield point


def _written(result: DriveResult) -> int:
    return result.writers[0] if result.writers else 0


def _unsupported(suite: Suite, model: str, fleet: Fleet) -> list[UnsupportedPoints]:
    names = {name for curve in suite["curves"] for name in curve["points"]}
    steps = [
        (step["name"], step["note"])
        for drive in fleet.drives()
        if drive["model"] == model
        for step in drive["steps"]
        if step["status"] == "unsupported" and step["name"] in names
    ]
    return [{"points": list(dict.fromkeys(points)), "reason": reason} for reason, points in by_text(steps).items()]


def _answers(suite: Suite, curve: Curve, measured: ResultsByPoint) -> Iterator[AnswerEntry]:
    drive_curves: dict[str, DriveCurve] = {}
    for x, name in zip(curve["xs"], curve["points"], strict=True):
        for _mode, result in measured.get(name, ()):
            drive_curves.setdefault(result.name, []).append((x, result))
    if not drive_curves:
        return
    answers: list[Answer] = []
    if suite["x"] == "depth" and suite["stop_early"]:
        answers = [_saturation(list(drive_curves.values()))]
    elif suite["x"] == "writers":
        answers = _broken_tail(list(drive_curves.values()))
    elif suite["x"] == "mode":
        answers = _polling(curve, measured)
    elif suite["x"] == "burst":
        answers = _bursts(list(drive_curves.values()))
    for answer in answers:
        yield {"curve": curve["name"], **answer, "text": f"{curve['name']}: {answer['text']}"}


def _saturation(drive_curves: Sequence[DriveCurve]) -> Answer:
    """Find the depth at which the median drive's IOPS peak."""
    found = []
    for drive_curve in drive_curves:
        iops = [result.figures.iops for _depth, result in drive_curve]
        near = next(depth for depth, result in drive_curve if result.figures.iops >= NEAR_THE_PEAK * max(iops))
        first_runs = [
            (result.runs or [result.figures])[0].iops for _depth, result in drive_curve
        ]  # The search went by these.
        levelled = any(is_plateau(first_runs[:end]) for end in range(len(iops) + 1))
        found.append((drive_curve[iops.index(max(iops))][0], near, max(iops), levelled))
    depth, near, peak, levelled = sorted(found)[(len(found) - 1) // 2]
    text = f"saturates at depth {depth}" if levelled else f"IOPS did not level off; the best was depth {depth}"
    text += f", with {peak:,.0f} IOPS; within 2% of that from depth {near}"
    if min(found)[0] != max(found)[0]:
        text += f" (the median drive; others peak at {min(found)[0]} to {max(found)[0]})"
    return {"text": text, "peak_depth": depth, "near_peak_depth": near, "peak_iops": peak, "levelled_off": levelled}


def _broken_tail(drive_curves: Sequence[DriveCurve]) -> list[Answer]:
    """Find the rate of writes at which the reader's p99 more than doubles, on the median drive."""
    found = []
    for drive_curve in drive_curves:
        tails = [(result, p99) for _writers, result in drive_curve if (p99 := result.figures.dependable("p99_ns"))]
        if len(tails) > 1 and not tails[0][0].writers:
            broken = [(result, p99) for result, p99 in tails if p99 > BROKEN_TAIL * tails[0][1]]
            result, p99 = broken[0] if broken else max(tails, key=lambda each: _written(each[0]))
            most = max(_written(each) for _writers, each in drive_curve)
            fell_short = any(each.writers[1] for _writers, each in drive_curve if each.writers)
            found.append((not broken, _written(result), tails[0][1], p99, most, fell_short, result.cpu_limited))
    if not found:
        both = any(
            {bool(result.writers) for _writers, result in drive_curve} == {False, True} for drive_curve in drive_curves
        )
        why = "too few reads" if both else "that needs points with and without writers"
        return [{"text": f"where the tail breaks is not known: {why}", "breaks_at_bytes_per_s": None}]
    holds, rate, quiet, p99, most, fell_short, cpu_limited = sorted(found)[(len(found) - 1) // 2]
    text = f"the reader's tail {'holds up to' if holds else 'breaks at'} {units.size(rate)}/s of writes"
    text += f": p99 {shown('p99_ns', quiet)} -> {shown('p99_ns', p99)}"
    text += f"; the writers {'top out at' if fell_short else 'were tested up to'} {units.size(most)}/s"
    if cpu_limited:
        text += "; too few free cores, so the host may be the limit"
    return [{"text": text, "breaks_at_bytes_per_s": None if holds else rate, "most_bytes_per_s": most}]


def _polling(curve: Curve, measured: ResultsByPoint) -> list[Answer]:
    """Say what polling does to the mean latency and the CPU use, comparing each drive with itself."""
    modes: dict[Completion, dict[str, DriveResult]] = {}
    for mode, result in (each for name in curve["points"] for each in measured.get(name, ())):
        modes.setdefault(mode, {}).setdefault(result.name, result)
    answers: list[Answer] = []
    plain = modes.get("interrupt", {})
    for mode, words in POLLING_MODES.items():
        pairs = [(plain[name], result) for name, result in modes.get(mode, {}).items() if name in plain]
        if pairs:
            means, cpus = (
                [statistics.median(_value(result, metric) or 0 for result in side) for side in zip(*pairs, strict=True)]
                for metric in POLLING_METRICS
            )
            text = f"{words} takes the mean from {shown('mean_ns', means[0])} to {shown('mean_ns', means[1])}"
            text += (
                f" ({means[1] / (means[0] or 1) - 1:+.0%}), and CPU use from {cpus[0]:.0f}% to {cpus[1]:.0f}% of a core"
            )
            answers.append({"text": text, "completion": mode, "mean_ns": means, "cpu_percent": cpus})
    return answers


def _bursts(drive_curves: Sequence[DriveCurve]) -> list[Answer]:
    lengths = [length for drive_curve in drive_curves for _x, result in drive_curve for length in result.bursts_ns]
    if not lengths:
        return []
    middle, longest = statistics.median(lengths), max(lengths)
    text = f"a burst takes {middle / 1e6:,.1f} ms; the longest took {longest / 1e6:,.1f} ms"
    return [{"text": text, "median_ns": middle, "longest_ns": longest}]
