"""Find the drives that are clearly worse than their peers. docs/statistics.md gives the rule."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...module_utils._model.metrics import Metric
from .._stats.figures import TAILS, label, shown, worsening
from .drive_facts import Peers
from .drive_result import DriveResult
from .report_format import OutlierEntry

COMPARED: tuple[Metric, ...] = ("iops", "p50_ns", *TAILS)
ROBUST_Z = 5
FEWEST_PEERS = 8
SMALL_FLEET_RATIO = 2


class Deviation(NamedTuple):
    metric: Metric
    value: float
    usual: float

    @property
    def ratio(self) -> float:
        """How many times worse the value is than the usual one."""
        return float((self.value / self.usual) ** worsening(self.metric))

    def __str__(self) -> str:
        return f"{label(self.metric)} {shown(self.metric, self.value)} (peers: {shown(self.metric, self.usual)})"


def is_comparable(metric: Metric, pages: bool) -> bool:
    """Tell whether a metric is fit for comparing drives or runs.

    A paging point's median is not. Half of its accesses miss, so chance decides whether the median is a hit or a miss.
    """
    return not (pages and metric == "p50_ns")


def least_ratio(metric: Metric) -> float:
    """Return the ratio from which one figure counts as clearly worse than another."""
    return 2 if metric in TAILS else 1.25


def robust_spread(deviations: Sequence[float]) -> float:
    """Estimate a standard deviation from the median absolute deviation."""
    return 1.4826 * statistics.median(map(abs, deviations)) if deviations else 0


def find_outliers(results: Sequence[DriveResult], pages: bool = False) -> list[OutlierEntry]:
    """Find the outliers among drives that should be alike."""
    found: dict[int, list[Deviation]] = {}
    for metric in (metric for metric in COMPARED if is_comparable(metric, pages)):
        for index, deviation in _deviations(results, metric):
            found.setdefault(index, []).append(deviation)
    if not found:
        return []
    if len(results) == len(found) == 2:  # Each is worse in something, and they cannot both be the odd one.
        del found[min(found, key=lambda index: max(each.ratio for each in found[index]))]
    peers = Peers([result.facts for result in results])
    few_lack_cores = 2 * sum(result.cpu_limited for result in results) <= len(results)
    return [_outlier(results[index], deviations, peers, few_lack_cores) for index, deviations in found.items()]


def _deviations(results: Sequence[DriveResult], metric: Metric) -> Iterator[tuple[int, Deviation]]:
    sign = worsening(metric)
    values = {index: value for index, result in enumerate(results) if (value := result.figures.value(metric))}
    logs = {index: sign * math.log(value) for index, value in values.items()}
    if len(logs) > FEWEST_PEERS:
        middle = statistics.median(logs.values())
        usual = dict.fromkeys(logs, middle)
        margin = max(ROBUST_Z * robust_spread([each - middle for each in logs.values()]), math.log(least_ratio(metric)))
    elif len(logs) > 1:
        usual = {index: statistics.median(each for other, each in logs.items() if other != index) for index in logs}
        margin = math.log(SMALL_FLEET_RATIO)
    else:
        return
    for index, each in logs.items():
        if each - usual[index] < margin - 1e-9:
            continue
        figures, deviation = results[index].figures, Deviation(metric, values[index], math.exp(sign * usual[index]))
        # A percentile that rests on few samples counts only if all of its interval is that much worse.
        if figures.enough_for(metric) or (figures.interval(metric) or (0,))[0] >= least_ratio(metric) * deviation.usual:
            yield index, deviation


def _outlier(result: DriveResult, deviations: list[Deviation], peers: Peers, few_lack_cores: bool) -> OutlierEntry:
    tails = sorted((each for each in deviations if each.metric in TAILS), key=lambda each: each.ratio)
    return {
        "host": result.host,
        "drive": result.drive,
        "reason": ", ".join(map(str, [each for each in deviations if each.metric not in TAILS] + tails[-1:])),
        "times_worse": max(each.ratio for each in deviations),
        "findings": [{"metric": each.metric, "value": each.value, "usual": each.usual} for each in deviations],
        "leads": peers.possible_causes(result.facts)
        + (["too few free cores"] if result.cpu_limited and few_lack_cores else []),
    }
