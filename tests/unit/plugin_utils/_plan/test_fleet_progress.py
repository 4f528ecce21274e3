from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.fleet_progress import (
    DIED,
    LOST,
    FleetProgress,
    HostProgress,
)

CONNECTED, CLOSED = {"event": "connected"}, {"event": "closed"}


def news(step, remaining_s, *failures):
    return {
        "steps": [step],
        "remaining_s": remaining_s,
        "next_s": 99,
        "failures": list(failures),
        "has_ended": not step,
    }


def fleet_of(*followed):
    fleet = FleetProgress({name: HostProgress(0, 1000, is_followed) for name, is_followed in enumerate(followed)}, 0)
    for host in fleet.hosts.values():
        assert list(host.hear(CONNECTED, 0)) == []
    return fleet, *fleet.hosts.values()


def test_the_line_has_the_hosts_steps_and_their_corrected_time():
    fleet, first, second, third = fleet_of(True, True, True)
    alerts = [
        *first.hear(news("p1", 1800), 600),
        *second.hear(news("p1", 9), 600),
        *third.hear(news("p2", 9, "A: x"), 600),
    ]
    assert (alerts, list(third.hear(news("p2", 9, "A: x"), 601))) == (["A: x"], [])
    wanted = "[#####...............]  25%, about 30 min left. Hosts: 2 at p1, 1 at p2, 1 with a failed drive"
    assert fleet.line(600) == wanted


def test_a_dead_runner_is_shown_and_not_waited_for_and_a_late_one_is():
    fleet, first, second = fleet_of(True, True)
    assert (list(first.hear(CLOSED, 100)), fleet.is_over(5000)) == ([DIED], False)
    assert ([*second.hear(news("", 0), 200), *second.hear(CLOSED, 200)], fleet.is_over(200)) == ([], True)


def test_a_host_whose_connection_is_lost_is_waited_for_by_its_last_estimate():
    fleet, host = fleet_of(True)
    assert [*host.hear(news("p", 1500), 500), *host.hear({"event": "lost"}, 600)] == [LOST]
    assert (fleet.is_over(2000), fleet.is_over(2030), "1 without live progress" in fleet.line(600)) == (
        False,
        True,
        True,
    )


def test_hosts_that_are_not_followed_go_by_the_slowest_sound_one_that_is():
    fleet, sound, dead, _other = fleet_of(True, True, False)
    list(dead.hear(CLOSED, 10))
    fleet.learn()
    assert fleet.remaining_s(10) > 990
    list(sound.hear(news("", 0), 300))
    fleet.learn()
    assert (fleet.is_over(300), fleet.is_over(310)) == (False, True)


def test_points_that_end_early_on_a_followed_host_do_not_shorten_the_wait_for_the_others():
    fleet, followed, _other = fleet_of(True, False)
    followed.may_end_early = True
    list(followed.hear(news("", 0), 100))
    fleet.learn()
    assert (fleet.is_over(1000), fleet.is_over(1020)) == (False, True)


def test_a_short_plan_that_ran_late_does_not_multiply_a_long_one():
    short, long = HostProgress(0, 2, True), HostProgress(0, 1000, False)
    fleet = FleetProgress({"short": short, "long": long}, 0)
    assert [*short.hear(CONNECTED, 0), *short.hear(news("", 0), 8)] == []
    fleet.learn()
    assert 1000 < fleet.remaining_s(8) < 1030
