import copy
import shutil

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render import history_text
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import READ_1, report_on
from support.histories import from_night, history_of, of_iops, save_night, save_nights, started
from support.paths import STORED
from support.trees import Tree


def drive_of(records, number=1):
    return records[number]["drives"][0]


def test_a_step_is_dated_explained_and_fails_until_it_is_accepted(tmp_path):
    def edit(night, records):
        if night >= 10:
            drive_of(records)["drive"]["firmware"] = "NEW"
            drive_of(records)["smart_after"]["temperature_c"] = 60
            records[1]["settings"] = [{"name": "turbo boost", "wanted": "off", "state": "active", "detail": ""}]

    history = history_of(save_nights(tmp_path, 16, slower=from_night(10, 1.3), edit=edit))
    assert of_iops(history, "host", "drive", "point", "kind", "since", "worse", "status") == [
        ("h1", "S1", READ_1, "step", "n10", True, "open")
    ]
    ((ratio, before, beside),) = of_iops(history, "ratio", "before", "beside")
    assert (ratio, before) == pytest.approx((1 / 1.3, 108_300), rel=0.02)
    assert beside == ["turbo boost not set -> off", "firmware E2010475 -> NEW", "temperature 38 C -> 60 C"]
    assert [each["drive"] for each in history["drives"] if each["is_worse"]] == ["S1"]
    verdicts = {
        since: history_of(tmp_path, since)["verdict"] for since in (None, "n9", "n10", "2026-01-10", "2026-01-11")
    }
    assert list(verdicts.values()) == ["fail", "fail", "pass", "fail", "pass"]


@pytest.mark.parametrize(
    ("since", "words"), [("n99", "neither a date"), ("2026-02-30", "neither"), ("2999-01-01", "yet to")]
)
def test_a_since_that_names_no_past_moment_is_refused(tmp_path, since, words):
    with pytest.raises(BenchError, match=words):
        history_of(save_nights(tmp_path, 2), since)
    assert not (tmp_path / "history/history.json").exists()


def test_a_time_in_since_counts(tmp_path):
    save_nights(tmp_path, 14, slower=from_night(10, 1.3))
    assert [history_of(tmp_path, f"2026-01-11T{time}")["verdict"] for time in ("01:00Z", "03:00Z")] == ["fail", "pass"]


def test_a_worse_drive_that_stops_giving_figures_goes_on_failing(tmp_path):
    def edit(night, records):
        if night >= 12:
            drive_of(records)["steps"] = []

    history = history_of(save_nights(tmp_path, 50, slower=from_night(8, 2), edit=edit))
    assert (of_iops(history, "drive", "status"), history["drives"][1]["has_figures"]) == ([("S1", "open")], False)


def test_a_drift_that_goes_on_after_it_was_accepted_fails_again(tmp_path):
    save_nights(tmp_path, 40, slower=lambda night, number: 1.01 ** (max(night - 10, 0) * (number == 1)))
    assert [of_iops(history_of(tmp_path, since), "kind", "status") for since in ("n25", "n39")] == [
        [("drift", "open")],
        [("drift", "accepted")],
    ]


def test_a_change_of_the_whole_fleet_is_reported_once_and_fails(tmp_path):
    def edit(night, records):
        for each in records if night >= 10 else ():
            each["system"]["kernel"] = "6.12"

    history = history_of(save_nights(tmp_path, 14, slower=from_night(10, 1.2, range(4)), edit=edit))
    expected = [(None, None, "n10", 4, ["kernel 6.1.0-28-amd64 -> 6.12"])]
    assert (history["verdict"], of_iops(history, "host", "drive", "since", "shared_by", "beside")) == ("fail", expected)
    assert len(list(history_text.fleet_lines(history))) == 1


def test_a_drive_is_followed_to_another_host_and_over_missed_nights(tmp_path):
    def edit(night, records):
        if night >= 10:
            records[1]["drives"], records[2]["drives"] = records[2]["drives"], records[1]["drives"]
        if night in (3, 14, 15):
            del records[2]

    history = history_of(save_nights(tmp_path, 16, slower=from_night(10, 1.3), edit=edit))
    assert of_iops(history, "host", "drive", "status", "beside") == [("h2", "S1", "open", ["moved from h1 to h2"])]
    assert len(history["drives"]) == 4


def test_drives_with_one_serial_are_kept_apart_by_their_hosts(tmp_path):
    def edit(_night, records):
        for number in range(4):
            drive_of(records, number)["drive"].update(id="nvme_card", serial="nvme_card")

    history = history_of(save_nights(tmp_path, 14, slower=from_night(10, 1.3), edit=edit))
    assert of_iops(history, "host", "drive") == [("h1", "nvme_card")]


