from ansible_collections.nvmefleet.bench.plugins.module_utils._model.searches import is_plateau

from support import fleets
from support.builders import matrix
from support.fleets import drive, host, report_of


def answers(folder, suite, figures):
    """`figures` has, for each point, IOPS, mean and p99, and anything else of its measurement."""
    work = matrix(fio_matrix_suites=[suite])
    steps = [
        drive("S", {name: (iops, mean, mean, p99, 2 * p99)}, **{"completion": "interrupt", **more})["steps"][0]
        for name, (iops, mean, p99, more) in figures.items()
    ]
    for step in steps:
        step["measurement"]["workload"] = next(each["workload"] for each in work.points if each["name"] == step["name"])
    record = {**host("a", {**drive("S", {}), "steps": steps}), "suites": work.suites}
    return report_of(folder, record)["suites"][0]["answers"]


def test_the_spdk_posts_figures_saturate_at_depth_9_for_writes_and_6_for_reads(folder):
    published = {"randread": [513, 562, 583, 581, 574, 573, 575], "randwrite": [428, 491, 541, 547, 553, 559, 539]}
    figures = {
        f"{rw}-4k-qd{depth}-j1": (1000 * iops, 10, 20, {})
        for rw, series in published.items()
        for depth, iops in enumerate(series, start=4)
    }
    found = answers(folder, "saturation", figures)
    assert [(each["peak_depth"], each["near_peak_depth"]) for each in found] == [(6, 6), (9, 8)]
    assert found[0]["text"].startswith("randread: saturates at depth 6, with 583,000 IOPS")
    assert not any(is_plateau(published["randwrite"][:end]) for end in range(8))


def test_the_rate_at_which_the_readers_tail_breaks(folder):
    figures = {"randread-4k-qd1": (100_000, 9, 10, {})} | {
        f"randread-4k-qd1-writers{count}x100MB": (
            90_000,
            9,
            p99,
            {"writers_bytes_per_s": min(count * 10**8, 350_000_000)},
        )
        for count, p99 in enumerate([12, 18, 30, 90], start=1)
    }
    (found,) = answers(folder, "read_under_write", figures)
    assert found["text"].startswith("randread: the reader's tail breaks at 300 MB/s of writes")
    assert found["text"].endswith("the writers top out at 350 MB/s")


def test_what_polling_gains_and_costs(folder):
    guide = {"": (11.02, "interrupt", 38.5), "-hipri": (7.34, "polled", 99.9), "-hybrid": (7.54, "hybrid", 58.4)}
    figures = {
        f"randread-4k-qd1-pvsync2{suffix}": (1e6 / mean, mean, 15, {"completion": mode, "cpu_percent": cpu})
        for suffix, (mean, mode, cpu) in guide.items()
    }
    assert [each["text"].partition(": ")[2] for each in answers(folder, "engines", figures)] == [
        "polling takes the mean from 11.0 us to 7.34 us (-33%), and CPU use from 38% to 100% of a core",
        "hybrid polling takes the mean from 11.0 us to 7.54 us (-32%), and CPU use from 38% to 58% of a core",
    ]


def test_the_load_surface_answers_with_the_highest_load_that_every_drive_holds(folder):
    work = matrix(fio_matrix_suites=["load_surface"])

    def measured(name, most_iops):
        made = fleets.drive(name, {})
        for step in work.points:
            reads, written = 4 * step["workload"]["rate_iops"], step["workload"].get("writer_bytes_per_s", 0)
            p99_us = 20 + reads / 1000 + written / 1e6
            figures = {fleets.READ_16: (min(reads, most_iops), 10, 10, p99_us, 2 * p99_us)}
            (done,) = fleets.drive(name, figures, workload=step["workload"], writers_bytes_per_s=written)["steps"]
            made["steps"].append({**done, "name": step["name"]})
        return {**fleets.host(name, made), "suites": work.suites}

    limit = {"point": work.points[0]["name"], "metric": "p99_ns", "max": "600us"}
    report = fleets.report_of(folder, measured("a", 1e6), measured("b", 5e5), fleet_report_limits=[limit])
    answers = report["suites"][0]["answers"]
    assert [each["most_read_iops"] for each in answers] == [400_000, 400_000, 200_000, 50_000, None, None]
    assert (
        answers[2]["text"]
        == "with 250 MB/s of writes, every drive keeps p99 within 600.0 us up to 200,000 reads a second"
    )
    assert report["verdict"] == "pass"
