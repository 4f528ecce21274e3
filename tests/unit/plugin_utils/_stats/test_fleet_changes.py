import collections
import itertools
import math
import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.fleet_changes import find_changes

from support.nights import BODY, SERIES, TAIL, changes, drift, nights, of_drives, step
from support.sizes import sized


def found(runs):
    return [(each.drive, each.kind, each.first, each.remains) for each in changes(runs)]


def test_steps_of_the_fleet_and_of_a_drive_are_told_apart():
    runs = nights(1, 30, missed=0, d3=step(50, 1.15), d4=step(90, 1.2), d5=step(120, 0.8))
    assert found(runs) == [
        (None, "step", 90, True),
        (3, "step", 50, True),
        (4, "step", 90, True),
        (5, "step", 120, False),
    ]
    assert [each.size for each in changes(runs)] == pytest.approx([0.1, 0.14, 0.282, -0.223], abs=0.015)


def test_a_drift_is_found_across_a_step_of_the_fleet_for_the_better():
    _fleet, own = changes(nights(1, 30, 110, fleet_step=(90, -0.3), d4=drift(70)))
    assert (own.drive, own.kind, own.remains, own.first) == (4, "drift", True, pytest.approx(70, abs=5))


def test_small_steps_add_up():
    stairs = lambda night: 0.03 * (night // 45)  # noqa: E731
    assert [(each.drive, each.kind, each.remains) for each in of_drives(nights(1, 30, d7=stairs))] == [
        (7, "drift", True)
    ]


def test_what_has_passed_does_not_remain():
    effects = {"d1": lambda night: 0.3 * (60 <= night < 64), "d2": lambda night: -0.3 * (60 <= night < 63)}
    assert [each.remains for each in of_drives(nights(1, 30, missed=0, **effects))] == [False] * 4


@pytest.mark.parametrize("count", [20, 50, 60, 75, 95])
def test_when_a_part_of_the_fleet_gets_worse_just_those_drives_are_named(count):
    own = changes(nights(1, 100, 60, fleet_step=(0, 0), **{f"d{number}": step(40, 1.15) for number in range(count)}))
    assert sorted(drive for each in own for drive in each.shared_by or [each.drive]) == list(range(count))
    assert (len(own), all(each.remains for each in own)) == (1 if count > 67 else count, True)


def test_a_retry_on_the_bad_drives_is_not_taken_for_the_fleet():
    runs = nights(1, 30, 30, missed=0, fleet_step=(0, 0), **{f"d{number}": step(20, 1.3) for number in range(3)})
    runs += [run[:3] + [None] * 27 for run in runs[-3:]]
    assert found(runs) == [(number, "step", 20, True) for number in range(3)]


def remaining(runs, accepted=-1):
    own = find_changes(runs, 20 * len(runs[0]), BODY[1], accepted).changes
    return [(each.drive, each.first) for each in own if each.remains and not each.is_accepted]


def calm(drives, count, **effects):
    return nights(1, drives, count, missed=0, fleet_step=(0, 0), **effects)


def spell(first, end, size):
    return lambda night: size * (first <= night < end)


def test_a_drive_that_a_rollback_missed_is_still_worse():
    effects = {f"d{number}": spell(15, 30 if number > 2 else 99, 0.4) for number in range(12)}
    assert remaining(calm(12, 45, **effects)) == [(0, 15), (1, 15), (2, 15)]


@pytest.mark.parametrize(("end", "expected"), [(28, []), (99, [(None, 20), (0, 10), (1, 10)])])
def test_canaries_are_worse_until_the_rollback(end, expected):
    effects = {f"d{number}": spell(10 if number < 2 else 20, end, 0.22) for number in range(9)}
    assert remaining(calm(9, 40, **effects)) == expected


def test_a_fleet_that_has_shrunk_can_recover():
    runs = calm(6, 40, **{f"d{number}": spell(10, 25, 0.3) for number in range(6)})
    assert remaining(runs[:20] + [run[:2] + [None] * 4 for run in runs[20:]]) == []


@pytest.mark.parametrize("racks", [2, 3, 7])
def test_racks_that_are_measured_in_turn_are_not_each_others_fleet(racks):
    runs = calm(4 * racks, 20 * racks, **{f"d{number}": step(10 * racks, 2) for number in range(4)})
    turns = [
        [each if drive // 4 == night % racks else None for drive, each in enumerate(run)]
        for night, run in enumerate(runs)
    ]
    assert remaining(turns) == [(number, 10 * racks) for number in range(4)]


@pytest.mark.parametrize(("more", "count"), [(0.18, 1), (0.035, 0)])
def test_only_what_came_after_an_accepted_drift_counts(more, count):
    def effect(night):
        return 0.1 * min(max(night - 10, 0) / 25, 1) + more * max(night - 114, 0) / 15

    assert len(remaining(calm(12, 130, d0=effect), accepted=114)) == count


@pytest.mark.parametrize("drives", [1, 20])
@pytest.mark.parametrize("kind", ["every second night", "by chance"])
def test_a_drive_that_has_become_erratic_is_worse(drives, kind):
    chance = random.Random(1)
    effects = {
        "every second night": lambda night: 0.7 * (night % 2),
        "by chance": lambda _night: chance.uniform(0.2, 1.1),
    }
    runs = calm(drives, 50, d0=lambda night: (night >= 20) * effects[kind](night))
    assert {drive for drive, _first in remaining(runs)} == {0}


def test_a_step_after_two_runs_is_a_step():
    assert found(calm(12, 30, d0=step(2, 1.2))) == [(0, "step", 2, True)]


def test_slower_drives_that_join_the_fleet_change_nothing():
    runs = nights(1, 30, 60, fleet_step=(0, 0), **{f"d{number}": step(0, 2) for number in range(20)})
    assert changes([[None] * 20 + run[20:] for run in runs[:30]] + runs[30:]) == []


def test_figures_without_any_noise_show_a_step_and_nothing_else():
    assert found(nights(1, 1, 8, noise=0, missed=0, d0=step(6, 1.3))) == [(0, "step", 6, True)]


@pytest.mark.parametrize("drives", [1, 4])
@pytest.mark.parametrize("count", [10, 16, 26, 40])
def test_a_large_step_of_a_small_fleet_is_not_taken_for_noise(drives, count):
    runs = nights(1, drives, count, missed=0, fleet_step=(count - 4, 0.4))
    assert [(each.kind, each.first) for each in changes(runs, series=20 * drives)] == [("step", count - 4)]


def wandering():
    last = collections.defaultdict(float)

    def draw(chance, drive):
        last[drive] = 0.6 * last[drive] + 0.8 * chance.gauss(0, 1)
        return last[drive]

    return draw


ROUGH = {
    "spikes": lambda: lambda chance, _drive: chance.gauss(0, 1) + 10 * (chance.random() < 0.03),
    "heavy tails": lambda: lambda chance, _drive: chance.gauss(0, 1) / math.sqrt(chance.gammavariate(1.5, 2) / 3),
    "noisier drives": lambda: lambda chance, drive: chance.gauss(0, 1 if drive % 10 else 3),
    "wandering": wandering,
}


@pytest.mark.parametrize("kind", ROUGH)
def test_rough_noise_is_no_change(kind):
    assert of_drives(nights(1, noise=TAIL[0], draw=ROUGH[kind]()), TAIL[1]) == []


@pytest.mark.simulation
@pytest.mark.parametrize(
    ("effect", "within"), [(lambda night: step(night, 1.15), 3), (drift, 30)], ids=["step", "drift"]
)
def test_a_change_is_found_in_time(effect, within):
    chance, seen, fleets = random.Random(24), 0, sized(10, 100)
    for seed in range(fleets):
        first = chance.randrange(10, 181 - within)
        runs = nights(seed, count=first + within, **{f"d{number}": effect(first) for number in range(10)})
        seen += len({each.drive for each in of_drives(runs) if each.remains and each.drive < 10})
    print(f"found within {within} nights: {seen} of {10 * fleets}")
    assert seen >= 0.95 * 10 * fleets


def nights_worth_judging(runs, noise, fleet_step):
    """The first 20, the last, and each on which some drive's latest values are 4.5 true standard errors up."""
    chosen = {*range(1, 21), len(runs)}
    for values in zip(*runs, strict=True):
        known = [(night, each) for night, each in enumerate(values) if each is not None]
        sums = [0, *itertools.accumulate(each - fleet_step[1] * (night >= fleet_step[0]) for night, each in known)]
        for width in (2, 3, 5, 8, 16, 32):
            for before in range(4, len(sums) - width):
                rise = (sums[before + width] - sums[before]) / width - sums[before] / before
                if rise > 0 and rise**2 > (4.5 * noise) ** 2 * (1 / width + 1 / before):
                    chosen.add(known[before + width - 1][0] + 1)
    return chosen


@pytest.mark.simulation
def test_few_healthy_fleets_ever_get_a_drive_flagged():
    fleets, drives, points, count = sized((25, 20, 1, 40), (60, 200, 5, 180))
    series, fleet_step = SERIES * drives * points // 1000, (count // 2, 0.1)

    def is_flagged(seed):
        for number, (noise, least) in enumerate([BODY, BODY, TAIL, TAIL] * points):
            runs = nights(f"{seed} {number}", drives, count, noise, fleet_step=fleet_step)
            if any(of_drives(runs[:night], least, series) for night in nights_worth_judging(runs, noise, fleet_step)):
                return True
        return False

    flagged = sum(map(is_flagged, range(fleets)))
    print(f"healthy fleets with a drive flagged: {flagged} of {fleets}")
    assert flagged < 0.05 * fleets