def test_a_drive_that_was_replaced_no_longer_fails(tmp_path):
    def edit(night, records):
        if night == 15:
            drive_of(records)["drive"].update(id="NEW", serial="NEW")

    history = history_of(save_nights(tmp_path, 16, slower=from_night(10, 1.3), edit=edit))
    assert (history["verdict"], of_iops(history, "drive", "status")) == ("pass", [("S1", "gone")])
    assert history["drives"][1]["replaced_by"] == "NEW"
    assert [note.rpartition(": ")[2] for note in history_text.notes(history)] == ["h1 NEW", "h1 S1"]


def test_the_acceptance_of_a_new_drive_does_not_retire_a_bad_one(tmp_path):
    save_nights(tmp_path, 14, slower=from_night(10, 1.3))
    last = RunFolder(tmp_path / "n13")
    record = last.record("h1")
    record["drives"][0]["drive"].update(id="NEW", serial="NEW")
    save_night(tmp_path, 14, [record], criteria=last.manifest()["criteria"] | {"accepting": True})
    assert of_iops(history_of(tmp_path), "drive", "status") == [("S1", "open")]


def other_way(name, drive):
    (step,) = drive["steps"]
    if name == "method":
        drive["steps"].insert(0, {**step, "name": "precondition:random-1", "kind": "fill", "measurement": None})
    else:
        values = {"completion": "interrupt", "preconditioned": False, "engine": "libaio"}
        values["workload"] = step["measurement"]["workload"] | {"bs_bytes": 8192}
        step["measurement"][name] = values[name]


@pytest.mark.parametrize("name", ["completion", "preconditioned", "engine", "workload", "method"])
def test_only_like_is_compared_with_like(tmp_path, name):
    def edit(night, records):
        if night >= 10:
            other_way(name, drive_of(records))

    history = history_of(save_nights(tmp_path, 14, slower=from_night(10, 1.3), edit=edit))
    assert (history["changes"], [each["is_judged"] for each in history["drives"]]) == ([], [True, False, True, True])
    assert history["drives"][1]["restarted_points"] == [READ_1]


def test_a_few_runs_are_no_pass_and_one_bad_night_is_only_a_note(tmp_path):
    assert history_of(save_nights(tmp_path / "few", 5))["verdict"] == "incomplete"
    history = history_of(save_nights(tmp_path / "more", 12, slower=from_night(11, 2)))
    assert (history["verdict"], history["changes"], history["drives"][1]["suspect_points"]) == ("pass", [], [READ_1])


def test_wear_gives_a_date_and_new_media_errors_fail(tmp_path):
    def edit(night, records):
        drive_of(records, 0)["smart_after"].update(used_percent=50 + night // 2)
        drive_of(records, 1)["smart_after"].update(used_percent=10, bytes_written=(81 + night) * 10**12)
        drive_of(records, 2)["smart_after"].update(media_errors=max(night - 16, 0))
        drive_of(records, 3)["smart_after"].update(pcie_correctable_errors=night)

    history = history_of(save_nights(tmp_path, 20, edit=edit))
    # 41% are left at half a percent a day, and 900 TB at 1 TB a day.
    assert [each["wear"]["worn_out_on"] for each in history["drives"]] == ["2026-04-12", "2028-07-08", None, None]
    assert [(each["drive"], each["since"], each["after"], each["status"]) for each in history["errors"]] == [
        ("S2", "n17", 3, "open"),
        ("S3", "n1", 19, "noted"),
    ]
    assert [history_of(tmp_path, since)["verdict"] for since in (None, "n18", "n19")] == ["fail", "fail", "pass"]


def test_runs_are_in_the_order_of_measuring_and_copies_count_once(tmp_path):
    save_nights(tmp_path, 11, slower=from_night(10, 2))
    shutil.copytree(tmp_path / "n10", tmp_path / "n10.earlier-1")
    report_on(RunFolder(tmp_path / "again"), tmp_path / "n9", tmp_path / "n10")
    save_night(tmp_path, 10.1, [RunFolder(tmp_path / "n10").record("h1")], "n10.slice-1", is_slice=True)
    history = history_of(tmp_path)
    assert ([run["run_id"] for run in history["runs"]], history["changes"]) == ([f"n{n}" for n in range(11)], [])


def test_runs_of_each_format_are_followed_together_and_stay_as_they_are(tmp_path):
    old = RunFolder(shutil.copytree(STORED / "format-1", tmp_path / "runs/old"))
    records = [copy.deepcopy(old.record(name)) for name in old.manifest()["expected"] if old.has_record(name)]
    save_night(tmp_path / "runs", 400, records)
    before = Tree(old.path).snapshot()
    history = history_of(tmp_path / "runs")
    assert (history["runs"][1]["started"], {track["runs"] for track in history["tracks"]}) == (started(400), {2})
    assert Tree(old.path).snapshot() == before
