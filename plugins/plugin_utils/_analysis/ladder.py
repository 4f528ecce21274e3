"""Find the effect of each rung of a ladder. docs/statistics.md gives the test, and how it does in simulation."""

from __future__ import annotations

import math
import statistics
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...module_utils._model.metrics import Metric
from ...module_utils._model.setting_state import ACTIVE
from .._common.text import by_text, join_names
from .._stats.figures import PERCENT, TAILS, Figures, worsening
from .._stats.significance import holm, t_tail
from .fleet import Fleet, HostSummary
from .report_format import BETTER, NO_EFFECT, WORSE, EffectResult, LadderEntry, RungEffect
from .variation import logs_of

ALPHA = 0.05
FEWEST_HOSTS = 6  # From this many on, the differences between hosts are enough to estimate the noise.
FEWEST_STEPS = 6
ONE_BIN = 1 / 64

Runs = dict[tuple[str, str], list[Figures]]  # For each host and drive.
Logs = Mapping[tuple[str, str], Sequence[float]]


class Effect(NamedTuple):
    change: float  # The mean log ratio.
    drives: int
    hosts: int
    within: float  # The change's variance, by the repeats.
    freedom: int  # The degrees of freedom of that variance.
    between: float  # Its variance, by the hosts' disagreement.


def effect_of(before: Logs, now: Logs) -> Effect | None:
    """Measure the change from one rung to another, comparing each drive with itself. None without enough repeats."""
    paired = [key for key in before if min(len(before[key]), len(now.get(key, ()))) > 1]
    if not paired:
        return None
    hosts = {host: len(drives) for host, drives in by_text((drive, host) for host, drive in paired).items()}
    ratios, parts = dict.fromkeys(hosts, 0.0), []
    for key in paired:
        ratios[key[0]] += (statistics.fmean(now[key]) - statistics.fmean(before[key])) / hosts[key[0]]
        for logs in (before[key], now[key]):  # A host's drives may vary together, so they do not count as more.
            parts.append(
                (_variance(logs) / len(logs) / hosts[key[0]] / len(hosts) ** 2, (len(logs) - 1) / hosts[key[0]])
            )
    change, within = statistics.fmean(ratios.values()), sum(part for part, _freedom in parts)
    between = _variance(list(ratios.values())) / len(hosts) if len(hosts) > 1 else 0
    freedom = int(within**2 / sum(part**2 / each for part, each in parts)) if within else 1  # Welch and Satterthwaite.
    return Effect(change, len(paired), len(hosts), within, max(freedom, 1), between)


def p_value(effect: Effect, all_steps: Sequence[Effect]) -> float:
    """Return the probability of so large an effect by chance.

    Repeats do not show noise that lasts for a whole rung, such as a good boot. The differences between hosts do.
    With few hosts, the ladder's other steps help to estimate it.
    """
    variance, freedom = max(effect.within, effect.between), effect.freedom
    if effect.hosts >= FEWEST_HOSTS:
        freedom = effect.hosts - 1
    elif effect.hosts > 1:
        pooled = statistics.fmean(each.between for each in all_steps)
        if max(pooled, effect.between) > effect.within:  # Neighbouring steps share a rung, so each counts as less.
            variance, freedom = max(pooled, effect.between), max(int((effect.hosts - 1) * len(all_steps) * 2 / 3), 1)
    elif len(all_steps) >= FEWEST_STEPS:  # Lenth's estimate, which holds if most steps do little.
        variance = max(variance, (1.5 * statistics.median_low(abs(each.change) for each in all_steps)) ** 2)
    return t_tail(effect.change / math.sqrt(max(variance, 1e-18)), freedom)


def _variance(values: Sequence[float]) -> float:
    mean = statistics.fmean(values)
    return math.fsum((each - mean) ** 2 for each in values) / (len(values) - 1)


