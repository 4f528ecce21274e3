import pytest

from support.fleets import ONE_POINT, P4800X, drive, finish, fleet, host, report_of, store, troubled_fleet


def test_from_histograms_to_outliers_with_their_leads(folder):
    records = troubled_fleet(30, ONE_POINT)
    records[15]["system"]["kernel"] = "6.12.9"
    records[29]["drives"][0]["smart_after"]["media_errors"] = 3
    report = report_of(folder, *records)
    (row,) = report["points"]
    assert {each["host"]: each["leads"] for each in row["outliers"]} == {
        "node0010": ["link width x2 (peers: x4)"],
        "node0015": ["firmware E2010324 (peers: E2010475)", "kernel 6.12.9 (peers: 6.1.0-28-amd64)"],
        "node0029": [
            "temperature 71 C (peers: 38 C)",
            "media errors 3 (peers: 0)",
            "throttled for 140 s during the run",
            "new media errors: 3",
        ],
    }
    assert row["outliers"][0]["reason"].startswith("p99.99 5014 us (peers: 2")
    assert [each["host"] for each in report["attention"]] == ["node0029", "node0015", "node0010"]
    assert (report["verdict"], report["failed_hosts"]) == ("fail", ["node0029"])  # For its errors, not as an outlier.


@pytest.mark.parametrize(
    ("peers", "slower", "flagged"), [(2, 1.9, False), (2, 2.1, True), (7, 1.5, False), (8, 1.5, True)]
)
def test_with_few_peers_a_drive_must_be_twice_as_bad(folder, peers, slower, flagged):
    report = report_of(
        folder, *fleet(peers, figures=ONE_POINT, tails=0), host("x", drive("X", ONE_POINT, slower=slower))
    )
    assert [each["host"] for each in report["points"][0]["outliers"]] == ["x"] * flagged


def test_stalls_are_found_in_a_short_run_but_one_slow_io_is_not(folder):
    short = {"randread-4k-qd16": P4800X["randread-4k-qd16"]}
    records = [
        host(f"h{n}", drive("S", short, runtime_s=1, stalls=(n == 0) / 2000 + (n == 1) / 37_000)) for n in range(12)
    ]
    assert [each["host"] for each in report_of(folder, *records)["points"][0]["outliers"]] == ["h0"]


def test_drives_are_compared_within_their_group_and_each_group_has_its_figures(folder):
    records = [host(f"h{n}", drive(f"S{n}", ONE_POINT, slower=3 if n in (0, 1, 2) else 1)) for n in range(13)]
    assert len(finish(store(folder, *records))["points"][0]["outliers"]) == 3
    racks = {f"h{n}": {"rack": "old" if n < 2 else "new"} for n in range(12)}
    report = finish(folder, racks, fleet_report_group_by="rack")
    (row,) = report["points"]
    assert [each["host"] for each in row["outliers"]] == ["h2"]
    groups = [(each["value"], each["drives"], round(each["latency_ns"]["p50"], -3)) for each in row["groups"]]
    assert groups == [("new", 10, 9000), ("old", 2, 27_000), ("unset", 1, 9000)]
    assert "h12 S12: alone in its group, and so not tested as an outlier" in report["warnings"][-1]


def test_a_drives_share_of_the_tail_stands_beside_its_share_of_all(folder):
    records = [host(name, drive(name, ONE_POINT, stalls=(name == "d") / 100)) for name in "abcd"]
    (row,) = report_of(folder, *records)["points"]
    (first,) = row["tail_shares"]
    assert (first["host"], first["tail_share"], round(first["io_share"], 2)) == ("d", 1, 0.25)


@pytest.mark.parametrize(("others_too", "leads"), [(False, ["too few free cores"]), (True, [])])
def test_a_lack_of_cores_is_a_lead_only_if_it_sets_the_drive_apart(folder, others_too, leads):
    others = [host(name, drive(name, cpu_limited=others_too)) for name in "ab"]
    row = report_of(folder, *others, host("c", drive("c", slower=3, cpu_limited=True)))["points"][0]
    assert [(each["host"], each["leads"]) for each in row["outliers"]] == [("c", leads)]
