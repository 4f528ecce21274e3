"""Folders of results as people keep them."""

import gzip
import json
from datetime import datetime

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis import fleet, rows
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._common import cores
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._readers import sources
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render import report_files
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.fleets import report_on
from support.reports import said

TESTS = {"randread": ("--rw=randread",), "seq_write_64k": ("--rw=write", "--bs=64k")}


@pytest.fixture(scope="module")
def runs(fio):
    """For each host, test and repeat, the output of a real run."""
    return {
        (host, test, repeat): fio("--runtime=100ms", "--name=j", *options)
        for host in ("db1", "db2")
        for test, options in TESTS.items()
        for repeat in (1, 2)
    }


def lay_out(root, runs, pattern):
    """Runs that get the same path are appended."""
    for (host, test, repeat), text in runs.items():
        path = root / pattern.format(host=host, test=test, repeat=repeat)
        path.parent.mkdir(parents=True, exist_ok=True)
        with (gzip.open if path.suffix == ".gz" else open)(path, "at") as file:
            file.write(text)
    return root


def figures(report):
    keys = "name", "drives", "ios", "latency_ns"
    found = [(*(row[key] for key in keys), round(row["iops"], 3)) for row in report["points"]]
    return report["verdict"], sorted(report["systems"]), len(report["drives"]), sorted(found, key=str)


LAYOUTS = {
    "{host}/nvme0n1/{test}.json": "{host}/{drive}/*.json",
    "{host}_{test}.json": "{host}_*.json",
    "{host}/{test}/run_{repeat}/out.json.gz": "{host}/*/{repeat}/*.json",
    "{host}.json": "{host}.json",
}


@pytest.mark.parametrize("pattern", LAYOUTS)
def test_every_layout_gives_the_same_fleet_and_is_suggested(tmp_path, runs, pattern):
    root = lay_out(tmp_path / "results", runs, pattern)
    guessed = report_on(RunFolder(tmp_path / "guessed"), root)
    assert f"fleet_report_layout='{LAYOUTS[pattern]}'" in said(guessed)
    report = report_on(RunFolder(tmp_path / "r1"), root, layout=LAYOUTS[pattern])
    plain = report_on(RunFolder(tmp_path / "r2"), lay_out(tmp_path / "plain", runs, "{host}"))
    assert (figures(report), figures(report)[:3]) == (figures(plain), ("pass", ["db1", "db2"], 2))
    assert "guessed" not in said(report)
    reads = [json.loads(text)["jobs"][0]["read"] for key, text in runs.items() if key[1] == "randread"]
    (row,) = (row for row in report["points"] if row["direction"] == "read")
    assert row["ios"] == sum(each["total_ios"] for each in reads)
    by_host = (reads[:2], reads[2:])
    rates = [1000 * sum(each["total_ios"] for each in own) / sum(each["runtime"] for each in own) for own in by_host]
    assert row["iops"] == pytest.approx(sum(rates))


def test_models_are_kept_apart_and_are_still_foreign(tmp_path, runs, folder):
    root = lay_out(tmp_path / "old", runs, "{host}/{test}-{repeat}.json")
    report = report_on(folder, f"{root}/*/randread*", layout="{model}/*")
    assert [(row["model"], row["drives"], row["foreign"]) for row in report["points"]] == [
        ("db1", 1, True),
        ("db2", 1, True),
    ]
    assert (list(report["systems"]), "not preconditioned" in folder.table_file.read_text()) == (["old"], False)


def test_what_is_no_result_is_skipped_and_counted(tmp_path, runs, folder):
    root = lay_out(tmp_path / "old", runs, "{host}.json")
    others = {"README.md": runs["db1", "randread", 1][:900], "job.fio": "[a]\nrw=read\n", "plot.png": "\x89PNG"}
    others |= {"a_lat.1.log": "0, 5, 0, 0\n", "db1.err": "", "meta.json": '{"cpu": 4}', "run.log": "fio: a notice\n"}
    for name, text in others.items():
        (root / name).write_text(text)
    with (root / "huge.log").open("w") as huge:
        huge.write("0, 5, 0, 0\n")
        huge.truncate(10**11)
    report = report_on(folder, root)
    assert (report["verdict"], report["hosts"]["expected"]) == ("pass", 2)
    assert "Skipped 8 files without benchmark results" in said(report)
    assert report_on(folder, root, root / "job.fio")["verdict"] == "fail"


@pytest.mark.parametrize("layout", [None, "{host}.*"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("db3.json", ""), ("db3.json", "Permission denied\n"), ("db3.txt", "sudo: a password is required\n")],
)
def test_a_host_whose_result_is_an_error_is_not_skipped(tmp_path, runs, folder, layout, name, text):
    root = lay_out(tmp_path / "old", runs, "{host}.json")
    (root / name).write_text(text)
    report = report_on(folder, root, layout=layout)
    assert (report["verdict"], [each["host"] for each in report["hosts"]["missing"]]) == ("fail", ["db3"])


@pytest.mark.parametrize("content", ["notes", "copy"])
def test_a_host_of_the_layout_without_a_result_of_its_own_is_missing(tmp_path, runs, folder, content):
    root = lay_out(tmp_path / "old", runs, "{host}/{test}.txt")
    (root / "db3").mkdir()
    (root / "db3/a.txt").write_text(runs["db1", "randread", 1] if content == "copy" else content)
    assert [each["host"] for each in report_on(folder, root, layout="{host}/*")["hosts"]["missing"]] == ["db3"]


@pytest.mark.parametrize("form", ["json", "text"])
def test_a_gathered_run_has_the_time_of_its_files(clean, read, form):
    old = clean[form].replace(str(datetime.now().year), "2019")
    document = {**json.loads(clean["json"]), "timestamp_ms": 1_550_000_000_000}
    assert read(document if form == "json" else old)["started"].startswith("2019-")


def test_all_cores_give_what_one_gives(tmp_path, runs, monkeypatch):
    root = lay_out(tmp_path / "old", runs, "{host}{test}{repeat}.json")

    def files(name):
        report_on(RunFolder(tmp_path / name / "r1"), root)
        summary = json.loads((tmp_path / name / "r1/report.json").read_text())
        return {**summary, "finished": None}, (tmp_path / name / "r1/drives.csv").read_text()

    alone = files("alone")
    monkeypatch.setattr(cores, "cores", lambda: 3)
    for module, name in ((sources, "FILES_A_BATCH"), (sources, "HOSTS_A_BATCH"), (fleet, "HOSTS_A_BATCH")):
        monkeypatch.setattr(module, name, 3)
    for module in (rows, report_files):
        monkeypatch.setattr(module, "MANY_RESULTS", 1)
    assert files("together") == alone
