from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.report import Report
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.health_rules import rules_in_force
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.table import render

from support.builders import drive_record, record
from support.fleets import P4800X, READ_16, drive, fleet, host, report_of
from support.small_records import DOWN, good


def test_the_table(folder):
    lost = {f"down{number}": DOWN for number in range(500)}
    slow = record("b", drive_record("PHKS1234", [9000] * 900 + [48_000] * 100))
    report_of(folder, good(), slow, lost=lost)
    lines = folder.table_file.read_text().splitlines()
    assert lines[2:5] == [
        "P4800X, preconditioned",
        "point            completion  drives   IOPS  mean    p50    p99   p99.9   p99.999   worst drive (its p99)",
        "randread-4k-qd1  polled           2  1,000  10.3   9.02   47.9    47.9*     47.9*  b PHKS1234 (47.9)",
    ]
    assert "and 489 more: unreachable: no route" in " ".join(" ".join(lines).split())
    assert len(lines) < 30
    assert max(map(len, lines[:-1])) <= 120


def test_a_hundred_points_on_hosts_with_long_names_fit_and_name_the_worst_drive_once(folder):
    figures = {f"randrw{share}-128k-qd16-j2": P4800X[READ_16] for share in range(100)}
    records = [{**each, "host": f"{each['host']}.rack17.fra2.example.com"} for each in fleet(2, figures=figures)]
    slow = host("db0123.rack17.fra2.example.com", drive("PHKS7481009H375AGN", figures, slower=3))
    report_of(folder, *records, slow)
    lines = folder.table_file.read_text().splitlines()[:-1]
    assert max(map(len, lines)) <= 120
    assert [sum(line.startswith(start) for line in lines) for start in ("randrw", "point ")] == [100, 4]
    assert "  [1] db0123.rack17.fra2.example.com PHKS7481009H375AGN: in 100 of 100 rows" in lines


def test_bounds_and_a_long_name_fit_without_a_figure_being_cut(folder):
    report = report_of(folder, good())
    (row,) = report["points"]
    row.update(title="t" * 90, exact=False, bounds_ns={name: [123_400, 12_345_000] for name in row["interval_ns"]})
    row["latency_ns"].update(dict.fromkeys(row["bounds_ns"]))
    lines, under_awx = (
        render(Report(report, [], [], rules_in_force({}, False)), kept_at).splitlines()[:-1]
        for kept_at in ("here", None)
    )
    assert (max(map(len, lines)) <= 120, lines[4], lines[5].count("123.4..12345")) == (True, "t" * 90, 3)
    assert "report.html also has p50." in lines
    assert "There is no room for p50." in under_awx
