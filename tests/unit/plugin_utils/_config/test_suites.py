import re

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.suites import BUILT_IN

from support.builders import matrix, points
from support.refusals import refused


def test_the_suites_are_those_of_the_publications():
    def shapes(suite):
        return {
            step["name"]: (step["workload"]["depths"], step["runtime_s"]) for step in points(fio_matrix_suites=[suite])
        }

    assert shapes("quick") == {
        f"{rw}-4k-qd{sum(depths)}": (depths, 30) for rw in ("randread", "randwrite") for depths in ([1], [4] * 4)
    }
    assert shapes("spec").keys() - shapes("quick").keys() == {"randrw70-4k-qd16"}
    assert shapes("spec")["randrw70-4k-qd16"] == ([4] * 4, 300)
    ladder = {"1": [1], "2": [1] * 2, "4": [1] * 4, "8-j8": [1] * 8, "16-j8": [2] * 8, "32-j8": [4] * 8}
    ladder |= {"64-j8": [8] * 8, "128-j8": [16] * 8}
    assert shapes("qd_ladder") == {
        f"{rw}-4k-qd{name}": (depths, 300) for rw in ("randread", "randwrite") for name, depths in ladder.items()
    }


def test_a_point_that_two_suites_share_runs_once_for_the_longer_time():
    steps = points({"rw": "randread", "bs": 4096}, fio_matrix_suites="quick, spec")
    assert [step["runtime_s"] for step in steps] == [300] * 5


def test_an_unknown_suite_gets_a_suggestion():
    with refused("'qiuck' is unknown. Did you mean quick?"):
        points(fio_matrix_suites=["qiuck"])


TIMING = {"quick": (0, 30), "spec": (0, 300), "qd_ladder": (0, 300), "engines": (10, 240), "saturation": (10, 60)}
TIMING |= dict.fromkeys(["qd_sweep", "block_sizes", "mix", "read_under_write"], (60, 180))
TIMING |= {"low_qd": (0, 60), "windows_guide": (0, 600), "bursts": (0, 100), "ladder": (0, 30)}
TIMING |= {"paging": (0, 300), "spdk": (5, 120), "load_surface": (5, 30), "sync_write": (0, 60)}


def test_every_suite_has_the_timing_of_its_source():
    assert TIMING.keys() == BUILT_IN.keys()
    for suite, timing in TIMING.items():
        timed = (step for step in points(fio_matrix_suites=[suite]) if "to_size" not in step["workload"])
        assert {(step["ramp_s"], step["runtime_s"]) for step in timed} == {timing}


def test_a_point_that_a_search_shares_with_another_suite_runs_whatever_the_search_finds():
    steps = {step["name"]: step for step in points({"rw": "randread", "iodepth": 40}, fio_matrix_suites="saturation")}
    assert [steps[f"randread-4k-qd{depth}-j1"]["optional"] for depth in (39, 40)] == [True, False]


def test_ones_own_suite_may_come_as_text():
    text = '{"mine": {"x": "depth", "runtime": "2m", "points": [{"rw": "read", "depth": ["6..7"]}]}}'
    work = matrix(fio_matrix_suites="mine", fio_matrix_own_suites=text)
    assert [(step["workload"]["depths"], step["runtime_s"]) for step in work.points] == [
        ([2, 2, 1, 1], 120),
        ([2, 2, 2, 1], 120),
    ]
    assert work.suites[0]["curves"] == [{"name": "read", "points": ["read-4k-qd6", "read-4k-qd7"], "xs": [6, 7]}]


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ([], "a suite needs points"),
        ({"points": [{"rw": "read"}], "runtim": 1}, "Did you mean runtime?"),
        ({"points": [{"rw": "read"}], "x": "dept"}, "Did you mean depth?"),
        ({"points": [{"rw": "read"}], "y": ["latency"]}, "'latency' is unknown"),
        ({"points": [{"rw": "read"}], "stop_early": True}, "needs x to be"),
        ({"points": [{"rw": "read", "depth": [4, 1]}], "x": "depth", "stop_early": True}, "by rising depth"),
        ({"points": [{"rw": []}]}, "the list is empty"),
        ({"points": [{"rw": "read", "depth": ["9..1"]}]}, "not a whole number"),
        ({"points": [{"rw": "read", "iodepth": ["1..999"], "numjobs": ["1..99"]}]}, "2,000 points at most"),
        ({"points": [{"rw": "read", "depth": 4, "numjobs": 2}]}, "Set either depth, or"),
        ({"points": [{"rw": "write", "writers": 1, "writer_rate": "1m"}]}, "only reads"),
        ({"points": [{"rw": "read", "bursts": 2}]}, "go together"),
        ({"points": [{"rw": "read", "hybrid": True, "rate": "1m"}]}, "hybrid needs"),
    ],
)
def test_a_bad_suite_is_refused_by_name(suite, message):
    with pytest.raises(BenchError, match=f"fio_matrix_own_suites.mine.*{re.escape(message)}"):
        matrix(fio_matrix_suites="mine", fio_matrix_own_suites={"mine": suite})