def judge(
    rungs: Sequence[str], logs: Mapping[tuple[str, Metric], Mapping[str, Logs]], unchanged: Collection[str] = ()
) -> list[RungEffect]:
    """Compare each rung with the one before. The last rung is stock again, and is compared with the first.

    `logs` is by point and metric, and then by rung.
    """
    steps = [*pairwise(rungs[:-1]), (rungs[0], rungs[-1])]
    found = [
        (rung, point, metric, effect)
        for before, rung in steps
        for (point, metric), of_rung in logs.items()
        if (effect := effect_of(of_rung.get(before, {}), of_rung.get(rung, {})))
    ]
    alike: dict[tuple[str, str], list[Effect]] = {}
    noise: dict[tuple[str, str], float] = {}  # The most that a figure moved though nothing had changed.
    for rung, point, metric, effect in found:
        alike.setdefault((point, metric), []).append(effect)
        if rung == rungs[-1] or rung in unchanged:
            noise[point, metric] = max(noise.get((point, metric), 0), abs(effect.change))
    ps = holm([p_value(effect, alike[point, metric]) for _rung, point, metric, effect in found])
    entries: list[RungEffect] = []
    for (rung, point, metric, effect), p in zip(found, ps, strict=True):
        least = max(ONE_BIN if metric in PERCENT else 0, 0 if rung == rungs[-1] else noise.get((point, metric), 0))
        real = p < ALPHA and abs(effect.change) > least
        result: EffectResult = NO_EFFECT if not real else WORSE if worsening(metric) * effect.change > 0 else BETTER
        entries.append(
            {
                "rung": rung,
                "point": point,
                "metric": metric,
                "drives": effect.drives,
                "ratio": math.exp(effect.change),
                "p": p,
                "result": result,
            }
        )
    return entries


def ladder_of(fleet: Fleet) -> LadderEntry | None:
    hosts = {name: host for name, host in sorted(fleet.hosts.items()) if host.ladder}
    if not hosts:
        return None
    rungs = [rung["name"] for rung in next(iter(hosts.values())).ladder]
    runs, modes = _gather(fleet)
    logs = {
        (point, metric): {
            rung: {key: logs_of(each, metric) for key, each in own.items()} for rung, own in of_rung.items()
        }
        for point, of_rung in runs.items()
        for metric in _metrics(of_rung)
    }
    return {
        "rungs": [{"name": name, "remarks": list(_remarks(hosts, index))} for index, name in enumerate(rungs)],
        "figures": [
            {
                "rung": rung,
                "point": point,
                "metric": metric,
                "value": math.exp(statistics.fmean(values)),
                "completion": " and ".join(sorted(modes[point, rung])),
            }
            for (point, metric), of_rung in logs.items()
            for rung in rungs
            if (values := [statistics.fmean(each) for each in of_rung.get(rung, {}).values() if each])
        ],
        "effects": judge(
            rungs,
            logs,
            [name for index, name in enumerate(rungs) if all(_unchanged(host, index) for host in hosts.values())],
        ),
    }


def _gather(fleet: Fleet) -> tuple[dict[str, dict[str, Runs]], dict[tuple[str, str], set[str]]]:
    """Collect the runs and the completion modes by point and rung. A rung may change the mode or the engine."""
    runs: dict[str, dict[str, Runs]] = {}
    modes: dict[tuple[str, str], set[str]] = {}
    for pool in fleet.pools():
        point, rung = pool.point, pool.rung
        if rung and pool.whole and not pool.in_use:
            modes.setdefault((point, rung), set()).add(pool.key.completion)
            for result in pool.results:
                own = runs.setdefault(point, {}).setdefault(rung, {}).setdefault((result.host, result.drive), [])
                own += result.runs or [result.figures]
    return runs, modes


def _metrics(of_rung: Mapping[str, Runs]) -> list[Metric]:
    """Choose a point's metrics: the mean, the highest tail that nearly every run has the samples for, and IOPS."""
    every = [run for own in of_rung.values() for runs in own.values() for run in runs]
    tails = [metric for metric in TAILS if len(logs_of(every, metric)) >= 0.9 * len(every)]
    return ["mean_ns", *tails[-1:], "iops"]


def _unchanged(host: HostSummary, index: int) -> bool:
    """Tell whether a rung has the same active settings as the one before."""
    active = [
        {(each["name"], each["wanted"]) for each in rung["settings"] if each["state"] == ACTIVE}
        for rung in host.ladder[max(index - 1, 0) : index + 1]
    ]
    return len(active) == 2 and active[0] == active[1]


def _remarks(hosts: Mapping[str, HostSummary], index: int) -> Iterator[str]:
    """Describe the hosts on which a rung did not apply its setting."""
    remarks = []
    for name, host in hosts.items():
        if 0 < index < len(host.ladder) - 1:
            before, now = (rung["settings"] for rung in host.ladder[index - 1 : index + 1])
            new = [
                each
                for each in now
                if (each["name"], each["state"]) not in {(old["name"], old["state"]) for old in before}
            ]
            remarks += [(name, f"{each['name']} is {each['state']}") for each in new if each["state"] != ACTIVE]
            if _unchanged(host, index):
                remarks.append((name, "no setting is known to have changed"))
    return (f"{text} on {join_names(names)}" for text, names in by_text(remarks).items())
