import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.comparisons import _figure
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import ONE_POINT, P4800X, READ_1, drive, fleet, host, report_of


def kind(number, slower, measurement=None, **identity):
    made = drive(f"S{number}", ONE_POINT, slower=slower * (1 + number % 3 / 100), **measurement or {})
    made["drive"].update(identity)
    return host(f"h{number}", made)


def test_models_and_firmwares_are_set_against_the_most_common(folder):
    records = [
        *(kind(number, 1) for number in range(6)),
        *(kind(number, 1.2, firmware="NEW") for number in range(6, 9)),
        kind(9, 8, {"completion": "interrupt"}, model="FLASH"),
    ]
    models, firmwares = report_of(folder, *records, fleet_report_group_by="firmware")["comparisons"]
    flash, new = models["sides"][1], firmwares["sides"][1]
    assert (flash["name"], flash["conditions"], flash["figures"]["iops"]["interval"]) == ("FLASH", "interrupt", None)
    assert (firmwares["within"], new["name"], new["drives"]) == ("INTEL SSDPED1K375GA", "NEW", 3)
    low, high = new["figures"]["mean_ns"]["interval"]
    assert (new["figures"]["mean_ns"]["ratio"], 1.1 < low < 1.2 < high < 1.3) == (pytest.approx(1.2), True)
    assert "1.2x (" in folder.table_file.read_text()
    assert ",NEW,NEW," in (folder.path / "drives.csv").read_text()


@pytest.mark.parametrize("counts", [(2, 2), (3, 30), (20, 20)])
def test_the_interval_covers_the_true_ratio(counts):
    chance = random.Random(23)

    def covers():
        sides = (
            [true * chance.lognormvariate(0, 0.1) for _each in range(n)] for true, n in zip((3, 1), counts, strict=True)
        )
        low, high = _figure(*sides)["interval"]
        return low < 3 < high

    assert sum(covers() for _trial in range(1000)) >= 940


def test_of_two_drives_only_one_is_an_outlier(folder):
    records = host("a", drive("A", ONE_POINT, slower=2.5)), host("b", drive("B", ONE_POINT, stalls=0.002))
    assert [each["drive"] for each in report_of(folder, *records)["points"][0]["outliers"]] == ["B"]


def test_no_interval_reaches_above_the_largest_sample(folder):
    (row,) = report_of(folder, *(kind(number, 3**number) for number in range(3)))["points"]
    assert all(high is None or high <= 1.01 * row["latency_ns"]["max"] for _low, high in row["interval_ns"].values())


def test_a_miss_has_its_size_and_an_excuse_its_own_drive(folder):
    limit = {"point": READ_1, "metric": "iops", "min": P4800X[READ_1][0] * 0.99}
    report = report_of(
        folder, kind(0, 25), kind(3, 1.03), kind(6, 1.5, {"cpu_limited": True}), fleet_report_limits=[limit]
    )
    assert [each["message"].rpartition(", ")[2] for each in report["findings"][:2]] == [
        "25 times too low",
        "1.9% too low",
    ]
    assert "(25 times too low) on h0 S0; undecided for h6 S6: missed, but" in " ".join(
        folder.table_file.read_text().split()
    )


def test_a_point_with_a_drive_that_got_worse_is_not_called_unchanged(folder, tmp_path):
    records = fleet(12, figures=ONE_POINT)
    report_of(RunFolder(tmp_path / "r0"), *records)
    records[3]["drives"] = [drive("PHKS0003", ONE_POINT, slower=2)]
    report = report_of(folder, *records, fleet_report_baseline=str(tmp_path / "r0"))
    text = folder.table_file.read_text()
    assert ("No change" in text, "of INTEL SSDPED1K375GA: worse on 1 drive: node0003 PHKS0003" in text) == (False, True)
    assert "INTEL SSDPED1K375GA" in report["findings"][0]["message"]


def test_drives_that_share_a_host_are_one_sample_of_its_kernel(folder):
    def hosts(count):
        return [
            host(
                f"{kernel}-{n}",
                *(drive(f"S{kernel}{n}{each}", ONE_POINT, slower=slower) for each in range(4)),
                kernel=kernel,
            )
            for kernel, slower in (("6.1", 1), ("6.8", 2))
            for n in range(count)
        ]

    def figure(count):
        (entry,) = report_of(folder, *hosts(count), fleet_report_group_by="kernel")["comparisons"]
        assert (entry["sides"][1]["drives"], entry["sides"][1]["conditions"]) == (4 * count, "")
        return entry["sides"][1]["figures"]["mean_ns"]

    assert figure(1)["interval"] is None
    assert figure(2)["interval"] == pytest.approx([1.969, 2.031], abs=0.001)


def test_what_else_sets_a_side_apart_is_named(folder):
    records = [kind(0, 1), kind(1, 1), kind(2, 2, {"cpu_limited": True}, firmware="NEW")]
    records[2]["system"]["kernel"] = "6.8"
    (entry,) = report_of(folder, *records, fleet_report_group_by="firmware")["comparisons"]
    assert [side["conditions"] for side in entry["sides"]] == ["kernel 6.1.0-28-amd64", "short of cores, kernel 6.8"]


def test_one_very_slow_drive_does_not_widen_the_interval():
    drives = [100 + each / 10 for each in range(20)]
    low, high = _figure([*drives, 2500], drives)["interval"]
    assert 0.95 < low < 1 < high < 1.05
